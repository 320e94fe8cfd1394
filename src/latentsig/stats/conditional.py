"""Whether a score follows an outcome once other columns are held fixed."""

from dataclasses import dataclass

import numpy as np
import scipy

from latentsig.core.arrays import Array
from latentsig.stats.basics import basis_of

_SAMPLES_A_KNOT = 15
_MOST_KNOTS = 8
# No sample's variance is taken to be under this share of the mean one.
_VARIANCE_FLOOR = 0.1


def rising_fit(values: Array, weights: Array) -> Array:
    """Weighted isotonic regression, by pooling adjacent violators (Ayer et al. 1955). Importing SciPy's would add a
    sixth to a small run's time."""
    pools: list[tuple[float, float, int]] = []
    for mean, weight in zip(values.tolist(), weights.tolist(), strict=True):
        size = 1
        while pools and pools[-1][0] > mean:
            last_mean, last_weight, last_size = pools.pop()
            mean = (last_mean * last_weight + mean * weight) / (last_weight + weight)
            weight += last_weight
            size += last_size
        pools.append((mean, weight, size))
    means, _, sizes = zip(*pools, strict=True)
    return np.repeat(means, sizes)


def smooth_terms(values: Array, targets: Array) -> Array:
    """Columns that span piecewise linear functions of `values`, and the targets' best monotone fit to them, which a
    sharp threshold needs. Missing values get a column of their own."""
    known = ~np.isnan(values)
    distinct, which, times = np.unique(values[known], return_inverse=True, return_counts=True)
    pieces = np.clip(known.sum() // _SAMPLES_A_KNOT, 2, _MOST_KNOTS)
    knots = np.quantile(values[known], np.linspace(0, 1, pieces + 1))
    terms = [np.maximum(distinct - knot, 0) for knot in knots[:-1]]
    for target in targets[known].T:
        means = np.bincount(which, target) / times
        trend = np.average((means - target.mean()) * np.arange(len(means)), weights=times)
        sign = 1 if trend > 0 else -1
        terms.append(sign * rising_fit(sign * means, times))
    columns = np.zeros((len(values), len(terms) + 1))
    columns[known, :-1] = np.column_stack(terms)[which]
    columns[:, -1] = ~known
    return columns


def dependence(first: Array, second: Array) -> tuple[float, float]:
    """The share of the second set of columns' variance that the first explains, and its p.

    With V the sum of squared canonical correlations (Pillai's trace), (n - 1) V is chi-square on the product of the two
    ranks. For two sets of class indicators this is Pearson's chi-square test.
    """
    ours = basis_of(first)
    theirs = basis_of(second)
    if not ours.size or not theirs.size:
        return 0.0, 1.0
    shared = float(((ours.T @ theirs) ** 2).sum())
    df = ours.shape[1] * theirs.shape[1]
    p = scipy.special.chdtrc(df, (len(first) - 1) * shared)
    return shared / theirs.shape[1], float(p)


def without(basis: Array, x: Array) -> Array:
    """The residuals of `x` on a constant and an orthonormal, centred `basis`."""
    centred = x - x.mean(axis=0)
    return centred - basis @ (basis.T @ centred)


@dataclass(frozen=True)
class Conditional:
    """`z` tests what remains of the covariance of scores and targets. `explained` is the share that does not."""

    z: float
    explained: float


def conditional_covariance(scores: Array, targets: Array, basis: Array) -> Conditional:
    """The covariance of the residuals of both on `basis`, as in the generalised covariance measure (Shah and Peters
    2020). Its variance takes the targets' own at each sample's place, since a batch with one class only tells nothing.
    """
    df = len(scores) - 1 - basis.shape[1]
    total = float(np.sum((scores - scores.mean(axis=0)) * (targets - targets.mean(axis=0))))
    target_residuals = without(basis, targets)
    squares = target_residuals**2
    if df < 1 or np.sum(squares) < 1e-9 * targets.var(axis=0).sum():
        return Conditional(0.0, 1.0)
    score_residuals = without(basis, scores)
    remaining = float(np.sum(target_residuals * score_residuals))
    fitted_squares = squares - without(basis, squares)
    variances = np.maximum(fitted_squares, _VARIANCE_FLOOR * np.mean(squares, axis=0))
    lost_to_fitting = (len(scores) - 1) / df
    variance = float(np.sum(variances * score_residuals**2)) * lost_to_fitting
    error = np.sqrt(max(variance, 1e-60))
    explained = 1 - remaining * lost_to_fitting / total if total > 0 else 0.0
    return Conditional(remaining / error, float(np.clip(explained, 0, 1)))
