"""The linear model that `differential` and `trend` fit to every gene."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.recipe import Preprocess
from latentsig.preprocess.logscale import usable_genes
from latentsig.stats.basics import basis_of
from latentsig.stats.groups import design_matrix
from latentsig.workflows.design import confounders, covariate_matrix, mean_by
from latentsig.workflows.screening import screen_samples

_FEWEST_A_LEVEL = 2
_PAIRED_SHARE, _TOLERATED_COPIES = 0.8, 0.02


@dataclass(frozen=True)
class Comparison:
    """Samples that have a level and every covariate."""

    cohort: Cohort
    levels: Trait
    covariates: Array | None = None
    adjusted_for: tuple[str, ...] = ()

    def take(self, rows: Array) -> "Comparison":
        covariates = None if self.covariates is None else self.covariates[rows]
        return Comparison(self.cohort.take(rows), self.levels.take(rows), covariates, self.adjusted_for)

    def patients_by_level(self) -> dict[str, int]:
        return {
            level: len(set(self.cohort.groups[self.levels.values == k])) for k, level in enumerate(self.levels.levels)
        }


def set_up(
    cohort: Cohort, levels: Trait, covariates: Sequence[Trait], technical: Sequence[Trait], journal: Journal
) -> Comparison:
    rows = levels.known
    for trait in covariates:
        lacking = np.isnan(trait.values[rows])
        if lacking.any():
            journal.note(
                f'Left out {lacking.sum()} sample(s) without "{trait.name}": {examples(cohort.samples[rows[lacking]])}.'
            )
        rows = rows[~lacking]
    adjusted = tuple(trait.name for trait in covariates)
    comparison = Comparison(cohort.take(rows), levels.take(rows))
    _require_patients(comparison)
    # Two levels get one test and no split, and a few copies raise its variance by a few percent at most.
    tolerated = _TOLERATED_COPIES if levels.kind == "binary" else 0.0
    matrix = covariate_matrix([trait.take(rows) for trait in covariates], comparison.levels)
    for suspect in confounders([t.take(rows) for t in technical if t.name not in adjusted], comparison.levels, journal):
        journal.caution(f'"{suspect.name}" is not in the model. --batch "{suspect.name}" adjusts for it.')
    comparison = Comparison(screen_samples(comparison.cohort, journal, tolerated), comparison.levels, matrix, adjusted)
    _require_patients(comparison)
    return comparison


def _require_patients(comparison: Comparison) -> None:
    sizes = comparison.patients_by_level()
    if min(sizes.values()) < _FEWEST_A_LEVEL:
        raise InputError(
            f'Each level of "{comparison.levels.name}" needs {_FEWEST_A_LEVEL} patients, and it has: '
            f"{examples((f'{level} ({size})' for level, size in sizes.items()), 12)}. Merge or leave out small levels."
        )


def testable_genes(comparison: Comparison, settings: Preprocess) -> Array:
    """Usable genes with two values in every level."""
    values, codes = comparison.cohort.values[:], comparison.levels.codes
    usable = np.zeros(values.shape[1], bool)
    usable[usable_genes(values, comparison.cohort.scale, settings)] = True
    gappy = np.flatnonzero(np.isnan(values.sum(axis=0)))
    usable[gappy] &= (np.eye(codes.max() + 1)[codes].T @ ~np.isnan(values[:, gappy]) >= _FEWEST_A_LEVEL).all(axis=0)
    if not usable.any():
        raise InputError(f"{comparison.cohort.source}: no gene has two values in every level. Check the matrix.")
    return np.flatnonzero(usable)


@dataclass(frozen=True)
class GeneModel:
    """One row for each patient and level. `patients` is set where some are in several levels but are not in the
    design."""

    y: Array
    codes: Array
    covariates: Array | None
    sizes: Array | None
    patients: Array | None
    paired: bool


def _separable(codes: Array, covariates: Array) -> bool:
    design = design_matrix(codes, covariates)
    return design.shape[1] < len(design) and np.linalg.matrix_rank(design, 1e-6) == design.shape[1]


def gene_model(comparison: Comparison, y: Array, sizes: Array | None = None) -> GeneModel:
    """A patient's samples of one level are averaged. Where nearly all patients span levels, each gets a term."""
    keys = np.column_stack([comparison.cohort.groups, comparison.levels.codes])
    first, y = mean_by(keys, y)
    patients, codes = np.unique(keys[first, 0], return_inverse=True)[1], keys[first, 1]
    sizes = None if sizes is None else mean_by(keys, sizes[:, None])[1][:, 0]
    adjusted = np.empty((len(y), 0)) if comparison.covariates is None else mean_by(keys, comparison.covariates)[1]
    covariates = basis_of(adjusted) if adjusted.size else None
    if covariates is not None and not _separable(codes, covariates):
        raise InputError(
            f'The covariates and batch determine a level of "{comparison.levels.name}", or leave no sample to spare '
            f"({covariates.shape[1]} terms for {len(y)} samples), so their effects cannot be told apart. Use fewer."
        )
    spanning = np.bincount(patients)[patients] > 1
    if spanning.mean() >= _PAIRED_SHARE:
        blocked = basis_of(np.hstack([adjusted, np.eye(patients.max() + 1)[patients]]))
        if _separable(codes, blocked):
            return GeneModel(y, codes, blocked, sizes, None, paired=True)
    return GeneModel(y, codes, covariates, sizes, patients if spanning.any() else None, paired=False)
