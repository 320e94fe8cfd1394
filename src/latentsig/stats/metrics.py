"""How well predictions match outcomes, and how sure that is. A metric that a sample cannot define is NaN."""

from collections.abc import Callable

import numpy as np
from scipy.special import stdtrit

from latentsig.core.arrays import Array, blocks
from latentsig.stats.basics import ranks

_BOOTSTRAPS = 1000


def auroc(cases: Array, scores: Array) -> float:
    """The chance that a case outscores a control. The direction is fixed, so noise gives 0.5."""
    positives = int(cases.sum())
    pairs = positives * (len(cases) - positives)
    return float((ranks(scores)[cases].sum() - positives * (positives + 1) / 2) / pairs) if pairs else np.nan


def macro_auroc(classes: Array, probabilities: Array) -> float:
    """The mean, over the classes present, of each one's AUROC against the rest."""
    return float(np.mean([auroc(classes == k, probabilities[:, int(k)]) for k in np.unique(classes)]))


def r_squared(observed: Array, predicted: Array) -> float:
    total = np.sum((observed - observed.mean()) ** 2)
    return float(1 - np.sum((observed - predicted) ** 2) / total) if np.ptp(observed) > 0 else np.nan


def concordance(times: Array, events: Array, risks: Array) -> float:
    """Harrell's C. A sample censored at the time of an event outlived it; two events at one time are not compared."""
    failed, agreeing, pairs = np.flatnonzero(events), 0.0, 0
    for block in blocks(len(failed), len(times)):
        time, risk = times[failed[block], None], risks[failed[block], None]
        later = (times > time) | ((times == time) & ~events)
        pairs += int(np.count_nonzero(later))
        agreeing += (np.count_nonzero(later & (risks < risk)) + np.count_nonzero(later & (risks <= risk))) / 2
    return agreeing / pairs if pairs else np.nan


def roc_curve(cases: Array, scores: Array) -> tuple[Array, Array]:
    """False and true positive rates at each distinct threshold, from (0, 0)."""
    order = np.argsort(-scores, kind="stable")
    ends = np.append(np.diff(scores[order]) != 0, True)
    true, false = (np.append(0, np.cumsum(flags[order])[ends]) for flags in (cases, ~cases))
    return false / false[-1], true / true[-1]


def cross_validated_interval(by_fold: Array, folds: int) -> tuple[float, float]:
    """A 95% interval for the mean over repeated folds, by the corrected t of Nadeau and Bengio (2003).

    Folds share training samples, and repeats share all of them: the variance is s^2 (1/J + 1/(folds - 1)), not s^2/J.
    """
    half = stdtrit(len(by_fold) - 1, 0.975) * by_fold.std(ddof=1) * np.sqrt(1 / len(by_fold) + 1 / (folds - 1))
    return float(by_fold.mean() - half), float(by_fold.mean() + half)


def auroc_interval(value: float, cases: float, controls: float) -> tuple[float, float]:
    """A 95% score interval for the AUROC of a fixed score (Newcombe 2006, method 5): all true values from which `value`
    lies within 1.96 of their own standard errors, by Hanley and McNeil's formula."""
    true = np.linspace(0, 1, 2001)
    shared = ((cases + controls) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
    variance = true * (1 - true) * (1 + shared) / max(cases * controls, 1)
    inside = true[np.abs(true - value) <= 1.96 * np.sqrt(variance) + 0.0005]
    return (float(inside[0]), float(inside[-1])) if len(inside) else (value, value)


def correlation_interval(value: float, samples: float) -> tuple[float, float]:
    """A 95% interval by Fisher's z. So few samples cannot show a correlation beyond 1 - 1/samples."""
    if samples <= 3:
        return -1.0, 1.0
    z = np.arctanh(np.clip(value, 1 / samples - 1, 1 - 1 / samples))
    half = 1.96 / np.sqrt(samples - 3)
    return float(np.tanh(z - half)), float(np.tanh(z + half))


def bootstrap_interval(
    metric: Callable[[Array], float], groups: Array, random: np.random.Generator
) -> tuple[float, float]:
    """A 95% percentile interval of `metric(rows)`, resampling whole groups."""
    groups = np.unique(groups, return_inverse=True)[1]
    count, rows = groups.max() + 1, np.arange(len(groups))
    draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(_BOOTSTRAPS))
    low, high = np.nanquantile([metric(np.repeat(rows, times[groups])) for times in draws], [0.025, 0.975])
    return float(low), float(high)
