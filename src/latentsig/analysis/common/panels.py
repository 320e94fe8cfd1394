"""Gene panels: the predictor that each gets, and random ones to compare a signature with."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.outcomes import kind_of, targets_of
from latentsig.core.arrays import Array, Rows
from latentsig.core.cohort import Trait
from latentsig.core.fitted import Normaliser, Predictor
from latentsig.core.recipe import Recipe
from latentsig.models.predictor import fit_predictor
from latentsig.stats.resampling import matched_panels


def fit_panel(x: Array, outcome: Trait, recipe: Recipe, seed: int) -> Predictor:
    """The predictor on given columns. Baselines and random panels get the same one."""
    kind = kind_of(outcome)
    targets = kind.targets(outcome) if kind.predicts_probabilities else targets_of(outcome)
    return fit_predictor(x, targets, kind.predicts_probabilities, recipe.prediction, seed)


@dataclass(frozen=True)
class GeneMoments:
    """Each gene's mean on the log scale, and a multiple of its SD there."""

    means: Array
    deviations: Array

    @staticmethod
    def of(normaliser: Normaliser, x: Rows, squares: Array) -> "GeneMoments":
        """From normalised samples, and each gene's sum of squares about its mean."""
        means = normaliser.centre + x.mean(axis=0) * normaliser.spread
        return GeneMoments(means, np.sqrt(squares) * normaliser.spread)


def draw_panels(
    signature: Array, pool: Array, count: int, random: np.random.Generator, matched_on: GeneMoments | None
) -> Array:
    """`count` panels of the signature's size, one a row, from a sorted `pool` of genes that holds the signature's.

    With `matched_on`, each gene resembles one of the signature's in mean and variance. Without, any gene will do.
    """
    if matched_on is None:
        return pool[np.array([random.choice(len(pool), len(signature), replace=False) for _ in range(count)], np.intp)]
    places = pool.searchsorted(signature)
    return pool[matched_panels(matched_on.means[pool], matched_on.deviations[pool], places, count, random)]
