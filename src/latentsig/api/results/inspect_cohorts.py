"""What `inspect` returns for several cohorts."""

from dataclasses import dataclass

from latentsig.analysis.inspect.pooled import FamilyInspection
from latentsig.api.results.base import Result
from latentsig.report.inspect import family_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class InspectCohortsResult(Result, FamilyInspection):
    """The `cohorts`, their `shared_genes`, `shared_patients` and clinical `columns`, and ready `commands`."""

    def _page(self) -> Page:
        return family_page(self)
