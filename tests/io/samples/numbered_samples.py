"""A matrix and a sample table whose ids are, or hold, numbers."""

import numpy as np
import pandas as pd

NUMBERS = list("123456")
SHUFFLED = list("234561")
IDS = [f"S{number}" for number in NUMBERS]


def matrix(ids):
    return pd.DataFrame(np.arange(8 * len(ids)).reshape(8, -1) + 0.5, [f"g{i}" for i in range(8)], ids)


def sheet(**columns):
    return pd.DataFrame(columns)
