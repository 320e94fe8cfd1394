"""The linear model that `differential` and `trend` fit to every gene."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from latentsig.analysis.common.confounders import (
    ANNOUNCED_P,
    OutOfFoldScores,
    Suspect,
    announce,
    check_confounding,
    indicators,
    linear_terms,
    suspects_among,
)
from latentsig.analysis.common.covariates import covariate_matrix
from latentsig.analysis.common.sample_qc import naming_patients, screen_samples
from latentsig.analysis.common.technical_measures import measured_columns
from latentsig.core.arrays import Array, largest
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.recipe import PreprocessSettings
from latentsig.core.selection import mostly_lost
from latentsig.preprocess.logscale import Logged, log_values, usable_genes
from latentsig.stats.basics import basis_of, correlation, mean_by
from latentsig.stats.conditional import without
from latentsig.stats.groups import design_matrix

_FEWEST_A_LEVEL = 2
_SUMMARY_GENES = 10
_UNEQUAL_DEPTH = 1.5
_FEWEST_READS = 3
_PAIRED_SHARE, _TOLERATED_COPIES = 0.8, 0.02


@dataclass(frozen=True)
class Comparison:
    """Samples that have a level and every covariate. `inseparable` names technical columns that determine the level,
    and `doubts` are cautions for any genes that are found."""

    cohort: Cohort
    levels: Trait
    covariates: Array | None = None
    adjusted_for: tuple[str, ...] = ()
    inseparable: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    def take(self, rows: Array) -> "Comparison":
        covariates = None if self.covariates is None else self.covariates[rows]
        return replace(self, cohort=self.cohort.take(rows), levels=self.levels.take(rows), covariates=covariates)

    def patients_by_level(self) -> dict[str, int]:
        return {
            level: len(set(self.cohort.groups[self.levels.values == k])) for k, level in enumerate(self.levels.levels)
        }


def _with_every_covariate(cohort: Cohort, levels: Trait, covariates: Sequence[Trait], journal: Journal) -> Array:
    """The rows to analyse."""
    rows = levels.known
    for trait in covariates:
        lacking = np.isnan(trait.values[rows])
        for code, level in enumerate(levels.levels):
            own = levels.values[rows] == code
            if mostly_lost(lacking[own], lacking[~own]):
                raise InputError(
                    f'{cohort.sheet}: "{trait.name}" is missing for {lacking[own].sum()} of the {own.sum()} samples of'
                    f" {level}, against {lacking[~own].sum()} of the other {(~own).sum()}, so leaving them out would"
                    " change the comparison. Fill it in, leave it out of the model, or choose the samples with --where."
                )
        if lacking.any():
            listed = examples(cohort.samples[rows[lacking]])
            journal.decide(f'Left out {lacking.sum()} sample(s) without "{trait.name}": {listed}.')
        rows = rows[~lacking]
    return rows


def _adjusted_for_batches(comparison: Comparison, suspects: Sequence[Suspect], journal: Journal) -> Comparison:
    """Technical columns that follow the levels join the model, as far as they can be told from them."""
    for suspect in (suspect for suspect in suspects if suspect.role == "technical" and suspect.p < ANNOUNCED_P):
        column = suspect.column
        terms = indicators(column) if column.levels else linear_terms(column)
        covariates = terms if comparison.covariates is None else np.hstack([comparison.covariates, terms])
        rows = np.unique(
            np.column_stack([comparison.cohort.groups, comparison.levels.codes]), axis=0, return_index=True
        )[1]
        if _separable(comparison.levels.codes[rows], basis_of(covariates[rows])):
            journal.decide(f'"{column.name}" is adjusted for, as a batch. --ignore "{column.name}" leaves it out.')
            comparison = replace(
                comparison, covariates=covariates, adjusted_for=(*comparison.adjusted_for, column.name)
            )
        else:
            comparison = replace(comparison, inseparable=(*comparison.inseparable, column.name))
    return comparison


def _doubts(comparison: Comparison, x: Array, suspects: Sequence[Suspect]) -> Iterator[str]:
    """Say where the genes that differ most between the levels no longer do within a column's own."""
    levels, patients = comparison.levels, comparison.cohort.groups
    if comparison.covariates is not None:
        x = without(basis_of(comparison.covariates), x)
    r = correlation(x, levels.values)
    top = largest(np.abs(r), _SUMMARY_GENES)
    summary = OutOfFoldScores(levels, (x[:, top] @ np.sign(r[top]))[:, None])
    left = [s for s in suspects if s.column.name not in comparison.adjusted_for + comparison.inseparable]
    table = check_confounding(left, [summary], [], patients, ANNOUNCED_P).table
    for row in table[table["explains"] & (table["role"] != "together")].itertuples():
        if row.role == "measured":
            yield f"The genes that differ most cannot be told from differences in {row.column}."
        else:
            yield (
                f'Within the levels of "{row.column}", the genes that differ most no longer follow "{levels.name}", so'
                f' they may mark only that. --covariates "{row.column}" adjusts for it.'
            )


