"""A formula's arithmetic: sums of weight x log2(expression), each sample on its own."""

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.cohort import is_logged
from latentsig.core.fitted import Linear
from latentsig.core.odds import logit

# On its training samples a formula parts the classes too well, so their spread is taken as at least this share of
# their gap.
_LEAST_SPREAD = 1 / 3
_TINY = 1e-12


def formula_logs(values: Array, scale: str) -> Array:
    """The raw values of a formula's genes on the log2 scale.

    A zero counts as half the sample's smallest positive value among them, which no unit or depth changes.
    """
    values = values.astype(np.float64)
    if is_logged(scale):
        return values
    smallest = np.fmin.reduce(np.where(values > 0, values, np.nan), axis=1, keepdims=True)
    return np.log2(np.where(values <= 0, smallest / 2, values))


def weighted_sums(logs: Array, weights: Array, means: Array) -> Array:
    """Samples x outputs. Where genes are missing, the others of their sign share their weight, and count by their
    distance from `means`. NaN where a sample has no gene of one sign."""
    measured = ~np.isnan(logs)
    if measured.all():
        return logs @ weights
    distances = np.where(measured, logs - means, 0)
    sums = np.tile(means @ weights, (len(logs), 1))
    for side in (np.maximum(weights, 0), np.minimum(weights, 0)):
        whole = side.sum(axis=0)
        present = measured @ side
        stretch = np.divide(whole, present, out=np.full(present.shape, np.nan), where=present != 0)
        sums += np.where(whole == 0, 0, stretch * (distances @ side))
    return sums


def weight_covered(logs: Array, weights: Array) -> Array:
    """Each sample's share of the absolute weights that falls on genes which it has."""
    sizes = np.abs(weights).sum(axis=1)
    return np.minimum(~np.isnan(logs) @ sizes / sizes.sum(), 1).round(6)


def unexplained_scatter(logs: Array, pattern: Array, means: Array) -> Array:
    """Each sample's RMS distance from `means`, less what the formula cancels or measures: the sample's level, its
    platform's dynamic range, and the `pattern` in which the genes move with the sums."""
    distances = np.ma.masked_invalid(logs - means)
    distances = (distances - distances.mean(axis=1, keepdims=True)).filled(0)
    patterns = np.column_stack([np.ones(len(means)), means, pattern])
    residuals = distances - distances @ patterns @ np.linalg.pinv(patterns)
    freedom = (~np.isnan(logs)).sum(axis=1) - patterns.shape[1]
    return np.sqrt((residuals**2).sum(axis=1) / np.maximum(freedom, 1))


def fit_class_link(sums: Array, members: Array, to_midpoint: float) -> Linear:
    """Log-odds as in a linear discriminant, for each column of `members` against the rest.

    They equal the class's training share at the cut. The training samples' class means lie further apart than new
    ones' will, so the cut goes only `to_midpoint` of the way from the mean to their midpoint.
    """
    share = np.clip(members.mean(axis=0), 1e-6, 1 - 1e-6)
    mean = sums.mean(axis=0)
    gap = np.abs(((sums - mean) * members).mean(axis=0)) / (share * (1 - share))
    within = np.maximum(sums.var(axis=0) - share * (1 - share) * gap**2, 0)
    slope = np.maximum(gap, _TINY) / (within + (_LEAST_SPREAD * gap) ** 2 + _TINY)
    cut = mean + to_midpoint * (0.5 - share) * gap
    return Linear(np.diag(slope), logit(share) - slope * cut, logistic=True)


def fit_number_link(sums: Array, targets: Array, shrinkage: float) -> Linear:
    """The least-squares line, with its slope kept positive and multiplied by `shrinkage`."""
    mean = sums.mean(axis=0)
    covariance = np.abs(((sums - mean) * targets).mean(axis=0))
    slope = shrinkage * np.maximum(covariance, _TINY) / (sums.var(axis=0) + _TINY)
    return Linear(np.diag(slope), targets.mean(axis=0) - slope * mean, logistic=False)


def sums_at(link: Linear, scores: Array) -> Array:
    """The sums at which a link with one output gives these scores."""
    linear = logit(scores) if link.logistic else scores
    return np.asarray((linear - link.intercept[0]) / link.weights[0, 0])
