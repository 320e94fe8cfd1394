"""Results of finding a signature, and of applying one."""

from dataclasses import dataclass

import pandas as pd

from latentsig.analysis.associate.result import Associations
from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.analysis.common.performance import Confounding, Diagnostics, Null, Performance
from latentsig.analysis.enrich.result import Enrichment
from latentsig.analysis.network.result import Neighbourhood
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe
from latentsig.core.signature import Signature, Verdict


@dataclass(frozen=True)
class TraitRegression:
    scores: pd.DataFrame
    predictions: pd.DataFrame


@dataclass(frozen=True)
class Biology:
    """What the final model's units and genes mean. `weights` is genes x kept units; `overlap` counts their top
    genes."""

    units: pd.DataFrame
    associated: Associations | None
    heatmap: Heatmap | None
    weights: pd.DataFrame
    signs: dict[str, int]
    overlap: dict[str, int]
    unit_enrichment: Enrichment | None
    gene_enrichment: Enrichment | None
    top_gene_enrichment: Enrichment | None
    network: Neighbourhood | None


@dataclass(frozen=True, repr=False, eq=False)
class Discovery:
    """`performance` is always the nested mean over folds. `batch` is the column that the user named."""

    verdict: Verdict
    performance: Performance
    signature: pd.DataFrame
    predictions: pd.DataFrame
    model: Signature
    outcome: Trait
    recipe: Recipe
    patients: int
    genes_measured: int
    permutation: Null
    random_panels: Null
    guide: str | None
    batch: str | None
    confounding: Confounding
    batches_left_out: pd.DataFrame | None
    rivals: pd.DataFrame
    added_value: Performance | None
    paper_style: pd.DataFrame | None
    panel_sizes: pd.DataFrame
    candidates: pd.DataFrame
    substitutes: pd.DataFrame
    diagnostics: Diagnostics
    regression: TraitRegression | None
    biology: Biology

    @property
    def paper_style_value(self) -> float | None:
        """The signature's metric by the paper's optimistic protocol, where the recipe ran it."""
        table = self.paper_style
        return (
            None
            if table is None
            else float(table[self.performance.metric][table["features"] == "signature genes"].mean())
        )
