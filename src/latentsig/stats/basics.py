"""Ranks, correlations and false discovery rates. Importing `scipy.stats` for these would double a small run's time."""

import numpy as np
import scipy

from latentsig.core.arrays import Array, blocks, column_deviations


def _column_ranks(x: Array) -> Array:
    by_column = np.ascontiguousarray(x.T)
    order = by_column.argsort(axis=1)
    ordered = np.take_along_axis(by_column, order, 1)
    places = np.arange(1, len(x) + 1, dtype=np.float32)
    rises = ordered[:, 1:] > ordered[:, :-1]
    edge = np.ones((len(ordered), 1), bool)
    first = np.maximum.accumulate(np.where(np.hstack([edge, rises]), places, 0), axis=1)
    last = np.minimum.accumulate(np.where(np.hstack([rises, edge]), places, np.inf)[:, ::-1], axis=1)[:, ::-1]
    ranked = np.empty(by_column.shape)
    np.put_along_axis(ranked, order, (first + last) / 2, 1)
    return ranked.T


def ranks(values: Array) -> Array:
    """Ranks from 1, with ties sharing their mean; down each column of a matrix."""
    if values.ndim == 2:
        return _column_ranks(values)
    ordered = np.sort(values)
    below = ordered.searchsorted(values)
    up_to = ordered.searchsorted(values, "right")
    return (below + up_to + 1) / 2


def normal_scores(x: Array) -> Array:
    """Each column with its own SD and a normal shape, so that no stray value or pile of zeros makes an effect."""
    n = len(x)
    # Ranks come in halves.
    scores = scipy.special.ndtri(np.arange(2 * n + 1) / (2 * n + 2)).astype(np.float32)
    out = np.empty(x.shape, np.float32)
    for part in blocks(x.shape[1], n):
        shaped = scores[(2 * ranks(x[:, part])).astype(np.intp)]
        shaped -= shaped.mean(axis=0)
        out[:, part] = shaped * (column_deviations(x[:, part]) / np.maximum(shaped.std(axis=0), 1e-12))
    return out


def unit_columns(x: Array) -> Array:
    """Columns centred and of length 1, so that their products are correlations. A constant column becomes zeros."""
    centred = x - x.mean(axis=0)
    length = np.sqrt(np.einsum("i...,i...->...", centred, centred))
    varies = np.ptp(x, axis=0) > 0
    divisor = np.where(varies, np.maximum(length, 1e-30), np.inf)
    return centred / divisor.astype(centred.dtype)


def correlation(x: Array, y: Array) -> Array:
    """Pearson's r of each column of `x` with each of `y`; 0 for a constant column."""
    return np.clip(unit_columns(x).T @ unit_columns(y), -1, 1)


def spearman(x: Array, y: Array) -> Array:
    """Spearman's rho: Pearson's r of the ranks."""
    return correlation(ranks(x), ranks(y))


def basis_of(x: Array) -> Array:
    """Orthonormal columns that span the centred columns of `x`."""
    left, singular, _ = np.linalg.svd(unit_columns(x.astype(np.float64)), full_matrices=False)
    return left[:, singular > 1e-6]


def mean_by(keys: Array, x: Array) -> tuple[Array, Array]:
    """Rows of `x` with equal `keys` (rows x parts) averaged, ignoring NaN: each key's first row, and the means."""
    _, first, which = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    if len(first) == len(x):
        return np.arange(len(x)), x
    from scipy.sparse import csr_array

    summing = csr_array((np.ones(len(x), x.dtype), (which.ravel(), np.arange(len(x)))))
    sums = summing @ np.nan_to_num(x)
    counts = summing @ (~np.isnan(x)).astype(x.dtype)
    with np.errstate(invalid="ignore"):
        return first, sums / counts


def centred_within(x: Array, codes: Array | None) -> Array:
    """`x` with the rows of each code moved to the overall mean; as it is without codes."""
    if codes is None:
        return x
    _, which, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), x.shape[1]))
    np.add.at(sums, which, x)
    return x - (sums / sizes[:, None])[which] + x.mean(axis=0)


def false_discovery_rate(p: Array) -> Array:
    """The q-values of Benjamini and Hochberg (1995): for the i-th smallest of m, the least m p_j / j over j >= i."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    descending_ranks = np.arange(len(p), 0, -1)
    q[order] = np.minimum.accumulate(p[order] * len(p) / descending_ranks)
    return np.minimum(q, 1)


def exceedance(observed: float, null: Array) -> float:
    """(b + 1) / (B + 1), where b of the B null values do as well (Phipson and Smyth 2010)."""
    return float((np.sum(null >= observed - 1e-12) + 1) / (len(null) + 1))
