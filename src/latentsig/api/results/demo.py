"""What `demo` returns."""

from dataclasses import dataclass

from latentsig.api.results.discover import DiscoverResult
from latentsig.api.results.trend import TrendResult


@dataclass(frozen=True)
class DemoResult:
    discover: DiscoverResult
    trend: TrendResult
    cohorts: DiscoverResult
