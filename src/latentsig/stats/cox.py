"""Cox's (1972) model, h(t) = h0(t) exp(x'b). Ties follow Efron's rule, as in R."""

from dataclasses import dataclass

import numpy as np
import scipy

from latentsig.core.arrays import Array
from latentsig.stats.likelihood import Fit, maximise, spreads_of
from latentsig.stats.survival import kaplan_meier

_LARGEST_LOG_RISK = 300


@dataclass(frozen=True)
class _EventTerms:
    """For each event in order of time: the summed `risk` of those still followed, how far the patient's terms lie from
    their risk-weighted mean (Schoenfeld's residual), and the covariance of those terms."""

    times: Array
    log_likelihood: float
    risk: Array
    residuals: Array
    covariances: Array


def _event_terms(times: Array, events: Array, x: Array, beta: Array) -> _EventTerms:
    order = np.argsort(times, kind="stable")
    times = times[order]
    x = x[order] - x.mean(axis=0)
    failed = np.flatnonzero(events[order])
    starts = times.searchsorted(times[failed])
    _, first_tied, which, ties = np.unique(starts, return_index=True, return_inverse=True, return_counts=True)
    # The j-th of d tied events sees a risk set without j/d of each of them.
    gone = (np.arange(len(failed)) - first_tied[which]) / ties[which]
    log_risks = np.clip(x @ beta, -_LARGEST_LOG_RISK, _LARGEST_LOG_RISK)

    def at_risk(terms: Array) -> Array:
        weighted = terms * np.exp(log_risks)[:, None]
        tied = np.add.reduceat(weighted[failed], first_tied)[which]
        return weighted[::-1].cumsum(axis=0)[::-1][starts] - gone[:, None] * tied

    width = x.shape[1]
    risk = at_risk(np.ones((len(x), 1)))
    means = at_risk(x) / risk
    products = at_risk((x[:, :, None] * x[:, None]).reshape(len(x), -1)) / risk
    covariances = products.reshape(len(failed), width, width) - means[:, :, None] * means[:, None]
    log_likelihood = float(log_risks[failed].sum() - np.log(risk).sum())
    return _EventTerms(times[failed], log_likelihood, risk[:, 0], x[failed] - means, covariances)


def cox(times: Array, events: Array, x: Array) -> Fit:
    """There must be an event."""

    def likelihood(beta: Array) -> tuple[float, Array, Array]:
        terms = _event_terms(times, events, x, beta)
        return terms.log_likelihood, terms.residuals.sum(axis=0), terms.covariances.sum(axis=0)

    return maximise(likelihood, spreads_of(x))


def baseline_hazard(times: Array, events: Array, x: Array, beta: Array, at: Array) -> Array:
    """The cumulative hazard `at` these times, of a patient with the mean terms."""
    terms = _event_terms(times, events, x, beta)
    return np.append(0, np.cumsum(1 / terms.risk))[terms.times.searchsorted(at, "right")]


def proportional_hazards(times: Array, events: Array, x: Array, beta: Array) -> tuple[Array, float]:
    """The p of each term, and of all together, for a hazard ratio that drifts with time (Grambsch and Therneau 1994).

    It is the score test for adding term x g(t), where g is the Kaplan-Meier share of patients who have failed by t.
    """
    terms = _event_terms(times, events, x / spreads_of(x), beta * spreads_of(x))
    drift = 1 - kaplan_meier(times, events).before(terms.times)
    drift -= drift.mean()
    gradient = drift @ terms.residuals
    fixed, mixed, drifting = (np.tensordot(drift**power, terms.covariances, 1) for power in range(3))
    information = drifting - mixed @ np.linalg.pinv(fixed, hermitian=True) @ mixed
    each = gradient**2 / np.maximum(information.diagonal(), 1e-12)
    together = gradient @ np.linalg.pinv(information, hermitian=True) @ gradient
    return scipy.special.chdtrc(1, each), float(scipy.special.chdtrc(len(beta), max(together, 0)))
