"""A study's data, and one split of it into what a fit may see and what judges the fit."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.panels import GeneMoments
from latentsig.analysis.discover.candidates import TrainingSet
from latentsig.analysis.discover.formula.data import FormulaData, GeneQuality, RawSamples, formula_data, gene_quality
from latentsig.analysis.programs.latent import LatentSpace, Prepared, fit_space, prepare, training_data
from latentsig.core.arrays import Array, Matrix
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive
from latentsig.models.jobs import Trained
from latentsig.preprocess.normalise import normalise

SIGNATURE = "signature"
FORMULA = "formula"


@dataclass(frozen=True)
class Study:
    """Samples that have the outcome. `shared_space` is set only where a recipe fits it once, on all samples."""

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
    shared_space: LatentSpace | None = None
    noncoding: Array | None = None

    @property
    def tested(self) -> tuple[str, ...]:
        """The scores that get nulls and a verdict. The first is the headline."""
        return SIGNATURE, FORMULA

    def prepare(self, rows: Array, seed: int) -> Prepared:
        return prepare(self.values, rows, self.scale, self.batches, self.recipe, derive(seed, "autoencoder"))

    def inputs(self, latent_space: LatentSpace, rows: Array) -> Array:
        return normalise(latent_space.normaliser, self.values, rows, self.batches)

    def eligible_in(self, rows: Array) -> Array:
        """The genes that a fit on these rows may choose."""
        return self.eligible

    def training(self, rows: Array, seed: int, trained: Trained | None = None) -> TrainingSet:
        if self.shared_space is None:
            data = fit_space(self.prepare(rows, seed), self.recipe, self.device, trained)
        else:
            data = training_data(self.shared_space, self.inputs(self.shared_space, rows))
        guide = None if self.guide is None else self.guide[rows]
        return TrainingSet(data, self.eligible_in(rows)[data.latent_space.normaliser.kept], self.groups[rows], guide)

    def raw(self, training: TrainingSet, rows: Array) -> tuple[RawSamples, ...]:
        """These rows as they were read, cohort by cohort."""
        return (RawSamples(self.values, rows, training.data.latent_space.normaliser.kept, self.scale),)

    def qualities(self, training: TrainingSet, rows: Array) -> list[GeneQuality]:
        data = training.data
        moments = GeneMoments.of(data.latent_space.normaliser, data.x, data.squares / len(data.x))
        (raw,) = self.raw(training, rows)
        return [gene_quality(raw.probe(), self.scale, moments.means, self.recipe.formula)]

    def formula_data(self, training: TrainingSet, rows: Array) -> FormulaData:
        kept = training.data.latent_space.normaliser.kept
        noncoding = None if self.noncoding is None else self.noncoding[kept]
        raw = self.raw(training, rows)
        return formula_data(training, raw, self.qualities(training, rows), noncoding, self.recipe.formula)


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
    formula_data: FormulaData
    test_x: Array
    test_raw: tuple[RawSamples, ...]
    train_outcome: Trait
    test_outcome: Trait

    @staticmethod
    def of(study: Study, split: Split, trained: Trained | None = None) -> "Fold":
        training = study.training(split.train, split.seed, trained)
        return Fold(
            study,
            split,
            training,
            study.formula_data(training, split.train),
            study.inputs(training.data.latent_space, split.test),
            study.raw(training, split.test),
            study.outcome.take(split.train),
            study.outcome.take(split.test),
        )


def in_sample_order(tests: list[Array], predictions: list[Array]) -> Array:
    """One repeat's predictions, from each fold's test rows and their own."""
    return np.vstack(predictions)[np.argsort(np.concatenate(tests))]
