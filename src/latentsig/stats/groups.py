"""Each gene's mean in each group, by least squares with covariates, and moderated tests of their contrasts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from latentsig.core.arrays import Array, blocks
from latentsig.stats.moderation import moderate

Weights = Callable[[slice], Array]

_BLOCK_CELLS = 1 << 17


@dataclass(frozen=True)
class GroupFit:
    """The design is [group indicators, centred covariates]; all arrays but `influence` have one row a gene.

    `unscaled` is the groups' block of (X'WX)^-1, with a single row if all genes share it. `squares`, `freedom` and
    `observed` are each group's residual sum of squares, degrees of freedom and share of values present. `influence`
    (groups x samples) is the weight of each sample in each mean. Row k of `mixing` is the share of each group's
    variance in group k's residuals: covariates, and above all patient terms, blend them.
    """

    coefficients: Array
    unscaled: Array
    squares: Array
    freedom: Array
    observed: Array
    df: Array
    average: Array
    influence: Array
    mixing: Array
    codes: Array

    @property
    def means(self) -> Array:
        return self.coefficients[:, : len(self.influence)]

    @property
    def variances(self) -> Array:
        return self.squares.sum(axis=1) / self.df


def design_matrix(codes: Array, covariates: Array | None) -> Array:
    indicators = np.eye(codes.max() + 1)[codes]
    return indicators if covariates is None else np.hstack([indicators, covariates - covariates.mean(axis=0)])


def _weighted(design: Array, y: Array, weights: Array, groups: int) -> tuple[Array, Array, Array]:
    width = design.shape[1]
    information = np.array([(design * column[:, None]).T @ weights for column in design.T]).transpose(2, 0, 1)
    inverse = np.linalg.inv(information + 1e-10 * np.eye(width))
    coefficients = np.einsum("gij,jg->ig", inverse, design.T @ (weights * y))
    return coefficients, inverse[:, :groups, :groups], weights * (y - design @ coefficients) ** 2


def fit_groups(y: Array, codes: Array, covariates: Array | None = None, weights: Weights | None = None) -> GroupFit:
    """`y` is samples x genes, with NaN for missing. `weights(genes)` gives those genes' precision weights."""
    design, groups, (n, genes) = design_matrix(codes, covariates), codes.max() + 1, y.shape
    solver, members = np.linalg.pinv(design), design[:, :groups].T.copy()
    shared = (solver[:groups] @ solver[:groups].T)[None]
    coefficients, squares = np.empty((genes, design.shape[1])), np.empty((genes, groups))
    lacking, own = np.zeros((genes, groups)), []
    for part in blocks(genes, n, max(_BLOCK_CELLS, 64 * n)):
        block = y[:, part].astype(np.float64)
        beta = solver @ block
        block -= design @ beta
        squares[part], coefficients[part] = (members @ np.square(block, out=block)).T, beta.T
        special = np.flatnonzero(np.isnan(beta[0]) | (weights is not None))
        if len(special):
            rows, values = part.start + special, y[:, part][:, special].astype(np.float64)
            missing = np.isnan(values)
            precision = ~missing * (1.0 if weights is None else weights(part))
            beta, unscaled, residual = _weighted(design, np.where(missing, 0, values), precision, groups)
            coefficients[rows], squares[rows], lacking[rows] = beta.T, (members @ residual).T, (members @ missing).T
            own.append((rows, unscaled))
    shared = np.repeat(shared, genes if own else 1, axis=0)
    for rows, unscaled in own:
        shared[rows] = unscaled
    sizes, leverage = members.sum(axis=1), np.einsum("ij,ji->i", design, solver)
    freedom = np.maximum(members @ (1 - leverage) - lacking, 0.5)
    df = np.maximum(n - design.shape[1] - lacking.sum(axis=1), 0.5)
    average = coefficients[:, :groups] @ sizes / n
    hats = np.array([solver[:, codes == k] @ design[codes == k] for k in range(groups)])
    mixing = np.einsum("kij,lji->kl", hats, hats) + np.diag(members @ (1 - 2 * leverage))
    mixing /= np.maximum(mixing.sum(axis=1, keepdims=True), 1e-9)
    observed = 1 - lacking / sizes
    return GroupFit(coefficients, shared, squares, freedom, observed, df, average, solver[:groups], mixing, codes)


