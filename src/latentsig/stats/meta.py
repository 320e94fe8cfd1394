"""Pooling estimates from several cohorts. Arrays have one row per cohort, and NaN where a cohort has no estimate."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import scipy

from latentsig.core.arrays import Array

Z_95 = NormalDist().inv_cdf(0.975)
# Fewer cohorts say next to nothing about how cohorts differ.
FEWEST_FOR_HETEROGENEITY = 3


@dataclass(frozen=True)
class RandomEffects:
    """The mean `effect` over cohorts and its standard `error`. `tau2` is the variance between cohorts, and `i2` its
    share of all the variance, from 0 to 1. `weights` sum to 1 over the `cohorts` that have an estimate.

    `scatter` is the estimates' weighted squared distance from the mean, as a multiple of what the model expects.
    """

    effect: Array
    error: Array
    tau2: Array
    i2: Array
    cohorts: Array
    weights: Array
    scatter: Array

    @property
    def z(self) -> Array:
        return self.effect / self.error

    @property
    def p(self) -> Array:
        """Two-sided."""
        return np.maximum(2 * scipy.special.ndtr(-np.abs(self.z)), np.finfo(float).tiny)

    @property
    def widened_error(self) -> Array:
        """Hartung and Knapp's (2001) error, which allows for `tau2` being estimated, but never under the plain one."""
        return self.error * np.sqrt(np.maximum(self.scatter, 1))

    def interval(self) -> tuple[float, float]:
        """Of one pooled effect, at 95%: by t on K - 1 degrees of freedom. Two cohorts would give 12.7 errors a side
        and say nothing, so theirs is the normal interval, which holds for those two."""
        cohorts = int(self.cohorts)
        quantile = scipy.special.stdtrit(cohorts - 1, 0.975) if cohorts >= FEWEST_FOR_HETEROGENEITY else Z_95
        half = quantile * self.widened_error
        return float(self.effect - half), float(self.effect + half)

    def ratio(self) -> tuple[float, float, float]:
        """Where the effect is a log ratio: the ratio and its `interval`."""
        value, low, high = np.exp([float(self.effect), *self.interval()]).tolist()
        return value, low, high

    def interval_p(self) -> float:
        """The two-sided p that goes with `interval`."""
        distance = -abs(float(self.effect / self.widened_error))
        cohorts = int(self.cohorts)
        return 2 * float(
            scipy.special.stdtr(cohorts - 1, distance)
            if cohorts >= FEWEST_FOR_HETEROGENEITY
            else scipy.special.ndtr(distance)
        )

    def prediction_interval(self) -> tuple[float, float] | None:
        """Where 95% of further cohorts' true effects lie: t(K - 1) sqrt(tau2 + error^2) a side."""
        cohorts = int(self.cohorts)
        if cohorts < FEWEST_FOR_HETEROGENEITY:
            return None
        half = scipy.special.stdtrit(cohorts - 1, 0.975) * np.sqrt(self.tau2 + self.widened_error**2)
        return float(self.effect - half), float(self.effect + half)


def random_effects(effects: Array, variances: Array) -> RandomEffects:
    """The model of DerSimonian and Laird (1986). Every column needs an estimate from one cohort at least.

    With w = 1 / v, and Q the sum of w (y - their weighted mean)^2: tau2 = (Q - (K - 1)) / (sum w - sum w^2 / sum w) and
    I2 = (Q - (K - 1)) / Q, both at least 0. The effect is then the mean with weights 1 / (v + tau2).
    """
    known = np.isfinite(effects) & np.isfinite(variances)
    effects = np.where(known, effects, 0)
    variances = np.where(known, variances, np.inf)
    cohorts = known.sum(axis=0)
    several = cohorts > 1

    fixed = 1 / variances
    total = fixed.sum(axis=0)
    q = (fixed * (effects - (fixed * effects).sum(axis=0) / total) ** 2).sum(axis=0)
    excess = np.where(several, np.maximum(q - (cohorts - 1), 0), 0)
    tau2 = excess / np.where(several, total - (fixed**2).sum(axis=0) / total, 1)
    i2 = np.where(several, excess / np.maximum(q, 1e-300), np.nan)

    weights = 1 / (variances + tau2)
    precision = weights.sum(axis=0)
    effect = (weights * effects).sum(axis=0) / precision
    scatter = (weights * (effects - effect) ** 2).sum(axis=0) / np.maximum(cohorts - 1, 1)
    return RandomEffects(effect, precision**-0.5, tau2, i2, cohorts, weights / precision, scatter)


def pooled_log_ratio(limits: Array) -> RandomEffects:
    """From each cohort's ratio, and its lower and upper 95% limits."""
    logs, low, high = np.log(limits).T
    return random_effects(logs, ((high - low) / (2 * Z_95)) ** 2)


def deleted_residuals(effects: Array, variances: Array) -> Array:
    """Each cohort's distance from the mean of the others, in standard errors (Viechtbauer and Cheung 2010)."""
    without_each = np.where(np.eye(len(effects), dtype=bool), np.nan, effects[:, None])
    others = random_effects(without_each, variances[:, None])
    return (effects - others.effect) / np.sqrt(variances + others.tau2 + others.error**2)
