"""A matrix and a sample table whose ids are easily mangled."""

import numpy as np
import pandas as pd

IDS = ["001-A", "002-B", "003-C", "004-D", "005-E"]
SHEET = pd.DataFrame(
    {"sample": IDS, "arm": ["None", "drug", "None", "drug", "drug"], "age": ["61.5", "70", "", "48", "55"]}
)


def matrix(ids):
    """Each sample's values are its position, so a wrong join shows."""
    return pd.DataFrame(np.tile(np.arange(len(ids)) + 0.5, (8, 1)), [f"g{i}" for i in range(8)], ids)
