"""What the search for genes that progress across stages found."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.analysis.common.result import AnalysisResult, Tables, diagnostic_tables
from latentsig.analysis.enrich.result import Enrichment
from latentsig.analysis.predict.result import Prediction
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe
from latentsig.core.signature import Signature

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

    @property
    def p(self) -> float:
        """One-sided, of the test that decides."""
        return float(self.tests["p"].iat[0])

    @property
    def findings(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "tests": self.tests.to_dict("records"),
            "divergence": self.divergence,
            "collapsed": self.collapsed,
        }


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
    published_counts: dict[str, int]
    expected_from_steps: float
    stage: Trait
    recipe: Recipe
    paired: bool
    adjusted_for: tuple[str, ...]
    levelled: bool
    confounded_by: tuple[str, ...]
    profiles: pd.DataFrame
    heatmap: Heatmap | None
    held_out: HeldOut | None
    reproduction: Reproduction | None
    annotation: Targets
    model: Signature
    external: Prediction | None

    @property
    def published_calls(self) -> int:
        """How many genes the paper's filter calls, up or down."""
        return sum(self.published_counts.values())

    @property
    def validated(self) -> bool:
        return self.held_out is not None and bool(self.held_out.passed)

    @property
    def tables(self) -> Tables:
        tables = {"headline": self.headline, "trends": self.trends}
        if self.held_out:
            tables["validation"] = self.held_out.tests
            tables["stage_differences"] = self.held_out.steps
            tables["held_out_scores"] = self.held_out.scores
        if self.reproduction:
            tables["separate_vae_tests"] = self.reproduction.tests
            tables["separate_vae_latents"] = self.reproduction.latents
        if self.external and self.external.validation:
            tables |= diagnostic_tables(self.external.validation.diagnostics)
            tables["external_scores"] = self.external.scores
        return tables | self.annotation.tables

    @property
    def cautions(self) -> list[str]:
        if not self.recipe.trend.published_headline:
            return []
        return [
            f"Under this recipe the gene list and its annotation are the paper's {self.published_calls:,} calls, which"
            " do not test progression."
        ]

    @property
    def findings(self) -> dict[str, Any]:
        return {
            "counts": self.counts,
            "published": self.published_counts | {"expected_from_steps": self.expected_from_steps},
            "levels": self.stage.counts,
            "scale": self.model.reference.normaliser.scale,
            "validation": self.held_out.findings if self.held_out else None,
            "external": self.external.findings if self.external else None,
        }
