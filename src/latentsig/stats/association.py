"""Rank tests of many units against one trait."""

import numpy as np
from scipy.special import betaln, chdtrc, stdtr

from latentsig.core.arrays import Array
from latentsig.stats.basics import basis_of, ranks, spearman, unit_columns


def spearman_test(units: Array, trait: Array) -> tuple[Array, Array]:
    """Spearman's rho, and its two-sided p from t = rho sqrt((n - 2) / (1 - rho^2))."""
    rho, df = spearman(units, trait), len(trait) - 2
    return rho, 2 * stdtr(df, -np.abs(rho) * np.sqrt(df / np.maximum(1 - rho**2, 1e-15)))


def kruskal_test(units: Array, classes: Array) -> tuple[Array, Array]:
    """The Kruskal-Wallis H, corrected for ties, which is (n - 1) times the share of rank variance between classes."""
    basis = basis_of(classes[:, None] == np.unique(classes))
    statistic = (len(classes) - 1) * ((basis.T @ unit_columns(ranks(units))) ** 2).sum(axis=0)
    return statistic, chdtrc(basis.shape[1], statistic)


def hypergeometric_tail(overlap: Array, sizes: Array, drawn: int, total: int) -> Array:
    """The chance of at least `overlap` members of each set among `drawn` of `total` genes. Never 0."""

    def log_choose(n: Array | int, k: Array | int) -> Array:
        return -np.log1p(n) - betaln(n - k + 1, k + 1)

    p = np.ones(len(sizes))
    for size in np.unique(sizes):
        k = np.arange(max(0, drawn + size - total), min(size, drawn) + 1)
        mass = np.exp(log_choose(size, k) + log_choose(total - size, drawn - k) - log_choose(total, drawn))
        tail = np.cumsum(mass[::-1])[::-1]
        p[sizes == size] = tail[overlap[sizes == size] - k[0]] / tail[0]
    return np.maximum(p, np.finfo(float).tiny)


def welch_difference(first: Array, second: Array) -> tuple[float, float, float]:
    """The second mean minus the first, its standard error and Satterthwaite's degrees of freedom."""
    sizes = np.array([len(first), len(second)])
    parts = np.maximum([first.var(ddof=1), second.var(ddof=1)], 1e-30) / sizes
    return (
        float(second.mean() - first.mean()),
        float(np.sqrt(parts.sum())),
        float(parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()),
    )


def slope_test(y: Array, x: Array, covariates: Array) -> tuple[Array, Array, int]:
    """Each column's slope on `x` after `covariates`, its t, and the degrees of freedom. The standard error is the
    larger of the usual one and HC3, since late stages are often both smaller and more varied."""
    others = np.column_stack([np.full(len(x), len(x) ** -0.5), basis_of(covariates) if covariates.size else covariates])
    own = x - others @ (others.T @ x)
    df, length = len(x) - others.shape[1] - 1, own @ own
    if df < 1 or length < 1e-9:
        return np.zeros(y.shape[1]), np.zeros(y.shape[1]), 1
    slope = own @ y / length
    residuals = y - others @ (others.T @ y) - np.outer(own, slope)
    room = np.maximum(1 - (others**2).sum(axis=1) - own**2 / length, 1e-3)
    variance = np.maximum((residuals**2).sum(axis=0) / df / length, (own / room / length) ** 2 @ residuals**2)
    return slope, slope / np.sqrt(np.maximum(variance, 1e-60)), df
