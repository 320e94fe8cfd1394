"""What `inspect` returns."""

from dataclasses import dataclass

from latentsig.analysis.inspect.result import Inspection
from latentsig.api.results.base import Result
from latentsig.report.inspect import inspect_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class InspectResult(Result, Inspection):
    """What was read, the clinical `columns`, `outliers`, `near_duplicates` and ready `commands`."""

    def _page(self) -> Page:
        return inspect_page(self)
