"""Censored times."""

import warnings

import numpy as np

from latentsig.core.arrays import Array


def deviance_residuals(times: Array, events: Array) -> Array:
    """How much earlier than expected each sample failed: the event minus the Nelson-Aalen hazard up to its time, made
    symmetric (Therneau et al. 1990), so that a few long survivors do not dominate a squared error."""
    _, which, leaving = np.unique(times, return_inverse=True, return_counts=True)
    hazard = np.cumsum(np.bincount(which, events) / (len(times) - np.cumsum(leaving) + leaving))[which]
    return np.sign(events - hazard) * np.sqrt(2 * np.maximum(hazard - events - np.log(np.where(events, hazard, 1)), 0))


def cox(times: Array, events: Array, x: Array) -> tuple[Array, Array]:
    """Coefficients and standard errors, with Efron's rule for ties, as in R. NaN where the fit has no optimum."""
    from statsmodels.duration.hazard_regression import PHReg

    with warnings.catch_warnings(action="ignore"):
        try:
            fit = PHReg(times, x, events.astype(float), ties="efron").fit()
        except np.linalg.LinAlgError:
            return np.full(x.shape[1], np.nan), np.full(x.shape[1], np.nan)
        return np.asarray(fit.params), np.asarray(fit.bse)


def kaplan_meier(times: Array, events: Array) -> tuple[Array, Array]:
    """The steps of the survival curve, from time 0 to the last follow-up."""
    from statsmodels.duration.survfunc import SurvfuncRight

    with warnings.catch_warnings(action="ignore"):
        curve = SurvfuncRight(times, events.astype(int))
    surviving = np.append(1, curve.surv_prob)
    return np.concatenate([[0], curve.surv_times, [times.max()]]), np.append(surviving, surviving[-1])
