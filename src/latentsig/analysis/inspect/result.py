"""What a first look at a cohort found."""

from dataclasses import dataclass

import pandas as pd

from latentsig.core.cohort import Trait


@dataclass(frozen=True, repr=False, eq=False)
class Inspection:
    """`components` holds the samples' leading principal components, and `drivers` their association with each
    column."""

    format: str
    genes_in_rows: bool
    sample_count: int
    gene_count: int
    scale: str
    id_type: str
    mapped: float
    missing: float
    patients: int
    columns: pd.DataFrame
    outliers: pd.DataFrame
    near_duplicates: pd.DataFrame
    components: pd.DataFrame
    variance_shares: tuple[float, ...]
    drivers: pd.DataFrame
    strongest: tuple[Trait, ...]
    commands: tuple[str, ...]
