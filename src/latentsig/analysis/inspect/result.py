"""What a first look at a cohort found."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.common.result import AnalysisResult, Tables, significant_rows
from latentsig.core.cohort import Trait
from latentsig.core.errors import examples


@dataclass(frozen=True, repr=False, eq=False)
class Inspection(AnalysisResult):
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

    @property
    def leading_drivers(self) -> pd.DataFrame:
        """For each component, the column that follows it most closely, if significantly."""
        if self.drivers.empty:
            return self.drivers
        return significant_rows(self.drivers).drop_duplicates("unit")

    @property
    def tables(self) -> Tables:
        return {
            "columns": self.columns,
            "drivers": self.drivers,
            "outliers": self.outliers,
            "near_duplicates": self.near_duplicates,
            "components": self.components.reset_index(),
        }

    @property
    def cautions(self) -> list[str]:
        texts = []
        if len(self.outliers):
            texts.append(f"Outlying samples: {examples(self.outliers['sample'], 10)}.")
        if pairs := [" ~ ".join(pair) for pair in self.near_duplicates.to_numpy()]:
            texts.append(f"Nearly identical samples: {examples(pairs)}.")
        return texts

    @property
    def findings(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "genes_in_rows": self.genes_in_rows,
            "samples": self.sample_count,
            "genes": self.gene_count,
            "patients": self.patients,
            "scale": self.scale,
            "id_type": self.id_type,
            "mapped": self.mapped,
            "missing": self.missing,
            "columns": self.columns.to_dict("records"),
            "outliers": list(self.outliers["sample"]),
            "near_duplicates": self.near_duplicates.to_numpy(),
            "commands": self.commands,
        }
