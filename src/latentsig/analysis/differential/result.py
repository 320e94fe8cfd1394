"""What a test between two levels found."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.cohorts.meta import GenePooling
from latentsig.analysis.common.result import AnalysisResult, Tables, significant_rows
from latentsig.analysis.evidence.expression import GeneValues
from latentsig.core.cohort import Trait


@dataclass(frozen=True, repr=False, eq=False)
class Differential(AnalysisResult):
    """`confounded_by` names technical columns that cannot be told from the outcome."""

    differential: pd.DataFrame
    outcome: Trait
    scale: str
    method: str
    adjusted_for: tuple[str, ...]
    levelled: bool
    confounded_by: tuple[str, ...]
    pooling: GenePooling | None
    expression: GeneValues | None

    @property
    def meta(self) -> pd.DataFrame | None:
        """For several cohorts, each gene's Hedges' g, pooled over them."""
        return self.pooling.meta.ranked if self.pooling else None

    @property
    def significant(self) -> pd.DataFrame:
        """The genes that differ, strongest first."""
        return significant_rows(self.differential)

    @property
    def higher(self) -> int:
        """How many significant genes are higher in the second level."""
        return int((self.significant["t"] > 0).sum())

    @property
    def lower(self) -> int:
        return len(self.significant) - self.higher

    @property
    def tables(self) -> Tables:
        return {"differential": self.differential} | (self.pooling.tables if self.pooling else {})

    @property
    def cautions(self) -> list[str]:
        return self.pooling.meta.cautions if self.pooling else []

    @property
    def findings(self) -> dict[str, Any]:
        return {
            "tested": len(self.differential),
            "significant": len(self.significant),
            "levels": self.outcome.counts,
            "cohorts": self.pooling.meta.cohorts if self.pooling else (),
            "scale": self.scale,
            "method": self.method,
            "adjusted_for": self.adjusted_for,
            "confounded_by": self.confounded_by,
        }
