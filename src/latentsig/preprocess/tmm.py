"""Trimmed mean of M-values (Robinson and Oshlack 2010)."""

import numpy as np

from latentsig.core.arrays import Array

# The shares of genes dropped at each end, by log ratio and by abundance: edgeR's defaults.
_TRIM_RATIO = 0.3
_TRIM_ABUNDANCE = 0.05


def _central(values: Array, trim: float) -> Array:
    """Which values rank inside the trimmed range. Tied values share their mean rank, so they stay or go together."""
    ordered = np.sort(values)
    first = int(len(values) * trim)
    last = len(values) - 1 - first
    low = ordered[first]
    high = ordered[last]

    def mean_rank(value: float) -> float:
        return (ordered.searchsorted(value) + ordered.searchsorted(value, "right") - 1) / 2

    above = values >= low if mean_rank(low) >= first else values > low
    below = values <= high if mean_rank(high) <= last else values < high
    return above & below


def effective_sizes(counts: Array, reference: Array) -> Array:
    """Each row's library size times its TMM factor against `reference`.

    The factor's log2 is the mean of the genes' log ratios M, weighted by their inverse binomial variances, after
    trimming by M and by abundance A. Missing counts are left out of the mean, which keeps the size right for a sample
    that lacks some of the reference's genes.
    """
    reference = reference.astype(np.float64)
    total = reference.sum()
    sizes = np.asarray(np.nansum(counts, axis=1, dtype=np.float64))
    for i, row in enumerate(counts):
        both = (row > 0) & (reference > 0)
        observed = row[both].astype(np.float64)
        expected = reference[both]
        if not len(observed):
            continue
        ours = observed / sizes[i]
        theirs = expected / total
        m = np.log2(ours / theirs)
        a = np.log2(ours) + np.log2(theirs)
        kept = _central(m, _TRIM_RATIO) & _central(a, _TRIM_ABUNDANCE)
        variance = (1 - ours[kept]) / observed[kept] + (1 - theirs[kept]) / expected[kept]
        if kept.any() and variance.min() > 0:
            sizes[i] *= 2 ** np.average(m[kept], weights=1 / variance)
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
    per_million = np.log2(1e6 / (sizes[:, None] + 1))
    return np.log2(counts + 0.5) + per_million.astype(counts.dtype)
