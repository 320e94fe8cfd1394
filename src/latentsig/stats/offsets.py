"""What each cohort adds to a measurement. Arrays have NaN where a cohort lacks a value."""

import numpy as np

from latentsig.core.arrays import Array, known_means

_SWEEPS = 10


def common_levels(levels: Array) -> tuple[Array, Array]:
    """Cohorts x genes as a level for each gene plus one for each cohort: the genes' levels, and what is left over."""
    offsets = np.zeros((len(levels), 1))
    for _ in range(_SWEEPS):
        common = known_means(levels - offsets)
        offsets = np.nan_to_num(known_means(levels - common, axis=1))[:, None]
    return common, levels - offsets - common


def cohort_levels(x: Array, targets: Array, rows_by_cohort: list[Array]) -> Array:
    """Cohorts x columns: each cohort's mean, had it the outcomes of all cohorts together (analysis of covariance)."""
    means = np.array([known_means(x[rows]) for rows in rows_by_cohort])
    mixes = np.array([targets[rows].mean(axis=0) for rows in rows_by_cohort])
    within = np.vstack([x[rows] - mean for rows, mean in zip(rows_by_cohort, means, strict=True)])
    design = np.vstack([targets[rows] - mix for rows, mix in zip(rows_by_cohort, mixes, strict=True)])
    slopes = np.linalg.lstsq(design, np.nan_to_num(within), rcond=1e-9)[0]
    return means - (mixes - targets.mean(axis=0)) @ slopes
