"""What is published about genes in a disease."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Literature:
    literature: pd.DataFrame
    disease: str
    matched_disease: str