def set_up(
    cohort: Cohort,
    levels: Trait,
    covariates: Sequence[Trait],
    others: Sequence[Trait],
    settings: PreprocessSettings,
    journal: Journal,
) -> Comparison:
    """The `others` are columns to check unasked, as patients and as confounders."""
    rows = _with_every_covariate(cohort, levels, covariates, journal)
    cohort, levels = cohort.take(rows), levels.take(rows)
    _require_patients(Comparison(cohort, levels))
    matrix = covariate_matrix([trait.take(rows) for trait in covariates], levels)
    # Two levels get one test and no split, and a few copies raise its variance by a few percent at most.
    tolerated = _TOLERATED_COPIES if levels.kind == "binary" else 0.0
    others = [column.take(rows) for column in others]
    screened = screen_samples(cohort, others, levels, settings, journal, tolerated)
    comparison = Comparison(screened.cohort, levels, matrix, tuple(trait.name for trait in covariates))
    with naming_patients(screened.cohort):
        _require_patients(comparison)

    columns = screened.others(others) + measured_columns(cohort, screened.profiles, levels)
    suspects = suspects_among(columns, levels, screened.cohort.groups)
    announce(suspects, levels, journal)
    comparison = _adjusted_for_batches(comparison, suspects, journal)
    return replace(comparison, doubts=tuple(_doubts(comparison, screened.profiles.x, suspects)))


def _require_patients(comparison: Comparison) -> None:
    sizes = comparison.patients_by_level()
    if min(sizes.values()) < _FEWEST_A_LEVEL:
        raise InputError(
            f'Each level of "{comparison.levels.name}" needs {_FEWEST_A_LEVEL} patients, and it has: '
            f"{examples((f'{level} ({size})' for level, size in sizes.items()), 12)}. Merge or leave out small levels."
        )


def _counted_at_every_depth(counts: Array, codes: Array) -> Array:
    """Where one level is sequenced less deeply, the genes that would have a few reads even there. The logarithm of
    a smaller count depends on the depth, whatever the normalisation."""
    sizes = np.asarray(np.nansum(counts, axis=1, dtype=np.float64))
    by_level = np.array([np.median(sizes[codes == code]) for code in np.unique(codes)])
    if by_level.max() <= _UNEQUAL_DEPTH * by_level.min():
        return np.ones(counts.shape[1], bool)
    shares = [
        np.nansum(counts[codes == code], axis=0) / max(sizes[codes == code].sum(), 1) for code in np.unique(codes)
    ]
    return np.max(shares, axis=0) * by_level.min() >= _FEWEST_READS


def testable_genes(comparison: Comparison, settings: PreprocessSettings) -> Array:
    """Usable genes with two values in every level."""
    values, codes = comparison.cohort.values[:], comparison.levels.codes
    usable = np.zeros(values.shape[1], bool)
    usable[usable_genes(values, comparison.cohort.scale, settings)] = True
    if comparison.cohort.scale == "counts":
        usable &= _counted_at_every_depth(values, codes)
    gappy = np.flatnonzero(np.isnan(values.sum(axis=0)))
    usable[gappy] &= (np.eye(codes.max() + 1)[codes].T @ ~np.isnan(values[:, gappy]) >= _FEWEST_A_LEVEL).all(axis=0)
    if not usable.any():
        raise InputError(f"{comparison.cohort.source}: no gene has two values in every level. Check the matrix.")
    return np.flatnonzero(usable)


def logged_for_test(
    comparison: Comparison, usable: Array, settings: PreprocessSettings, genes: Array | None = None
) -> Logged:
    cohort = comparison.cohort
    return log_values(cohort.values[:], cohort.scale, usable, settings, genes, comparison.levels.codes)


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
