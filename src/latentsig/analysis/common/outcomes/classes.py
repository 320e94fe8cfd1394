"""Several classes without an order: one probability each."""

import numpy as np

from latentsig.analysis.common.outcomes.base import JudgedByPairs
from latentsig.analysis.common.outcomes.levels import OutcomeWithLevels, class_sizes, confusion_table
from latentsig.analysis.common.performance import Curve, Diagnostics
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import examples
from latentsig.stats.basics import correlation
from latentsig.stats.metrics import macro_auroc, roc_curve

_MOST_CLASSES = 30


class ClassesOutcome(OutcomeWithLevels, JudgedByPairs):
    name = "classes"
    metric = "auroc"
    label = "macro AUROC"
    is_nominal = True
    predicts_probabilities = True
    effect_label = "Hedges' g, against the other classes"

    def targets(self, trait: Trait) -> Array:
        return np.eye(len(trait.levels))[trait.codes]

    def shortage(self, trait: Trait, groups: Array, folds: int) -> str | None:
        if len(trait.levels) > _MOST_CLASSES:
            return (
                f"it has {len(trait.levels)} different values ({examples(trait.levels)}), which is too many for classes"
            )
        return super().shortage(trait, groups, folds)

    def measure(self, trait: Trait, predictions: Array) -> float:
        return macro_auroc(trait.values, predictions)

    def pair_sizes(self, trait: Trait) -> tuple[float, float]:
        return class_sizes(trait)

    def diagnose(self, trait: Trait, predictions: Array, calls: Array | None, thresholds: Array | None) -> Diagnostics:
        curves = []
        for code, level in enumerate(trait.levels):
            members = trait.values == code
            if members.any():
                curves.append(Curve(level, *roc_curve(members, predictions[:, code])))
        return Diagnostics(tuple(curves), confusion_table(trait, calls))

    def calls(self, levels: tuple[str, ...], predictions: Array, thresholds: Array | float | None) -> Array:
        return predictions.argmax(axis=1)

    def score_columns(self, levels: tuple[str, ...], predictions: Array) -> dict[str, Array]:
        """Each class's probability, and the largest as `score`."""
        by_class = {f"score_{level}": predictions[:, code] for code, level in enumerate(levels)}
        return {"score": predictions.max(axis=1)} | by_class

    def effect_words(self, trait: Trait, target: int, rises: bool) -> str:
        return f"{'higher' if rises else 'lower'} in {trait.levels[target]} than in the rest"

    def directions(self, x: Array, trait: Trait) -> Array:
        """The class in which each gene is highest."""
        words = np.array([f"up in {level}" for level in trait.levels], object)
        return words[correlation(x, self.targets(trait)).argmax(axis=1)]
