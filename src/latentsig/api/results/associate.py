"""What `associate` returns."""

from dataclasses import dataclass

from latentsig.analysis.associate.result import Associations
from latentsig.api.results.base import Result
from latentsig.report.associate import associate_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class AssociateResult(Result, Associations):
    """`associations` has one row for each variable unit and trait."""

    def _page(self) -> Page:
        return associate_page(self)
