"""Censored times."""

import warnings

import numpy as np

from latentsig.core.arrays import Array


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


def cox(times: Array, events: Array, x: Array) -> tuple[Array, Array]:
    """Coefficients b and standard errors of h(t) = h0(t) exp(x'b) (Cox 1972). NaN where the fit has no optimum.

    Ties follow Efron's rule, as in R.
    """
    from statsmodels.duration.hazard_regression import PHReg

    with warnings.catch_warnings(action="ignore"):
        try:
            fit = PHReg(times, x, events.astype(float), ties="efron").fit()
        except np.linalg.LinAlgError:
            return np.full(x.shape[1], np.nan), np.full(x.shape[1], np.nan)
        return np.asarray(fit.params), np.asarray(fit.bse)


def kaplan_meier(times: Array, events: Array) -> tuple[Array, Array]:
    """The steps of the survival curve, from time 0 to the last follow-up.

    S(t) is the product of 1 - events / at risk, over the event times up to t (Kaplan and Meier 1958).
    """
    from statsmodels.duration.survfunc import SurvfuncRight

    with warnings.catch_warnings(action="ignore"):
        curve = SurvfuncRight(times, events.astype(int))
    surviving = np.append(1, curve.surv_prob)
    steps = np.concatenate([[0], curve.surv_times, [times.max()]])
    return steps, np.append(surviving, surviving[-1])
