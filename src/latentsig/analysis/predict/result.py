"""What applying a signature found."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.common.performance import Diagnostics, Null, Performance
from latentsig.analysis.common.result import AnalysisResult, Tables, diagnostic_tables, performance_findings
from latentsig.core.cohort import Trait
from latentsig.core.signature import Signature


@dataclass(frozen=True)
class Validation:
    """A signature against the outcomes of a new cohort. `random_panels` were cross-validated within that cohort."""

    outcome: Trait
    performance: Performance
    diagnostics: Diagnostics
    random_panels: Null | None

    @property
    def holds(self) -> bool:
        """Whether the whole interval lies above chance."""
        return self.performance.low > self.performance.chance


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(AnalysisResult):
    """`coverage` is the share of the signature's importance that the new data measure."""

    scores: pd.DataFrame
    genes: pd.DataFrame
    model: Signature
    coverage: float
    expected_loss: float
    adapted: bool
    validation: Validation | None

    @property
    def genes_found(self) -> int:
        return int(self.genes["found"].sum())

    @property
    def tables(self) -> Tables:
        tables = diagnostic_tables(self.validation.diagnostics) if self.validation else {}
        tables["scores"] = self.scores
        tables["genes"] = self.genes
        return tables

    @property
    def cautions(self) -> list[str]:
        if self.genes_found == len(self.genes):
            return []
        return [
            f"{self.genes_found} of {len(self.genes)} genes were found. On the training data, losing the rest cost"
            f" about {self.expected_loss:.3f} of the performance measure."
        ]

    @property
    def findings(self) -> dict[str, Any]:
        performance = None
        random_panels = None
        if validation := self.validation:
            performance = performance_findings(validation.performance, validation.diagnostics)
            if validation.random_panels:
                random_panels = {"share_as_good": validation.random_panels.share_as_good}
        return {
            "performance": performance,
            "random_panels": random_panels,
            "samples": len(self.scores),
            "samples_in_training": int(self.scores["in_training"].sum()),
            "coverage": self.coverage,
            "missing_genes": list(self.genes["gene"][~self.genes["found"]]),
            "expected_loss": self.expected_loss,
            "adapted": self.adapted,
        }
