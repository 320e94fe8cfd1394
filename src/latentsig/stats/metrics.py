"""How well predictions match outcomes, and how sure that is. A metric that a sample cannot define is NaN."""

from collections.abc import Callable

import numpy as np
import scipy

from latentsig.core.arrays import Array, blocks
from latentsig.stats.basics import ranks

_BOOTSTRAPS = 1000
# The normal quantile of a 95% interval.
_Z = 1.96
# The spacing of the true AUROCs that a score interval tries.
_AUROC_STEP = 0.0005


def auroc(cases: Array, scores: Array) -> float:
    """The chance that a case outscores a control. The direction is fixed, so noise gives 0.5.

    It is U / (n1 n0), where U = the cases' rank sum - n1 (n1 + 1) / 2 (Hanley and McNeil 1982).
    """
    positives = int(cases.sum())
    pairs = positives * (len(cases) - positives)
    if not pairs:
        return np.nan
    wins = ranks(scores)[cases].sum() - positives * (positives + 1) / 2
    return float(wins / pairs)


def macro_auroc(classes: Array, probabilities: Array) -> float:
    """The mean, over the classes present, of each one's AUROC against the rest."""
    return float(np.mean([auroc(classes == k, probabilities[:, int(k)]) for k in np.unique(classes)]))


def r_squared(observed: Array, predicted: Array) -> float:
    """1 - the residual sum of squares / the total one. It is negative where the mean predicts better."""
    total = np.sum((observed - observed.mean()) ** 2)
    residual = np.sum((observed - predicted) ** 2)
    return float(1 - residual / total) if np.ptp(observed) > 0 else np.nan


def concordance(times: Array, events: Array, risks: Array) -> float:
    """The share of comparable pairs where the higher risk fails first, with ties as half (Harrell et al. 1982).

    A sample censored at the time of an event outlived it; two events at one time are not compared.
    """
    failed = np.flatnonzero(events)
    agreeing = 0.0
    pairs = 0
    for block in blocks(len(failed), len(times)):
        time = times[failed[block], None]
        risk = risks[failed[block], None]
        later = (times > time) | ((times == time) & ~events)
        pairs += int(np.count_nonzero(later))
        lower = np.count_nonzero(later & (risks < risk))
        lower_or_tied = np.count_nonzero(later & (risks <= risk))
        agreeing += (lower + lower_or_tied) / 2
    return agreeing / pairs if pairs else np.nan


def roc_curve(cases: Array, scores: Array) -> tuple[Array, Array]:
    """False and true positive rates at each distinct threshold, from (0, 0)."""
    order = np.argsort(-scores, kind="stable")
    ends = np.append(np.diff(scores[order]) != 0, True)
    true = np.append(0, np.cumsum(cases[order])[ends])
    false = np.append(0, np.cumsum(~cases[order])[ends])
    return false / false[-1], true / true[-1]


def cross_validated_interval(by_fold: Array, folds: int) -> tuple[float, float]:
    """A 95% interval for the mean over repeated folds, by the corrected t of Nadeau and Bengio (2003).

    Folds share training samples, and repeats share all of them: the variance is s^2 (1/J + 1/(folds - 1)), not s^2/J.
    """
    t = scipy.special.stdtrit(len(by_fold) - 1, 0.975)
    half = t * by_fold.std(ddof=1) * np.sqrt(1 / len(by_fold) + 1 / (folds - 1))
    return float(by_fold.mean() - half), float(by_fold.mean() + half)


def auroc_interval(value: float, cases: float, controls: float) -> tuple[float, float]:
    """A 95% score interval for the AUROC of a fixed score (Newcombe 2006, method 5): all true values from which `value`
    lies within 1.96 of their own standard errors, by Hanley and McNeil's formula."""
    true = np.linspace(0, 1, round(1 / _AUROC_STEP) + 1)
    shared = ((cases + controls) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
    variance = true * (1 - true) * (1 + shared) / max(cases * controls, 1)
    inside = true[np.abs(true - value) <= _Z * np.sqrt(variance) + _AUROC_STEP]
    if not len(inside):
        return value, value
    return float(inside[0]), float(inside[-1])


def correlation_interval(value: float, samples: float) -> tuple[float, float]:
    """A 95% interval by Fisher's z: tanh(atanh(r) +- 1.96 / sqrt(n - 3)).

    So few samples cannot show a correlation beyond 1 - 1/n.
    """
    if samples <= 3:
        return -1.0, 1.0
    z = np.arctanh(np.clip(value, 1 / samples - 1, 1 - 1 / samples))
    half = _Z / np.sqrt(samples - 3)
    return float(np.tanh(z - half)), float(np.tanh(z + half))


def bootstrap_interval(
    metric: Callable[[Array], float], groups: Array, random: np.random.Generator
) -> tuple[float, float]:
    """A 95% percentile interval of `metric(rows)`, resampling whole groups."""
    groups = np.unique(groups, return_inverse=True)[1]
    count = groups.max() + 1
    rows = np.arange(len(groups))
    values = []
    for _ in range(_BOOTSTRAPS):
        times_drawn = np.bincount(random.integers(count, size=count), minlength=count)
        values.append(metric(np.repeat(rows, times_drawn[groups])))
    low, high = np.nanquantile(values, [0.025, 0.975])
    return float(low), float(high)
