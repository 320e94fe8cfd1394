"""Each gene's effect in one cohort, in the gene's own SDs, so that cohorts on different scales can be pooled.

Values are samples x genes, with NaN for missing. A gene without an estimate gets NaN.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from latentsig.core.arrays import Array, blocks

_FEWEST_SAMPLES = 4
_MOST_NEWTON_STEPS = 30
_LAST_NEWTON_STEP = 1e-4
_LONGEST_NEWTON_STEP = 2
_BLOCK_CELLS = 1 << 17
# A gene that orders the events perfectly has no finite hazard ratio.
_LARGEST_LOG_HAZARD = 10


@dataclass(frozen=True)
class Estimates:
    effects: Array
    variances: Array


@dataclass(frozen=True)
class Slopes:
    """Least-squares lines, with each gene's residual SD and number of samples."""

    estimates: Estimates
    deviations: Array
    samples: Array

    def standardised(self, estimates: Estimates | None = None) -> Estimates:
        """The slopes, or other `estimates` of them, over the residual SD. For two groups this is Hedges' g (1981).

        g = J slope / SD, where J removes the bias of a small sample. Its variance is the slope's over SD^2, which for
        two groups is 1/n1 + 1/n2, plus g^2 / 2n.
        """
        estimates = estimates or self.estimates
        half_df = (self.samples - 2) / 2
        correction = np.exp(scipy.special.gammaln(half_df) - scipy.special.gammaln(half_df - 0.5)) / np.sqrt(half_df)
        g = correction * estimates.effects / self.deviations
        return Estimates(g, estimates.variances / self.deviations**2 + g**2 / (2 * self.samples))


def fit_slopes(y: Array, target: Array) -> Slopes:
    target = target - target.mean()
    sums = np.empty((6, y.shape[1]))
    for part in blocks(y.shape[1], len(y)):
        observed = ~np.isnan(y[:, part])
        # Measured from a value of their own, constant genes come out as exactly zero.
        values = np.where(observed, y[:, part].astype(np.float64) - np.fmax.reduce(y[:, part]), 0)
        sums[:3, part] = np.array([np.ones(len(y)), target, target**2]) @ observed
        sums[3:, part] = values.sum(axis=0), target @ values, np.einsum("ij,ij->j", values, values)
    samples, of_target, target_squares, of_values, products, squares = sums
    samples = np.where(samples >= _FEWEST_SAMPLES, samples, np.nan)
    spread = target_squares - of_target**2 / samples
    spread = np.where(spread > 1e-9 * target_squares, spread, np.nan)
    slopes = (products - of_target * of_values / samples) / spread
    residual = squares - of_values**2 / samples - slopes**2 * spread
    variances = np.where(residual > 1e-10 * squares, residual, np.nan) / (samples - 2)
    return Slopes(Estimates(slopes, variances / spread), np.sqrt(variances), samples)


def _cox_block(z: Array, observed: Array, starts: Array, events: Array) -> Estimates:
    """Rows are in order of time, and `starts` holds the first row of each one's time."""
    failed = np.flatnonzero(events)
    first_tied, which = np.unique(starts[failed], return_index=True, return_inverse=True)[1:]
    counted = observed[failed].astype(np.float64)
    before = counted.cumsum(axis=0) - counted
    # Efron's rule: the j-th of d tied events sees a risk set without j/d of each of them.
    tied = np.add.reduceat(counted, first_tied)[which]
    gone = (before - before[first_tied][which]) / np.maximum(tied, 1)

    def at_risk(terms: Array) -> Array:
        remaining = terms[::-1].cumsum(axis=0)[::-1][starts[failed]]
        return remaining - gone * np.add.reduceat(terms[failed], first_tied)[which]

    beta = np.zeros(z.shape[1])
    for steps_taken in range(_MOST_NEWTON_STEPS):
        risks = np.exp(np.minimum(beta * z, 200)) * observed
        total = np.maximum(at_risk(risks), 1e-300)
        mean = at_risk(risks * z) / total
        information = (counted * (at_risk(risks * z * z) / total - mean**2)).sum(axis=0)
        step = (counted * (z[failed] - mean)).sum(axis=0) / np.maximum(information, 1e-12)
        # The steps shorten, since Newton's method can circle a skewed gene's optimum.
        longest = _LONGEST_NEWTON_STEP / (1 + steps_taken)
        beta += np.clip(step, -longest, longest)
        if np.abs(step).max() < _LAST_NEWTON_STEP:
            break
    found = (np.abs(step) < _LAST_NEWTON_STEP) & (information > 1e-9) & (np.abs(beta) < _LARGEST_LOG_HAZARD)
    return Estimates(np.where(found, beta, np.nan), 1 / np.where(found, information, np.nan))


def log_hazard_ratios(y: Array, times: Array, events: Array) -> Estimates:
    """For one SD of each gene, by a Cox model of its own with Efron's rule for ties."""
    order = np.argsort(times, kind="stable")
    starts = times[order].searchsorted(times[order])
    parts = []
    for part in blocks(y.shape[1], len(y), _BLOCK_CELLS):
        values = y[order, part].astype(np.float64)
        observed = ~np.isnan(values)
        samples = np.maximum(observed.sum(axis=0), 2)
        centred = np.where(observed, values - np.nansum(values, axis=0) / samples, 0)
        deviations = np.sqrt((centred**2).sum(axis=0) / (samples - 1))
        usable = (samples >= _FEWEST_SAMPLES) & (np.fmax.reduce(values) > np.fmin.reduce(values))
        parts.append(_cox_block(centred / np.where(usable, deviations, np.inf), observed, starts, events[order]))
    return Estimates(
        np.concatenate([part.effects for part in parts]), np.concatenate([part.variances for part in parts])
    )
