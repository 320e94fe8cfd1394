"""What a test between two levels found."""

from dataclasses import dataclass

import pandas as pd

from latentsig.core.cohort import Trait


@dataclass(frozen=True, repr=False, eq=False)
class Differential:
    """`confounded_by` names technical columns that cannot be told from the outcome."""

    differential: pd.DataFrame
    outcome: Trait
    scale: str
    method: str
    adjusted_for: tuple[str, ...]
    levelled: bool
    confounded_by: tuple[str, ...]
