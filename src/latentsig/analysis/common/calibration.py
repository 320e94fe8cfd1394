"""Platt scaling: from a two-class score to a probability."""

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.odds import expit, logit
from latentsig.models.linear import fit_ridge

_PENALTY = 0.1
# Scores are kept this far from 0 and 1, where the log-odds are infinite.
_MARGIN = 1e-3


def log_odds_of(scores: Array) -> Array:
    return logit(np.clip(scores, _MARGIN, 1 - _MARGIN))


def fit_calibration(cases: Array, scores: Array) -> tuple[float, float]:
    """The intercept and slope that turn a score's log-odds into the outcome's. Never a reversal."""
    model = fit_ridge(log_odds_of(scores)[:, None], cases[:, None].astype(float), _PENALTY, logistic=True)
    slope = float(model.weights[0, 0])
    if slope > 0:
        return float(model.intercept[0]), slope
    return float(logit(cases.mean())), 0.0


def calibrated(scores: Array, calibration: tuple[float, float]) -> Array:
    intercept, slope = calibration
    return expit(intercept + slope * log_odds_of(scores))
