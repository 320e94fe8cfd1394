"""The named scores that are validated. Each is fitted in every fold and permutation, gets random panels of its own,
and can be given a verdict."""

from dataclasses import dataclass
from typing import Protocol

from latentsig.analysis.discover.candidates import TrainingSet
from latentsig.analysis.discover.fit import FittedSignature, fit_signature
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe

SIGNATURE = "signature"


class FittedScore(Protocol):
    @property
    def genes(self) -> Array:
        """Its columns of the normalised matrix, which its random panels are matched to."""

    def predict(self, x: Array) -> Array:
        """Samples x outputs, from rows of the normalised matrix."""

    def refit_and_predict(self, x: Array, outcome: Trait, test_x: Array, recipe: Recipe, seed: int) -> Array:
        """Predictions for `test_x` by a score of the same form, fitted on all the columns of `x`."""


@dataclass(frozen=True)
class FittedScores:
    signature: FittedSignature

    @property
    def by_name(self) -> dict[str, FittedScore]:
        return {SIGNATURE: self.signature}

    def predict(self, x: Array) -> dict[str, Array]:
        return {name: score.predict(x) for name, score in self.by_name.items()}


def fit_scores(training: TrainingSet, outcome: Trait, recipe: Recipe, seed: int) -> FittedScores:
    return FittedScores(fit_signature(training, outcome, recipe, seed))
