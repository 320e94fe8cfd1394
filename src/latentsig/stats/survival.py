"""Censored times."""

from dataclasses import dataclass

import numpy as np
import scipy

from latentsig.core.arrays import Array
from latentsig.stats.meta import Z_95


def deviance_residuals(times: Array, events: Array) -> Array:
    """How much earlier than expected each sample failed: sign(d - H) sqrt(2 (H - d - d log H)) (Therneau et al. 1990).

    d is the event and H the Nelson-Aalen hazard up to the sample's time. Unlike d - H this is nearly symmetric, so a
    few long survivors do not dominate a squared error.
    """
    _, which, leaving = np.unique(times, return_inverse=True, return_counts=True)
    at_risk = len(times) - np.cumsum(leaving) + leaving
    hazard = np.cumsum(np.bincount(which, events) / at_risk)[which]
    half_deviance = hazard - events - np.log(np.where(events, hazard, 1))
    return np.sign(events - hazard) * np.sqrt(2 * np.maximum(half_deviance, 0))


@dataclass(frozen=True)
class SurvivalCurve:
    """The share `surviving` from each of the `times` on, starting at 0, and the variance of its logarithm."""

    times: Array
    surviving: Array
    log_variance: Array

    def step_at(self, times: Array | float) -> Array:
        return np.asarray(self.times[1:].searchsorted(times, "right"))

    def at(self, times: Array | float) -> Array:
        return self.surviving[self.step_at(times)]

    def before(self, times: Array) -> Array:
        return self.surviving[self.times[1:].searchsorted(times)]

    @property
    def band(self) -> tuple[Array, Array]:
        """The 95% interval, on the log scale, as R has it."""
        factor = np.exp(Z_95 * np.sqrt(self.log_variance))
        return self.surviving / factor, np.minimum(self.surviving * factor, 1)


def _risk_sets(times: Array, events: Array, at: Array) -> tuple[Array, Array]:
    """How many patients are still followed `at` each time, and how many fail then."""
    failures = np.sort(times[events])
    return still_followed(times, at), failures.searchsorted(at, "right") - failures.searchsorted(at)


def still_followed(times: Array, at: Array) -> Array:
    return len(times) - np.sort(times).searchsorted(at)


def kaplan_meier(times: Array, events: Array) -> SurvivalCurve:
    """S(t) is the product of 1 - events / at risk, over the event times up to t (Kaplan and Meier 1958), with
    Greenwood's variance. The last step is the last follow-up."""
    steps = np.unique(np.append(times[events], times.max()))
    at_risk, failing = _risk_sets(times, events, steps)
    variances = np.cumsum(failing / at_risk / np.where(at_risk > failing, at_risk - failing, np.nan))
    return SurvivalCurve(np.append(0, steps), np.append(1, np.cumprod(1 - failing / at_risk)), np.append(0, variances))


def log_rank(times: Array, events: Array, groups: Array) -> float:
    """The p for equal hazards in all groups (Mantel 1966). NaN with one group."""
    steps = np.unique(times[events])
    members = [groups == group for group in np.unique(groups)]
    at_risk, failing = np.stack([_risk_sets(times[rows], events[rows], steps) for rows in members], axis=1)
    everyone = at_risk.sum(axis=0)
    failures = failing.sum(axis=0)
    shares = at_risk / everyone
    excess = (failing - shares * failures).sum(axis=1)
    weighted = shares * failures * (everyone - failures) / np.maximum(everyone - 1, 1)
    covariance = (np.diag(weighted.sum(axis=1)) - weighted @ shares.T)[1:, 1:]
    df = np.linalg.matrix_rank(covariance) if covariance.size else 0
    return float(scipy.special.chdtrc(df, excess[1:] @ np.linalg.pinv(covariance) @ excess[1:])) if df else np.nan


def time_dependent_auc(times: Array, events: Array, risks: Array, horizon: float) -> float:
    """The chance that a patient who fails by the `horizon` has a higher risk than one who lasts beyond it. NaN
    without both.

    Each failure is weighted by 1 / the chance of still being followed then (Uno et al. 2007). A patient who fails at
    the time that another is censored counts as failing first.
    """
    cases = events & (times <= horizon)
    controls = np.sort(risks[times > horizon])
    if not cases.any() or not len(controls):
        return np.nan
    # Being at risk is surviving and being followed, so the chance of the second follows from that of the first.
    weights = kaplan_meier(times, events).before(times[cases]) / still_followed(times, times[cases])
    below = (controls.searchsorted(risks[cases]) + controls.searchsorted(risks[cases], "right")) / 2
    return float(weights @ below / weights.sum() / len(controls))
