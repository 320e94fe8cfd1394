"""What `predict` returns for the units of `embed`."""

from dataclasses import dataclass
from typing import Any

from latentsig.analysis.embed.projection import Projection
from latentsig.api.results.base import Result, write_back
from latentsig.report.page import Page
from latentsig.report.units import projection_page


@dataclass(frozen=True, repr=False, eq=False)
class ProjectionResult(Result, Projection):
    """The new samples' `units`, and how much of each the data measure, in `unit_summary`."""

    def _page(self) -> Page:
        return projection_page(self)

    def to_anndata(self, data: Any, key: str = "latentsig") -> None:
        """Write the units to `data.obsm[key]`."""
        write_back(data, key, self.units)
