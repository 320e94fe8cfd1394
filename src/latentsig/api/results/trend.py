"""What `trend` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from latentsig.analysis.trend.result import Trends
from latentsig.api.results.base import Result, write_back
from latentsig.core.recipe import Recipe
from latentsig.io.signature.file import save_signature
from latentsig.report.page import Page
from latentsig.report.trend import trend_page


@dataclass(frozen=True, repr=False, eq=False)
class TrendResult(Result, Trends):
    """Each gene's shape in `trends`, the `headline` genes, the `held_out` validation and the stage `model`."""

    def _page(self) -> Page:
        return trend_page(self)

    def _recipe_used(self) -> Recipe:
        return self.recipe

    def _write_extras(self, folder: Path) -> None:
        save_signature(self.model, folder / "model.sig")

    def to_anndata(self, data: Any, key: str = "latentsig") -> None:
        """Write the numeric columns of `trends` to `data.varm[key]`."""
        write_back(data, key, by_gene=self.trends.set_index("gene"))
