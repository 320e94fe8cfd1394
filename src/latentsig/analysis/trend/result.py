"""What the search for genes that progress across stages found."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import pandas as pd

from latentsig.analysis.cohorts.meta import GenePooling
from latentsig.analysis.cohorts.performance import AcrossCohorts
from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.analysis.common.performance import Diagnostics, Performance
from latentsig.analysis.common.result import AnalysisResult, Tables, diagnostic_tables, performance_findings
from latentsig.analysis.enrich.result import Enrichment
from latentsig.analysis.evidence.expression import GeneValues
from latentsig.analysis.predict.result import Prediction
from latentsig.analysis.trend.formula import TestedSums
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe
from latentsig.core.signature import Formula, Signature

# A gene replicates if its slope in a second cohort goes the same way with a one-sided p under this.
REPLICATION_P = 0.05

_LINKS_CLOSEST_FIRST = ("direct", "target", "pathway", "none")


@dataclass(frozen=True)
class HeldOut:
    """The test on the half of the patients that chose no gene. `tests` has a row for each score; the first decides."""

    passed: bool
    tests: pd.DataFrame
    steps: pd.DataFrame
    scores: pd.DataFrame
    divergence: float
    collapsed: bool
    classifier: Diagnostics
    formula_sums: TestedSums
    formula_performance: Performance

    @property
    def formula_p(self) -> float:
        return float(self.tests["p"].iat[-1])

    @property
    def p(self) -> float:
        """One-sided, of the test that decides."""
        return float(self.tests["p"].iat[0])

    @property
    def findings(self) -> dict[str, Any]:
        wrong, wrong_by_majority = self.classifier.error_rates or (None, None)
        return {
            "passed": self.passed,
            "tests": self.tests.to_dict("records"),
            "divergence": self.divergence,
            "collapsed": self.collapsed,
            "error_rate": wrong,
            "majority_error_rate": wrong_by_majority,
        }


@dataclass(frozen=True)
class LeftOut:
    """The formula in each of several cohorts, which chose none of its genes. `p` is one-sided."""

    passed: bool
    p: float
    across: AcrossCohorts
    formula_sums: TestedSums

    @property
    def formula_p(self) -> float:
        return self.p

    @property
    def formula_performance(self) -> Performance:
        return self.across.performance

    @property
    def findings(self) -> dict[str, Any]:
        return {"passed": self.passed, "p": self.p} | self.across.findings


@dataclass(frozen=True)
class StageFormula:
    """`table` has the genes and their weights, and `example` a calculation."""

    table: pd.DataFrame
    example: pd.DataFrame
    saved: Formula


@dataclass(frozen=True)
class Reproduction:
    """The paper's one VAE for each direction and group. Their latent values share no scale, so this tests nothing."""

    latents: pd.DataFrame
    tests: pd.DataFrame


@dataclass(frozen=True)
class Targets:
    targets: pd.DataFrame
    target_enrichment: Enrichment | None
    gene_enrichment: Enrichment | None
    disease_links: pd.DataFrame | None

    @property
    def tables(self) -> Tables:
        tables = {}
        if self.gene_enrichment:
            tables["enrichment"] = self.gene_enrichment.enrichment
        tables["targets"] = self.targets
        if self.target_enrichment:
            tables["target_enrichment"] = self.target_enrichment.enrichment
        if self.disease_links is not None:
            tables["disease_links"] = self.disease_links.sort_values(
                "link", key=lambda link: link.map(_LINKS_CLOSEST_FIRST.index), kind="stable"
            )
        return tables


