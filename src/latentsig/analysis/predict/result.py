"""What applying a signature found."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from latentsig.analysis.cohorts.performance import AcrossCohorts
from latentsig.analysis.common.performance import Diagnostics, Null, Performance
from latentsig.analysis.common.result import AnalysisResult, Tables, diagnostic_tables, performance_findings
from latentsig.analysis.evidence.result import Evidence
from latentsig.core.cohort import Trait
from latentsig.core.signature import GeneWeights, Signature


@dataclass(frozen=True)
class Validation:
    """A signature against the outcomes of a new cohort. `random_panels` were cross-validated within that cohort."""

    outcome: Trait
    performance: Performance
    diagnostics: Diagnostics
    random_panels: Null | None
    evidence: Evidence

    @property
    def holds(self) -> bool:
        """Whether the whole interval lies above chance."""
        return self.performance.low > self.performance.chance


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(AnalysisResult):
    """`scored_by` is the score that most samples got, and `genes` are its own. `controls` is how many anchored the
    formula. `threshold` is on the `score`, and `formula_cuts` are on this cohort's `formula`."""

    scores: pd.DataFrame
    genes: pd.DataFrame
    model: Signature | GeneWeights
    scored_by: str
    adapted: bool
    controls: int
    threshold: float | None
    formula_cuts: tuple[float, ...]
    validation: Validation | None
    # For survival, the time by which each sample's `risk` is given.
    horizon: float | None = field(default=None, kw_only=True)
    # Of several cohorts that have outcomes: the performance in each, and the patients who are in two.
    across: AcrossCohorts | None = field(default=None, kw_only=True)
    overlap: pd.DataFrame | None = field(default=None, kw_only=True)

    @property
    def by_cohort(self) -> pd.DataFrame | None:
        """The metric in each of several cohorts."""
        return self.across.table if self.across else None

    @property
    def coverage(self) -> float:
        """The share of the score's importance that the new data measure."""
        return float(min(1, self.genes["importance"][self.genes["found"]].sum()))

    @property
    def expected_loss(self) -> float | None:
        """What the model's missing genes cost in training."""
        if self.scored_by != "model" or "cohort" in self.scores:
            return None
        return float(self.genes["cost_if_missing"][~self.genes["found"]].sum())

    @property
    def confidence(self) -> dict[str, int]:
        """How many of the formula's calls are firm, and how many borderline."""
        if "confidence" not in self.scores:
            return {}
        return {level: int((self.scores["confidence"] == level).sum()) for level in ("firm", "borderline")}

    @property
    def genes_found(self) -> int:
        return int(self.genes["found"].sum())

    @property
    def tables(self) -> Tables:
        tables = (
            diagnostic_tables(self.validation.diagnostics) | self.validation.evidence.tables if self.validation else {}
        )
        if self.across:
            tables["by_cohort"] = self.across.table
        if self.overlap is not None:
            tables["shared_patients"] = self.overlap
        tables["scores"] = self.scores
        tables["genes"] = self.genes
        return tables

    @property
    def cautions(self) -> list[str]:
        return self._gene_cautions() + (self.validation.evidence.cautions if self.validation else [])

    def _gene_cautions(self) -> list[str]:
        if "cohort" in self.scores:
            # Each cohort has had its own word on the genes that it lacks.
            return self.across.cautions if self.across else []
        if self.genes_found == len(self.genes):
            return []
        found = f"{self.genes_found} of {len(self.genes)} genes were found."
        if self.expected_loss is None:
            return [f"{found} The others of each sign share the missing ones' weight."]
        return [
            f"{found} On the training data, losing the rest cost about {self.expected_loss:.3f} of the performance"
            " measure."
        ]

    @property
    def findings(self) -> dict[str, Any]:
        performance = None
        random_panels = None
        if validation := self.validation:
            performance = performance_findings(validation.performance, validation.diagnostics)
            if self.across:
                performance |= self.across.findings
            if validation.random_panels:
                random_panels = {"share_as_good": validation.random_panels.share_as_good}
        return {
            "performance": performance,
            "random_panels": random_panels,
            "evidence": self.validation.evidence.findings if self.validation else None,
            "horizon": self.horizon,
            "samples": len(self.scores),
            "samples_in_training": int(self.scores["in_training"].sum()) if "in_training" in self.scores else None,
            "coverage": self.coverage,
            "missing_genes": list(self.genes["gene"][~self.genes["found"]]),
            "expected_loss": self.expected_loss,
            "adapted": self.adapted,
            "scored_by": self.scored_by,
            "controls": self.controls,
            "formula_cuts": self.formula_cuts,
            "confidence": self.confidence,
        }
