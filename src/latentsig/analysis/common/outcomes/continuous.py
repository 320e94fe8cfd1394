"""A measured number."""

from typing import Any

import numpy as np

from latentsig.analysis.common.outcomes.base import OutcomeKind
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.stats.basics import correlation
from latentsig.stats.metrics import correlation_interval, r_squared


def _squared(r: Any) -> Any:
    return r * np.abs(r)


def _root(signed_square: Any) -> Any:
    return np.sign(signed_square) * np.sqrt(np.abs(signed_square))


class ContinuousOutcome(OutcomeKind):
    name = "continuous"
    metric = "r2"
    label = "R\u00b2"
    chance = 0
    lowest = -np.inf
    is_graded = True
    is_quantity = True
    is_shrunk = True

    def measure(self, trait: Trait, predictions: Array) -> float:
        """Laboratories differ in level, so among several cohorts this is the squared correlation, with its sign."""
        if trait.cohorts is None:
            return r_squared(trait.values, predictions[:, 0])
        return float(_squared(correlation(trait.values, predictions[:, 0])))

    def fixed_score_interval(self, trait: Trait, value: float, share: float) -> tuple[float, float]:
        low, high = correlation_interval(_root(value), share * len(trait.values))
        if trait.cohorts is not None:
            return _squared(low), _squared(high)
        return (max(low, 0) ** 2, high**2) if value > 0 else (value, value)

    def stabilised(self, values: Array) -> Array:
        return super().stabilised(_root(values))

    def unstabilised(self, values: Array) -> Array:
        return _squared(super().unstabilised(values))
