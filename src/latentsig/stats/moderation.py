"""Empirical-Bayes moderation of gene variances (Smyth 2004)."""

import numpy as np
import scipy

from latentsig.core.arrays import Array

# With fewer genes, the prior variance follows no trend.
_TREND_GENES = 100
_SPLINE_DF = 4
# As a share of the median variance. A variance of zero has no logarithm.
_VARIANCE_FLOOR = 1e-5


def _inverse_trigamma(value: float) -> float:
    """Newton's method on 1 / trigamma, which is nearly linear."""
    root = 0.5 + 1 / value
    for _ in range(50):
        trigamma = scipy.special.polygamma(1, root)
        step = trigamma * (1 - trigamma / value) / scipy.special.polygamma(2, root)
        root += step
        if -step < 1e-9 * root:
            break
    return float(root)


def _spline_fit(x: Array, y: Array) -> Array:
    """Least squares on a natural cubic spline with four degrees of freedom, knots at the tertiles."""
    knots = np.unique(np.quantile(x, [0, 1 / 3, 2 / 3, 1]))
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    pieces = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    basis = np.column_stack([np.ones_like(x), x, pieces[:, :-1] - pieces[:, -1:]])
    return basis @ np.linalg.lstsq(basis, y)[0]


def moderate(variances: Array, df: Array | float, means: Array | None = None) -> tuple[Array, Array]:
    """Posterior variances and their degrees of freedom. With `means`, the prior variance follows a trend in them.

    The prior s0^2 d0 / chi-square(d0) is fitted by the first two moments of log s^2; the posterior is
    (d0 s0^2 + df s^2) / (d0 + df). Every gene needs df > 0.
    """
    half = np.asarray(df, np.float64) / 2
    pooled_df = np.broadcast_to(2 * half, variances.shape).sum()
    typical = np.median(variances)
    if typical == 0:
        typical = 1.0
    floored = np.maximum(variances, _VARIANCE_FLOOR * typical)
    logs = np.log(floored) - scipy.special.digamma(half) + np.log(half)
    if means is None or len(logs) < _TREND_GENES:
        centre = logs.mean()
        parameters = 1
    else:
        centre = _spline_fit(means, logs)
        parameters = _SPLINE_DF
    scatter = ((logs - centre) ** 2).sum() / max(1, len(logs) - parameters)
    excess = scatter - scipy.special.polygamma(1, half).mean()
    if excess <= 1e-9:
        # The variances scatter no more than sampling explains, so the prior is all there is.
        common = floored.mean() if parameters == 1 else np.exp(centre)
        return np.broadcast_to(common, variances.shape), np.full(len(logs), pooled_df)
    prior_half = _inverse_trigamma(excess)
    prior = np.exp(centre + scipy.special.digamma(prior_half) - np.log(prior_half))
    posterior = (prior_half * prior + half * variances) / (prior_half + half)
    posterior_df = np.minimum(2 * (prior_half + half), pooled_df)
    return posterior, np.broadcast_to(posterior_df, variances.shape)
