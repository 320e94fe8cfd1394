"""Setting up a comparison of levels: its samples, its patients, and what it is adjusted for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from latentsig.analysis.common.confounders import (
    ANNOUNCED_P,
    OutOfFoldScores,
    Suspect,
    announce,
    check_confounding,
    linear_terms,
    suspects_among,
)
from latentsig.analysis.common.covariates import covariate_matrix
from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.replicates import first_rows
from latentsig.analysis.common.sample_qc import naming_patients, screen_samples
from latentsig.analysis.common.technical_measures import measured_columns
from latentsig.core.arrays import Array, largest
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.phrases import count
from latentsig.core.recipe import PreprocessSettings
from latentsig.core.selection import mostly_lost
from latentsig.stats.basics import basis_of, correlation
from latentsig.stats.conditional import without
from latentsig.stats.groups import design_matrix

FEWEST_A_LEVEL = 2
_SUMMARY_GENES = 10
# Two levels get one test and no split, and a few copies raise its variance by a few percent at most.
_TOLERATED_COPIES = 0.02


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
        groups = self.cohort.groups
        return {level: len(set(groups[self.levels.values == code])) for code, level in enumerate(self.levels.levels)}


def is_separable(codes: Array, covariates: Array) -> bool:
    """Whether the levels' effects can be told from the covariates', with a sample to spare."""
    design = design_matrix(codes, covariates)
    return design.shape[1] < len(design) and np.linalg.matrix_rank(design, 1e-6) == design.shape[1]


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
            journal.decide(f'Left out {count(lacking.sum(), "sample")} without "{trait.name}": {listed}.')
        rows = rows[~lacking]
    return rows


def _adjusted_for_batches(comparison: Comparison, suspects: Sequence[Suspect], journal: Journal) -> Comparison:
    """Technical columns that follow the levels join the model, as far as they can be told from them."""
    batches = [suspect.column for suspect in suspects if suspect.role == "technical" and suspect.p < ANNOUNCED_P]
    for column in batches:
        terms = linear_terms(column)
        covariates = terms if comparison.covariates is None else np.hstack([comparison.covariates, terms])
        rows = first_rows(comparison.cohort.groups, comparison.levels.codes)
        if is_separable(comparison.levels.codes[rows], basis_of(covariates[rows])):
            journal.decide(f'"{column.name}" is adjusted for, as a batch. --ignore "{column.name}" leaves it out.')
            adjusted_for = (*comparison.adjusted_for, column.name)
            comparison = replace(comparison, covariates=covariates, adjusted_for=adjusted_for)
        else:
            comparison = replace(comparison, inseparable=(*comparison.inseparable, column.name))
    return comparison


def _doubts(comparison: Comparison, x: Array, suspects: Sequence[Suspect]) -> Iterator[str]:
    """Say where the genes that differ most between the levels no longer do within a column's own."""
    levels = comparison.levels
    if comparison.covariates is not None:
        x = without(basis_of(comparison.covariates), x)
    r = correlation(x, levels.values)
    top = largest(np.abs(r), _SUMMARY_GENES)
    summary = OutOfFoldScores(levels, (x[:, top] @ np.sign(r[top]))[:, None])
    settled = comparison.adjusted_for + comparison.inseparable
    remaining = [suspect for suspect in suspects if suspect.column.name not in settled]
    table = check_confounding(remaining, [summary], [], comparison.cohort.groups, ANNOUNCED_P).table
    for row in table[table["explains"] & (table["role"] != "together")].itertuples():
        if row.role == "measured":
            yield f"The strongest differences in expression are confounded with {row.column}."
        else:
            yield (
                f'Within the levels of "{row.column}", the genes that differ most no longer follow "{levels.name}", so'
                f' they may only be markers of that column. --covariates "{row.column}" adjusts for it.'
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
    cohort = cohort.take(rows)
    levels = levels.take(rows)
    _require_patients(Comparison(cohort, levels))
    matrix = covariate_matrix([trait.take(rows) for trait in covariates], levels)
    tolerated = _TOLERATED_COPIES if kind_of(levels).has_two_levels else 0.0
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
    if min(sizes.values()) < FEWEST_A_LEVEL:
        counted = examples((f"{level} ({size})" for level, size in sizes.items()), 12)
        raise InputError(
            f'Each level of "{comparison.levels.name}" needs {FEWEST_A_LEVEL} patients, and it has: '
            f"{counted}. Merge or leave out small levels."
        )
