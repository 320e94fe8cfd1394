"""What a two-class score is worth to someone who has to act on it."""

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.odds import expit, logit
from latentsig.stats.meta import Z_95


def precision_recall(cases: Array, scores: Array) -> tuple[Array, Array]:
    """Recall and precision when each distinct score, from the highest, is the lowest to be called."""
    _, which, called = np.unique(-scores, return_inverse=True, return_counts=True)
    found = np.cumsum(np.bincount(which, cases))
    return found / cases.sum(), found / np.cumsum(called)


def average_precision(recall: Array, precision: Array) -> float:
    return float(np.diff(recall, prepend=0) @ precision)


def net_benefit(cases: Array, probabilities: Array, thresholds: Array) -> Array:
    """True calls less false ones, for each patient, where a false one costs the threshold's odds (Vickers and Elkin
    2006)."""
    called = probabilities >= thresholds[:, None]
    return ((called & cases).mean(axis=1) - (called & ~cases).mean(axis=1) * thresholds / (1 - thresholds)).astype(
        float
    )


def predictive_value(true_rate: float, false_rate: float, sizes: tuple[float, float], prior: float) -> Array:
    """The chance that a call is right, with its 95% interval (Mercaldo et al. 2007). NaN if the call is never made.

    The call is made in `true_rate` of its own class, whose share is `prior`, and in `false_rate` of the other. `sizes`
    are the patients behind those rates. Where a rate is 0 or 1, the interval adds half a patient to every cell.
    """
    rates = np.array([true_rate, false_rate])
    if not rates.any():
        return np.full(3, np.nan)
    value = prior * true_rate / (prior * true_rate + (1 - prior) * false_rate)
    patients = np.array(sizes, float)
    if (rates * (1 - rates)).min() == 0:
        rates = (rates * patients + 0.5) / (patients + 1)
        patients += 1
    log_odds = logit(prior) + np.log(rates[0] / rates[1])
    margin = Z_95 * np.sqrt(((1 - rates) / rates / patients).sum())
    return np.array([value, min(value, expit(log_odds - margin)), max(value, expit(log_odds + margin))])
