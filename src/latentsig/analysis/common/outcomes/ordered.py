"""Grades or stages: predicted as a number, and judged by rank."""

from dataclasses import replace

import numpy as np

from latentsig.analysis.common.outcomes.levels import OutcomeWithLevels, confusion_table
from latentsig.analysis.common.performance import Diagnostics
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.stats.basics import spearman
from latentsig.stats.metrics import correlation_interval


class OrderedOutcome(OutcomeWithLevels):
    name = "ordered"
    metric = "spearman"
    label = "Spearman's rho"
    chance = 0
    lowest = -1.0
    is_graded = True

    def limiting_size(self, sizes: list[int]) -> int:
        # Judged by rank, a rare grade does no harm as long as two others reach every fold.
        return sorted(sizes)[-2]

    def measure(self, trait: Trait, predictions: Array) -> float:
        return float(spearman(trait.values, predictions[:, 0]))

    def fixed_score_interval(self, trait: Trait, value: float, share: float) -> tuple[float, float]:
        return correlation_interval(value, share * len(trait.values))

    def diagnose(self, trait: Trait, predictions: Array, calls: Array | None, thresholds: Array | None) -> Diagnostics:
        as_number = super().diagnose(trait, predictions, calls, thresholds)
        return replace(as_number, confusion=confusion_table(trait, calls))

    def calls(self, levels: tuple[str, ...], predictions: Array, thresholds: Array | float | None) -> Array:
        return np.clip(np.round(predictions[:, 0]), 0, len(levels) - 1).astype(int)

    def cut_points(self, training: Trait, held_out: Array) -> Array:
        return np.arange(len(training.levels) - 1) + 0.5
