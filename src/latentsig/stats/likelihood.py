"""Regressions by maximum likelihood, with Wald intervals."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from latentsig.core.arrays import Array
from latentsig.core.odds import expit
from latentsig.stats.meta import Z_95

# Coefficients give the log-likelihood, its gradient, and the information matrix.
Likelihood = Callable[[Array], tuple[float, Array, Array]]

_MOST_STEPS = 25
_MOST_HALVINGS = 20
_LAST_STEP = 1e-8
_LARGEST_LOG = 700
# At a finite optimum the steps shrink to nothing. Toward infinity, each stays near 1 / the gap that separates the data.
_STILL_MOVING = 1e-4


@dataclass(frozen=True)
class Fit:
    """A coefficient whose optimum lies at infinity, as when a term separates the outcomes, is NaN."""

    coefficients: Array
    errors: Array
    log_likelihood: float
    # Where the search ended, for every coefficient.
    reached: Array

    @property
    def p(self) -> Array:
        return 2 * scipy.special.ndtr(-np.abs(self.coefficients / self.errors))


def maximise(likelihood: Likelihood, spreads: Array) -> Fit:
    """Newton's method from zero, halving any step that does harm. `spreads` are the SDs of the terms."""
    beta = np.zeros(len(spreads))
    value, gradient, information = likelihood(beta)
    units = np.outer(spreads, spreads)
    step = beta
    for _ in range(_MOST_STEPS if len(beta) else 0):
        step = np.linalg.pinv(information / units, hermitian=True) @ (gradient / spreads) / spreads
        for halvings in range(_MOST_HALVINGS):
            trial = beta + step / 2**halvings
            at_trial = likelihood(trial)
            if at_trial[0] >= value - 1e-10:
                break
        beta = trial
        value, gradient, information = at_trial
        if np.abs(step * spreads).max() < _LAST_STEP:
            break
    variances = np.linalg.pinv(information / units, hermitian=True).diagonal() / spreads**2
    finite = (np.abs(step * spreads) < _STILL_MOVING) & (variances > 0)
    return Fit(np.where(finite, beta, np.nan), np.sqrt(np.where(finite, variances, np.nan)), value, beta)


def finite_ratios(logs: Array) -> Array:
    return np.exp(np.minimum(logs, _LARGEST_LOG))


def ratio_with_interval(logs: Array, errors: Array) -> Array:
    """Rows of ratios, and of their lower and upper 95% limits."""
    return finite_ratios(logs + Z_95 * np.outer([0, -1, 1], errors))


def spreads_of(x: Array) -> Array:
    deviations = x.std(axis=0)
    return np.where(deviations > 0, deviations, 1.0)


def logistic_regression(cases: Array, x: Array, offset: Array | float = 0) -> Fit:
    """The intercept is the first coefficient."""
    design = np.column_stack([np.ones(len(x)), x])

    def likelihood(beta: Array) -> tuple[float, Array, Array]:
        log_odds = design @ beta + offset
        fitted = expit(log_odds)
        value = cases @ log_odds - np.logaddexp(0, log_odds).sum()
        return float(value), design.T @ (cases - fitted), design.T * (fitted * expit(-log_odds)) @ design

    return maximise(likelihood, spreads_of(design))
