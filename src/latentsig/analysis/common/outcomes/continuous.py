"""A measured number."""

import numpy as np

from latentsig.analysis.common.outcomes.base import OutcomeKind
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.stats.metrics import correlation_interval, r_squared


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
        return r_squared(trait.values, predictions[:, 0])

    def fixed_score_interval(self, trait: Trait, value: float, share: float) -> tuple[float, float]:
        if value <= 0:
            return value, value
        low, high = correlation_interval(np.sqrt(value), share * len(trait.values))
        return max(low, 0) ** 2, high**2
