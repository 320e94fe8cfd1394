"""A study's data, and one split of it into what a fit may see and what judges the fit."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.latent import LatentSpace, Prepared, fit_space, prepare, view_of
from latentsig.analysis.discover.fit import TrainingSet
from latentsig.core.arrays import Array, Matrix
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive
from latentsig.models.training import Trained
from latentsig.preprocess.normalise import normalise


@dataclass(frozen=True)
class Study:
    """Samples that have the outcome. `space` is set only where a recipe fits it once, on all samples."""

    values: Matrix
    scale: str
    eligible: Array
    groups: Array
    outcome: Trait
    recipe: Recipe
    device: str = "cpu"
    batches: Array | None = None
    covariates: Array | None = None
    guide: Array | None = None
    traits: tuple[Trait, ...] = ()
    space: LatentSpace | None = None

    def prepare(self, rows: Array, seed: int) -> Prepared:
        return prepare(self.values, rows, self.scale, self.batches, self.recipe, derive(seed, "autoencoder"))

    def inputs(self, space: LatentSpace, rows: Array) -> Array:
        return normalise(space.normaliser, self.values, rows, self.batches)

    def training(self, rows: Array, seed: int, trained: Trained | None = None) -> TrainingSet:
        if self.space is None:
            view = fit_space(self.prepare(rows, seed), self.recipe, self.device, trained)
        else:
            view = view_of(self.space, self.inputs(self.space, rows))
        guide = None if self.guide is None else self.guide[rows]
        return TrainingSet(view, self.eligible[view.space.normaliser.kept], self.groups[rows], guide)


@dataclass(frozen=True)
class Split:
    train: Array
    test: Array
    seed: int

    @staticmethod
    def of(held_out: Array, seed: int) -> "Split":
        return Split(np.flatnonzero(~held_out), np.flatnonzero(held_out), seed)


@dataclass(frozen=True)
class Fold:
    """A split with its label-free half fitted."""

    study: Study
    split: Split
    training: TrainingSet
    test_x: Array

    @staticmethod
    def of(study: Study, split: Split, trained: Trained | None = None) -> "Fold":
        training = study.training(split.train, split.seed, trained)
        return Fold(study, split, training, study.inputs(training.view.space, split.test))

    @property
    def known(self) -> Trait:
        return self.study.outcome.take(self.split.train)

    @property
    def hidden(self) -> Trait:
        return self.study.outcome.take(self.split.test)