def voom_weights(y: Array, codes: Array, covariates: Array | None, sizes: Array) -> Weights:
    """Precision weights for log-CPM values, from the trend of sqrt(SD) in mean log count (Law et al. 2014)."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    fit, design = fit_groups(y, codes, covariates), design_matrix(codes, covariates)
    depth = np.log2((sizes + 1) / 1e6)
    level, root = fit.average + depth.mean(), fit.variances**0.25
    with np.errstate(all="ignore"):
        knots, trend = lowess(root, level, frac=0.5, delta=0.01 * np.ptp(level)).T
    trend = np.maximum(np.nan_to_num(trend, nan=root.mean()), 0.01 * root.mean())
    return lambda genes: np.interp(design @ fit.coefficients[genes].T + depth[:, None], knots, trend) ** -4.0


@dataclass(frozen=True)
class Contrast:
    estimate: Array
    error: Array
    df: Array

    @property
    def t(self) -> Array:
        return self.estimate / self.error

    @property
    def p(self) -> Array:
        """Two-sided."""
        return np.maximum(2 * stdtr(self.df, -np.abs(self.t)), np.finfo(float).tiny)


def _group_variances(fit: GroupFit, trend: bool) -> list[tuple[Array, Array]]:
    """Each group's variance of each gene, and its degrees of freedom.

    A gene's variance in the other groups predicts that in this one up to a ratio, and it is the ratio that is
    moderated. So a small group borrows as much from the others as the data show it can.
    """
    variances, found = fit.squares / fit.freedom, []
    typical = np.array([np.median(column[column > 0]) if column.any() else 1.0 for column in variances.T])
    understated = np.clip(np.linalg.lstsq(fit.mixing, typical)[0] / typical, 1, 2)
    for k, (own, df) in enumerate(zip(variances.T, fit.freedom.T, strict=True)):
        others = np.arange(len(typical)) != k
        others_df, level = fit.freedom[:, others].sum(axis=1), fit.means[:, k] if trend else None
        elsewhere = (fit.squares / typical)[:, others].sum(axis=1) / others_df
        elsewhere = np.maximum(moderate(elsewhere, others_df, fit.average if trend else None)[0], 1e-100)
        ratio, total_df = moderate(own / elsewhere, df, level)
        found.append((ratio * elsewhere * understated[k], total_df))
    return found


class Contrasts:
    """Moderated t-tests. With `trend`, the prior variance depends on a gene's level.

    With a `floor`, each group gets a variance of its own, and a contrast takes its Welch variance, on Satterthwaite's
    degrees of freedom, but at least that share of its pooled one. Pooling alone fails when a small group varies more;
    Welch alone fails when a small group of skewed values happens to vary less.

    `patients` marks samples that may be correlated. That mostly cancels in a contrast, for which no credit is taken;
    where it would add variance, the correlation is taken to be 1.
    """

    def __init__(self, fit: GroupFit, trend: bool, floor: float | None = None, patients: Array | None = None) -> None:
        self._fit, self._floor, self._patients = fit, floor, patients
        self._pooled, self._df = moderate(fit.variances, fit.df, fit.average if trend else None)
        self._own = [] if floor is None else _group_variances(fit, trend)

    def test(self, contrast: Array) -> Contrast:
        fit = self._fit
        variance, df = self._pooled * (fit.unscaled @ contrast @ contrast), self._df
        weights = contrast @ fit.influence
        if self._floor is not None:
            own, own_df = (np.column_stack(arrays) for arrays in zip(*self._own, strict=True))
            parts = np.maximum(own, 1e-100) * np.bincount(fit.codes, weights**2) / np.maximum(fit.observed, 1e-9)
            variance = np.maximum(self._floor * variance, parts.sum(axis=1))
            df = np.minimum(df, parts.sum(axis=1) ** 2 / (parts**2 / own_df).sum(axis=1))
        if self._patients is not None:
            variance = variance * max(1, (np.bincount(self._patients, weights) ** 2).sum() / (weights**2).sum())
        return Contrast(fit.means @ contrast, np.sqrt(np.maximum(variance, 1e-100)), df)
