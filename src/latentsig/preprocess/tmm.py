"""Trimmed mean of M-values (Robinson and Oshlack 2010)."""

import numpy as np

from latentsig.core.arrays import Array

_TRIM_RATIO, _TRIM_ABUNDANCE = 0.3, 0.05


def _central(values: Array, trim: float) -> Array:
    """Which values rank inside the trimmed range. Tied values share their mean rank, so they stay or go together."""
    ordered = np.sort(values)
    first = int(len(values) * trim)
    last = len(values) - 1 - first
    low, high = ordered[first], ordered[last]

    def mean_rank(value: float) -> float:
        return (ordered.searchsorted(value) + ordered.searchsorted(value, "right") - 1) / 2

    above = values >= low if mean_rank(low) >= first else values > low
    return above & (values <= high if mean_rank(high) <= last else values < high)


def effective_sizes(counts: Array, reference: Array) -> Array:
    """Each row's library size times its TMM factor against `reference`. Missing counts are left out of the mean,
    which keeps the size right for a sample that lacks some of the reference's genes."""
    reference = reference.astype(np.float64)
    total = reference.sum()
    sizes = np.nansum(counts, axis=1, dtype=np.float64)
    for i, row in enumerate(counts):
        both = (row > 0) & (reference > 0)
        observed, expected = row[both].astype(np.float64), reference[both]
        if not len(observed):
            continue
        # M and A are logarithms of these, so the ranks are the same and only the kept ratios need a logarithm.
        ratio = observed / expected
        kept = _central(ratio, _TRIM_RATIO) & _central(observed * expected, _TRIM_ABUNDANCE)
        variance = (1 / observed[kept] - 1 / sizes[i]) + (1 / expected[kept] - 1 / total)
        if kept.any() and variance.min() > 0:
            sizes[i] = total * np.exp(np.average(np.log(ratio[kept]), weights=1 / variance))
    return np.maximum(sizes, 1)


def tmm_factors(counts: Array) -> Array:
    """Factors with geometric mean 1, against the sample whose upper quartile is closest to the mean."""
    sizes = np.maximum(np.nansum(counts, axis=1, dtype=np.float64), 1)
    quartiles = np.array([np.quantile(np.nan_to_num(row), 0.75) for row in counts]) / sizes
    if np.median(quartiles) > 0:
        typical = np.argmin(np.abs(quartiles - quartiles.mean()))
    else:
        typical = np.argmax(np.nansum(np.sqrt(counts), axis=1))
    factors = effective_sizes(counts, np.nan_to_num(counts[typical])) / sizes
    return factors / np.exp(np.log(factors).mean())


def log_cpm(counts: Array, sizes: Array) -> Array:
    """log2((count + 0.5) / (size + 1) x 1e6), as in voom (Law et al. 2014)."""
    return np.log2(counts + 0.5) + np.log2(1e6 / (sizes[:, None] + 1)).astype(counts.dtype)
