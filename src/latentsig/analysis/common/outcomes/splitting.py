"""Folds in which an outcome can be judged."""

import numpy as np

from latentsig.analysis.common.outcomes.registry import kind_of, metric_of, strata_of, targets_of
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError
from latentsig.stats.resampling import assign_folds

_MOST_ATTEMPTS = 20


def shortage(trait: Trait, groups: Array, folds: int) -> str | None:
    """Why these samples cannot be cross-validated, if they cannot."""
    if problem := kind_of(trait).shortage(trait, groups, folds):
        return problem
    return "every sample has the same value" if np.ptp(trait.values) == 0 else None


def has_metric(trait: Trait) -> bool:
    """Whether the metric is defined on these samples."""
    if not len(trait.values) or np.ptp(trait.values) == 0:
        return False
    return bool(np.isfinite(metric_of(trait, targets_of(trait))))


def stratified_folds(trait: Trait, groups: Array, folds: int, random: np.random.Generator) -> Array:
    """Each sample's fold. Patients stay whole, and the metric is defined in every fold."""
    problem = shortage(trait, groups, folds)
    if problem is None:
        for _ in range(_MOST_ATTEMPTS):
            fold_of = assign_folds(strata_of(trait), groups, folds, random)
            if all(has_metric(trait.take(fold_of == fold)) for fold in range(folds)):
                return fold_of
        problem = "every split into folds leaves a fold with only one value"
    raise InputError(
        f'The outcome "{trait.name}" cannot be validated: {problem}. '
        "Merge or leave out small levels with --levels, loosen --where, or add samples."
    )
