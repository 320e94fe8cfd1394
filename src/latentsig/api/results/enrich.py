"""What `enrich` returns."""

from dataclasses import dataclass

from latentsig.analysis.enrich.result import Enrichment
from latentsig.api.results.base import Result
from latentsig.report.enrich import enrich_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class EnrichResult(Result, Enrichment):
    """`enrichment` has one row for each gene set and ranking, or for each set against a list, strongest first."""

    def _page(self) -> Page:
        return enrich_page(self, self.run.recipe)
