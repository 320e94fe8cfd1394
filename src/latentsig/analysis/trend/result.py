"""Results of gene-by-gene tests."""

from dataclasses import dataclass

import pandas as pd

from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.analysis.enrich.result import Enrichment
from latentsig.analysis.predict.result import Prediction
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe
from latentsig.core.signature import Signature


@dataclass(frozen=True)
class HeldOut:
    """The test on the half of the patients that chose no gene. `tests` has a row for each score; the first decides."""

    passed: bool
    tests: pd.DataFrame
    steps: pd.DataFrame
    scores: pd.DataFrame
    divergence: float
    collapsed: bool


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


@dataclass(frozen=True, repr=False, eq=False)
class Trends:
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
