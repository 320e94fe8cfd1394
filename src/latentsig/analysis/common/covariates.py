"""Covariates as columns of a design."""

from collections.abc import Sequence

import numpy as np

from latentsig.analysis.common.confounders import RESTATING_SHARE
from latentsig.analysis.common.outcomes import targets_of
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError, examples
from latentsig.stats.basics import basis_of

_FEWEST_VALUES = 3


def columns_of(trait: Trait) -> Array:
    """A trait as numbers, or as indicators of its levels after the first; NaN where it is missing."""
    if not trait.levels:
        return trait.values[:, None]
    present = np.unique(trait.values[trait.known])
    return np.where(np.isnan(trait.values)[:, None], np.nan, trait.values[:, None] == present[1:])


def _restates(covariate: Trait, outcome: Trait) -> bool:
    rows = covariate.known
    basis = basis_of(columns_of(covariate)[rows])
    targets = basis_of(targets_of(outcome.take(rows)))
    if not targets.size:
        return False
    explained = ((basis.T @ targets) ** 2).sum(axis=0)
    return bool(explained.mean() > RESTATING_SHARE)


def covariate_matrix(covariates: Sequence[Trait], outcome: Trait) -> Array | None:
    """Covariates as columns, for samples that all have the outcome. Refuses one that restates it."""
    for trait in covariates:
        known = trait.known
        if len(known) < _FEWEST_VALUES or np.ptp(trait.values[known]) == 0:
            raise InputError(f'The covariate "{trait.name}" does not vary among these samples. Leave it out.')
        if trait.name == outcome.name or _restates(trait, outcome):
            counts = examples((f"{level} ({count})" for level, count in trait.counts.items() if count), 8)
            detail = f" ({counts})" if counts else ""
            raise InputError(
                f'The covariate "{trait.name}" determines the outcome "{outcome.name}" in all {len(known)}'
                f" samples{detail}, so their effects cannot be separated. Leave it out."
            )
    return np.hstack([columns_of(trait) for trait in covariates]) if covariates else None