@dataclass(frozen=True, repr=False, eq=False)
class Trends(AnalysisResult):
    """`headline` holds the progressive genes or, under the published recipe, the paper's calls."""

    trends: pd.DataFrame
    headline: pd.DataFrame
    counts: dict[str, int]
    stage: Trait
    recipe: Recipe
    paired: bool
    adjusted_for: tuple[str, ...]
    levelled: bool
    confounded_by: tuple[str, ...]
    profiles: pd.DataFrame
    heatmap: Heatmap | None
    expression: GeneValues
    annotation: Targets
    model: Signature
    formula: StageFormula | None
    _: KW_ONLY
    # Of one cohort.
    published_counts: dict[str, int] = field(default_factory=dict)
    expected_from_steps: float | None = None
    held_out: HeldOut | None = None
    reproduction: Reproduction | None = None
    # Of several.
    left_out: LeftOut | None = None
    pooling: GenePooling | None = None
    # In a second cohort.
    external: Prediction | None = None
    replication: pd.DataFrame | None = None

    @property
    def published_calls(self) -> int:
        """How many genes the paper's filter calls, up or down."""
        return sum(self.published_counts.values())

    @property
    def progressive(self) -> pd.DataFrame:
        """Strongest first, under either recipe."""
        return self.trends[self.trends["label"] == "progressive"]

    @property
    def changing_otherwise(self) -> int:
        """How many genes change between stages without being shown to progress."""
        return sum(number for label, number in self.counts.items() if label not in ("progressive", "none"))

    @property
    def validation(self) -> HeldOut | LeftOut | None:
        return self.held_out or self.left_out

    @property
    def validated(self) -> bool:
        return self.validation is not None and bool(self.validation.passed)

    @property
    def replicated_share(self) -> float | None:
        """Of the headline genes that the second cohort expresses."""
        if self.replication is None or self.replication.empty:
            return None
        return float(self.replication["replicated"].mean())

    @property
    def tables(self) -> Tables:
        tables = {"headline": self.headline, "trends": self.trends}
        if self.held_out:
            tables["validation"] = self.held_out.tests
            tables["stage_differences"] = self.held_out.steps
            tables["held_out_scores"] = self.held_out.scores
        if self.left_out:
            tables["by_cohort"] = self.left_out.across.table
        if self.pooling:
            tables |= self.pooling.tables
        if self.formula:
            tables["formula"] = self.formula.table
            tables["formula_example"] = self.formula.example
        if self.replication is not None:
            tables["replication"] = self.replication
        if self.reproduction:
            tables["separate_vae_tests"] = self.reproduction.tests
            tables["separate_vae_latents"] = self.reproduction.latents
        if self.external and self.external.validation:
            tables |= diagnostic_tables(self.external.validation.diagnostics)
            tables["external_scores"] = self.external.scores
        return tables | self.annotation.tables

    def _guessing_cautions(self) -> Iterator[str]:
        tests = {
            "the held-out half": self.held_out and self.held_out.classifier,
            "the second cohort": self.external and self.external.validation and self.external.validation.diagnostics,
        }
        for place, diagnostics in tests.items():
            rates = diagnostics.error_rates if diagnostics else None
            if rates and rates[0] >= rates[1]:
                yield (
                    f"In {place}, the stage classifier does no better than guessing the commonest stage: {rates[0]:.0%}"
                    f" of its calls are wrong, against {rates[1]:.0%}. Do not use it to call a patient's stage."
                )

    @property
    def cautions(self) -> list[str]:
        texts = list(self._guessing_cautions())
        if self.left_out:
            texts += self.left_out.across.cautions
        if self.recipe.trend.published_headline:
            texts.append(
                f"Under this recipe the gene list and its annotation are the paper's {self.published_calls:,} calls,"
                " which do not test progression."
            )
        return texts

    @property
    def findings(self) -> dict[str, Any]:
        formula = None
        if self.formula:
            performance = self.validation and performance_findings(self.validation.formula_performance, Diagnostics())
            formula = {
                "cuts": self.formula.saved.cuts,
                "verdict": self.formula.saved.verdict,
                "performance": performance,
            }
        replication = None
        if self.replication is not None:
            replicated = int(self.replication["replicated"].sum())
            replication = {"tested": len(self.replication), "replicated": replicated, "share": self.replicated_share}
        published = self.published_counts | {"expected_from_steps": self.expected_from_steps}
        return {
            "counts": self.counts,
            "directions": {way: int((self.progressive["direction"] == way).sum()) for way in ("up", "down")},
            "published": None if self.pooling else published,
            "levels": self.stage.counts,
            "scale": self.model.reference.normaliser.scale,
            "validation": self.validation.findings if self.validation else None,
            "formula": formula,
            "external": self.external.findings if self.external else None,
            "replication": replication,
        }
