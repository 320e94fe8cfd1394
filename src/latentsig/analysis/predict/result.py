"""What applying a signature found."""

from dataclasses import dataclass

import pandas as pd

from latentsig.analysis.common.performance import Diagnostics, Null, Performance
from latentsig.core.cohort import Trait
from latentsig.core.signature import Signature


@dataclass(frozen=True)
class Validation:
    """A signature against the outcomes of a new cohort. `random_panels` were cross-validated within that cohort."""

    outcome: Trait
    performance: Performance
    diagnostics: Diagnostics
    random_panels: Null | None


@dataclass(frozen=True, repr=False, eq=False)
class Prediction:
    """`coverage` is the share of the signature's importance that the new data measure."""

    scores: pd.DataFrame
    genes: pd.DataFrame
    model: Signature
    coverage: float
    expected_loss: float
    adapted: bool
    validation: Validation | None
