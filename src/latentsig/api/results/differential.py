"""What `differential` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from latentsig.analysis.differential.result import Differential
from latentsig.api.results.base import Result, plot_gene, write_back
from latentsig.report.differential import differential_page
from latentsig.report.page import Page

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class DifferentialResult(Result, Differential):
    """`differential` has one row per tested gene, strongest first."""

    def _page(self) -> Page:
        return differential_page(self, self.run.recipe)

    def plot_gene(self, gene: str) -> Figure:
        """For several cohorts, any gene's forest plot."""
        return plot_gene(self.pooling.meta if self.pooling else None, gene)

    def to_anndata(self, data: Any, key: str = "latentsig") -> None:
        """Write the statistics to `data.varm[key]`."""
        write_back(data, key, by_gene=self.differential.set_index("gene"))
