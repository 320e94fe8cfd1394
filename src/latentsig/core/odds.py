"""Between probabilities and log-odds. Importing SciPy's functions would add a fifth to the time to score a patient."""

from typing import Any

import numpy as np


def logit(probability: Any) -> Any:
    with np.errstate(divide="ignore"):
        return np.log(probability) - np.log1p(-probability)


def expit(log_odds: Any) -> Any:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))
