"""Structure among samples: leading components, outliers and clusters."""

import numpy as np

from latentsig.core.arrays import Array, sample_rows
from latentsig.stats.basics import correlation

_MOST_DECOMPOSED = 1000
_EDGE_MARGIN = 1.05
_MOST_ROTATIONS = 30
_LEAST_GAIN = 1e-5
_MOST_IN_MEDIAN = 500
_MOST_CLUSTERED = 3000
# The SD of a normal distribution, in median absolute deviations.
_SD_PER_MAD = 1.4826
# Where log distances barely differ, a small difference makes no outlier.
_SMALLEST_LOG_SD = 0.1


def principal_axes(x: Array, count: int) -> tuple[Array, Array]:
    """Up to `count` leading axes (features x axes) and their shares of the variance, from at most 1,000 rows."""
    centred = x[sample_rows(len(x), _MOST_DECOMPOSED)]
    centred = centred - centred.mean(axis=0)
    variances, vectors = np.linalg.eigh((centred @ centred.T).astype(np.float64))
    top = np.flatnonzero(variances > 1e-6 * variances[-1])[::-1][:count]
    axes = centred.T @ (vectors[:, top] / np.sqrt(variances[top])).astype(x.dtype)
    # An axis has no sign of its own, so its largest loadings are made positive.
    signs = np.where((axes**3).sum(axis=0) < 0, -1, 1).astype(x.dtype)
    return axes * signs, variances[top] / variances.sum()


def components_above_noise(shares: Array, samples: int, features: int) -> int:
    """How many of a matrix's components, given all their `shares` of the variance, independent noise cannot explain.

    Noise alone reaches (1 + sqrt(b))^2 times its mean eigenvalue, where b is the matrix's aspect ratio (Marchenko and
    Pastur 1967). The median eigenvalue, which is about 1 - b/3 of that mean, gives its size.
    """
    ratio = min(samples - 1, features) / max(samples - 1, features)
    edge = np.median(shares) / (1 - ratio / 3) * (1 + np.sqrt(ratio)) ** 2
    return int((shares > _EDGE_MARGIN * edge).sum())


def varimax(loadings: Array, most_steps: int = _MOST_ROTATIONS) -> Array:
    """The rotation of features x axes in which each axis' squared loadings vary most (Kaiser 1958)."""
    products = loadings.T @ loadings
    rotation = np.eye(len(products), dtype=loadings.dtype)
    reached = 0.0
    for _ in range(most_steps):
        rotated = loadings @ rotation
        cubes = rotated * rotated
        cubes *= rotated
        turned = products @ rotation
        mean_squares = (rotation * turned).sum(axis=0) / len(loadings)
        left, singular, right = np.linalg.svd(loadings.T @ cubes - turned * mean_squares)
        rotation = left @ right
        if singular.sum() <= reached * (1 + _LEAST_GAIN):
            break
        reached = singular.sum()
    return loadings @ rotation


def robust_sd(values: Array) -> float:
    """From the median absolute deviation."""
    return _SD_PER_MAD * float(np.median(np.abs(values - np.median(values))))


def outlier_scores(x: Array) -> Array:
    """How far each row lies from the median profile, in robust SDs of the log distance."""
    profile = np.median(x[sample_rows(len(x), _MOST_IN_MEDIAN)], axis=0)
    distances = np.log(np.abs(x - profile).mean(axis=1) + 1e-12)
    excess = distances - np.median(distances)
    return excess / max(robust_sd(distances), _SMALLEST_LOG_SD)


def ward_tree(x: Array) -> Array:
    from scipy.cluster.hierarchy import linkage

    return linkage(x, "ward")


def leaf_order(x: Array) -> Array:
    from scipy.cluster.hierarchy import leaves_list

    return leaves_list(ward_tree(x)) if len(x) > 1 else np.arange(len(x))


def clusters(x: Array, count: int, most: int = _MOST_CLUSTERED) -> Array:
    """Ward clusters, from 1. Beyond `most` rows, a sample is clustered and the rest join the nearest centre."""
    from scipy.cluster.hierarchy import fcluster

    rows = sample_rows(len(x), most)
    found = fcluster(ward_tree(x[rows]), count, "maxclust")
    if len(rows) == len(x):
        return found
    centres = np.array([x[rows][found == k].mean(axis=0) for k in range(1, found.max() + 1)])
    closeness = x @ centres.T - (centres**2).sum(axis=1) / 2
    return np.argmax(closeness, axis=1) + 1


def adjusted_rand(first: Array, second: Array) -> float:
    """(Rand index - its expectation) / (its maximum - its expectation), for two partitions (Hubert and Arabie 1985)."""
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(first, second))


def best_match(x: Array, others: Array) -> Array:
    """For each column of `x`, its largest |correlation| with a column of `others`."""
    return np.abs(correlation(x, others)).max(axis=1, initial=0)
