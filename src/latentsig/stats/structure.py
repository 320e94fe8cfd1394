"""Structure among samples: leading components, near-copies, outliers and clusters."""

import numpy as np

from latentsig.core.arrays import Array, blocks, even_rows
from latentsig.stats.basics import correlation

_MOST_DECOMPOSED = 1000
_NEIGHBOURS, _REFERENCE = 10, 4


def principal_axes(x: Array, count: int) -> tuple[Array, Array]:
    """Up to `count` leading axes (features x axes) and their shares of the variance, from at most 1,000 even rows."""
    centred = x[even_rows(len(x), _MOST_DECOMPOSED)]
    centred = centred - centred.mean(axis=0)
    variances, vectors = np.linalg.eigh((centred @ centred.T).astype(np.float64))
    top = np.flatnonzero(variances > 1e-6 * variances[-1])[::-1][:count]
    axes = centred.T @ (vectors[:, top] / np.sqrt(variances[top])).astype(x.dtype)
    return axes * np.where((axes**3).sum(axis=0) < 0, -1, 1).astype(x.dtype), variances[top] / variances.sum()


def near_copies(x: Array) -> Array:
    """Pairs of rows that are far closer to each other than to their other neighbours, as pairs x 2.

    Each is measured against its own fourth neighbour, so it works even where every sample has a copy. The squared
    distance must be under half of that; or under 0.9 of it, across a gap ten times the spread of the next neighbours.
    """
    if len(x) <= _NEIGHBOURS + 1:
        return np.empty((0, 2), np.intp)
    lengths = np.einsum("ij,ij->i", x, x)
    nearest, distances = np.empty((len(x), _NEIGHBOURS), np.intp), np.empty((len(x), _NEIGHBOURS))
    for rows in blocks(len(x), len(x), 1 << 23):
        squared = lengths[rows, None] + lengths - 2 * x[rows] @ x.T
        squared[np.arange(len(squared)), np.arange(rows.start, rows.stop)] = np.inf
        close = np.argpartition(squared, _NEIGHBOURS - 1, axis=1)[:, :_NEIGHBOURS]
        nearest[rows] = np.take_along_axis(close, np.take_along_axis(squared, close, 1).argsort(axis=1), 1)
        distances[rows] = np.take_along_axis(squared, nearest[rows], 1)
    reference = distances[:, _REFERENCE - 1]
    spread = distances[:, -1] - reference
    limit = np.maximum(0.5 * reference, np.minimum(0.9 * reference, reference - 10 * spread))
    first, place = np.nonzero(distances < np.minimum(limit[:, None], limit[nearest]))
    return np.unique(np.sort(np.column_stack([first, nearest[first, place]]), axis=1), axis=0)


def outlier_scores(x: Array) -> Array:
    """How far each row lies from the median profile, in robust SDs of the log distance."""
    distances = np.log(np.abs(x - np.median(x[even_rows(len(x), 500)], axis=0)).mean(axis=1) + 1e-12)
    excess = distances - np.median(distances)
    return excess / max(1.4826 * float(np.median(np.abs(excess))), 0.1)


def ward_tree(x: Array) -> Array:
    from scipy.cluster.hierarchy import linkage

    return linkage(x, "ward")


def leaf_order(x: Array) -> Array:
    from scipy.cluster.hierarchy import leaves_list

    return leaves_list(ward_tree(x)) if len(x) > 1 else np.arange(len(x))


def clusters(x: Array, count: int, most: int = 3000) -> Array:
    """Ward clusters, from 1. Beyond `most` rows, an even sample is clustered and the rest join the nearest centre."""
    from scipy.cluster.hierarchy import fcluster

    rows = even_rows(len(x), most)
    found = fcluster(ward_tree(x[rows]), count, "maxclust")
    if len(rows) == len(x):
        return found
    centres = np.array([x[rows][found == k].mean(axis=0) for k in range(1, found.max() + 1)])
    return np.argmax(x @ centres.T - (centres**2).sum(axis=1) / 2, axis=1) + 1


def adjusted_rand(first: Array, second: Array) -> float:
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(first, second))


def best_match(x: Array, others: Array) -> Array:
    """For each column of `x`, its largest |correlation| with a column of `others`."""
    return np.abs(correlation(x, others)).max(axis=1, initial=0)
