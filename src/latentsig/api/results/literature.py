"""What `literature` returns."""

from dataclasses import dataclass

from latentsig.analysis.literature.result import Literature
from latentsig.api.results.base import Result
from latentsig.report.literature import literature_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class LiteratureResult(Result, Literature):
    """`literature` has each gene's PubMed count and Open Targets score."""

    def _page(self) -> Page:
        return literature_page(self)
