"""What `discover` returns."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from latentsig.analysis.discover.result import Discovery
from latentsig.api.results.base import Result, plot_gene, write_back
from latentsig.core.recipe import Recipe
from latentsig.io.output.writers import write_graphml
from latentsig.io.signature.file import save_signature
from latentsig.report.discover import discover_page
from latentsig.report.page import Page

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class DiscoverResult(Result, Discovery):
    """A signature with its validation: `verdict`, `performance`, `signature`, `predictions` and `model`."""

    def _page(self) -> Page:
        return discover_page(self)

    def _recipe_used(self) -> Recipe:
        return self.recipe

    def _write_extras(self, folder: Path) -> None:
        save_signature(self.model, folder / "model.sig")
        if found := self.biology.network:
            write_graphml(found.nodes, found.edges, folder / "network.graphml")

    def plot_gene(self, gene: str) -> Figure:
        """For several cohorts, any gene's forest plot."""
        return plot_gene(self.pooling.meta if self.pooling else None, gene)

    def to_anndata(self, data: Any, key: str = "latentsig") -> None:
        """Write mean out-of-fold scores and the units to `data.obsm[key]`, and importances to `data.varm[key]`."""
        scores = self.predictions.groupby("sample")[["score"]].mean()
        write_back(data, key, scores.join(self.biology.units), self.signature.set_index("gene"))
