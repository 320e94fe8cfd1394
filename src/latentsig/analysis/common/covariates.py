"""The design of a study: repeated samples and covariates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from latentsig.analysis.common.outcomes import targets_of
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError, examples
from latentsig.stats.basics import basis_of


def columns_of(trait: Trait) -> Array:
    """A trait as numbers, or as indicators of its levels after the first; NaN where it is missing."""
    if not trait.levels:
        return trait.values[:, None]
    present = np.unique(trait.values[trait.known])
    return np.where(np.isnan(trait.values)[:, None], np.nan, trait.values[:, None] == present[1:])


def covariate_matrix(covariates: Sequence[Trait], outcome: Trait) -> Array | None:
    """Covariates as columns, for samples that all have the outcome. Refuses one that restates it."""
    for trait in covariates:
        known = trait.known
        if len(known) < 3 or np.ptp(trait.values[known]) == 0:
            raise InputError(f'The covariate "{trait.name}" does not vary among these samples. Leave it out.')
        basis, wanted = basis_of(columns_of(trait)[known]), basis_of(targets_of(outcome.take(known)))
        if trait.name == outcome.name or (wanted.size and ((basis.T @ wanted) ** 2).sum(axis=0).mean() > 0.999):
            counts = examples((f"{level} ({count})" for level, count in trait.counts.items() if count), 8)
            raise InputError(
                f'The covariate "{trait.name}" determines the outcome "{outcome.name}" in all {len(known)} samples'
                f"{f' ({counts})' if counts else ''}, so the two cannot be told apart. Leave it out."
            )
    return np.hstack([columns_of(trait) for trait in covariates]) if covariates else None


def counting_patients_once(outcome: Trait, groups: Array) -> Trait:
    """The outcome, marked with its patients if any has several samples with one value."""
    repeats = len(np.unique(np.column_stack([groups, outcome.values]), axis=0)) < len(groups)
    return replace(outcome, patients=groups if repeats else None)
