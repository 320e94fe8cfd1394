"""Tests of association: many columns against one trait, overlaps of sets, and differences of means."""

import numpy as np
import scipy

from latentsig.core.arrays import Array, blocks
from latentsig.stats.basics import basis_of, ranks, spearman, unit_columns

# Bounds HC3's inflation of a residual where a sample's leverage is nearly 1.
_SMALLEST_ONE_MINUS_LEVERAGE = 1e-3


def spearman_test(units: Array, trait: Array) -> tuple[Array, Array]:
    """Spearman's rho, and its two-sided p from t = rho sqrt((n - 2) / (1 - rho^2))."""
    rho = spearman(units, trait)
    df = len(trait) - 2
    t = np.abs(rho) * np.sqrt(df / np.maximum(1 - rho**2, 1e-15))
    return rho, 2 * scipy.special.stdtr(df, -t)


def kruskal_test(units: Array, classes: Array) -> tuple[Array, Array]:
    """H of Kruskal and Wallis (1952), corrected for ties, and its chi-square p.

    H = (n - 1) x the share of the ranks' variance that lies between classes.
    """
    basis = basis_of(classes[:, None] == np.unique(classes))
    between = ((basis.T @ unit_columns(ranks(units))) ** 2).sum(axis=0)
    statistic = (len(classes) - 1) * between
    return statistic, scipy.special.chdtrc(basis.shape[1], statistic)


def hypergeometric_tail(overlap: Array, sizes: Array, drawn: int, total: int) -> Array:
    """The chance of at least `overlap` members of each set among `drawn` of `total` genes. Never 0.

    This is Fisher's exact test, one-sided: the sum over k >= overlap of
    C(size, k) C(total - size, drawn - k) / C(total, drawn).
    """
    log_factorials = scipy.special.gammaln(np.arange(total + 1) + 1)

    def log_choose(n: Array | int, k: Array) -> Array:
        possible = (k >= 0) & (k <= n)
        k = np.where(possible, k, 0)
        return np.where(possible, log_factorials[n] - log_factorials[k] - log_factorials[n - k], -np.inf)

    distinct, which = np.unique(sizes, return_inverse=True)
    k = np.arange(min(distinct.max(initial=0), drawn) + 1)
    p = np.ones(len(sizes))
    for part in blocks(len(distinct), len(k)):
        size = distinct[part, None]
        log_mass = log_choose(size, k) + log_choose(total - size, drawn - k)
        mass = np.exp(log_mass - log_mass.max(axis=1, keepdims=True))
        tails = np.cumsum(mass[:, ::-1], axis=1)[:, ::-1]
        sets = (which >= part.start) & (which < part.stop)
        rows = which[sets] - part.start
        p[sets] = tails[rows, overlap[sets]] / tails[rows, 0]
    return np.maximum(p, np.finfo(float).tiny)


def welch_difference(first: Array, second: Array) -> tuple[float, float, float]:
    """The second mean minus the first, its standard error and its degrees of freedom.

    With v = s^2 / n for each group, the error is sqrt(sum v), and df = (sum v)^2 / sum(v^2 / (n - 1))
    (Satterthwaite 1946).
    """
    sizes = np.array([len(first), len(second)])
    parts = np.maximum([first.var(ddof=1), second.var(ddof=1)], 1e-30) / sizes
    difference = second.mean() - first.mean()
    error = np.sqrt(parts.sum())
    df = parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()
    return float(difference), float(error), float(df)


def slope_test(y: Array, x: Array, covariates: Array) -> tuple[Array, Array, int]:
    """Each column's slope on `x` after `covariates`, its t, and the degrees of freedom.

    The variance is the larger of the usual s^2 / Sxx and HC3, sum (x e / (1 - h))^2 / Sxx^2 (MacKinnon and White 1985),
    since late stages are often both smaller and more varied.
    """
    n = len(x)
    constant = np.full(n, n**-0.5)
    basis = basis_of(covariates) if covariates.size else covariates
    others = np.column_stack([constant, basis])
    own = x - others @ (others.T @ x)
    squares = own @ own
    df = n - others.shape[1] - 1
    if df < 1 or squares < 1e-9:
        return np.zeros(y.shape[1]), np.zeros(y.shape[1]), 1
    slope = own @ y / squares
    residuals = y - others @ (others.T @ y) - np.outer(own, slope)
    one_minus_leverage = np.maximum(1 - (others**2).sum(axis=1) - own**2 / squares, _SMALLEST_ONE_MINUS_LEVERAGE)
    usual = (residuals**2).sum(axis=0) / df / squares
    robust = (own / one_minus_leverage / squares) ** 2 @ residuals**2
    variance = np.maximum(usual, robust)
    return slope, slope / np.sqrt(np.maximum(variance, 1e-60)), df
