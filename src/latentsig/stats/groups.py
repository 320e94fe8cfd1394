"""Each gene's mean in each group, by least squares with covariates, and moderated tests of their contrasts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from latentsig.core.arrays import Array, blocks
from latentsig.stats.moderation import moderate

Weights = Callable[[slice], Array]

_BLOCK_CELLS = 1 << 17
_FEWEST_BLOCK_GENES = 64
_SMALLEST_DF = 0.5
# voom's trend: the share of genes in each local fit, and its floor as a share of the mean sqrt(SD).
_VOOM_SPAN = 0.5
_VOOM_FLOOR = 0.01
# The most that a group's variance is raised for what its residuals share with other groups'.
_MOST_UNDERSTATED = 2


@dataclass(frozen=True)
class GroupFit:
    """The design is [group indicators, centred covariates]; all arrays but `influence` have one row per gene.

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
    if covariates is None:
        return indicators
    return np.hstack([indicators, covariates - covariates.mean(axis=0)])


def _weighted(design: Array, y: Array, weights: Array, groups: int) -> tuple[Array, Array, Array]:
    """Each gene's (X'WX)^-1 X'Wy, the groups' block of that inverse, and the weighted squared residuals."""
    width = design.shape[1]
    by_column = [(design * column[:, None]).T @ weights for column in design.T]
    information = np.array(by_column).transpose(2, 0, 1)
    inverse = np.linalg.inv(information + 1e-10 * np.eye(width))
    coefficients = np.einsum("gij,jg->ig", inverse, design.T @ (weights * y))
    squares = weights * (y - design @ coefficients) ** 2
    return coefficients, inverse[:, :groups, :groups], squares


def _mixing(design: Array, solver: Array, members: Array, codes: Array, leverage: Array) -> Array:
    """Entry (k, l) sums (I - H)^2 over the samples of groups k and l, for the hat matrix H. Rows sum to 1."""
    hats = np.array([solver[:, codes == k] @ design[codes == k] for k in range(len(members))])
    mixing = np.einsum("kij,lji->kl", hats, hats) + np.diag(members @ (1 - 2 * leverage))
    return mixing / np.maximum(mixing.sum(axis=1, keepdims=True), 1e-9)


def fit_groups(y: Array, codes: Array, covariates: Array | None = None, weights: Weights | None = None) -> GroupFit:
    """`y` is samples x genes, with NaN for missing. `weights(genes)` gives those genes' precision weights."""
    n, genes = y.shape
    groups = codes.max() + 1
    design = design_matrix(codes, covariates)
    solver = np.linalg.pinv(design)
    influence = solver[:groups]
    members = design[:, :groups].T.copy()

    coefficients = np.empty((genes, design.shape[1]))
    squares = np.empty((genes, groups))
    lacking = np.zeros((genes, groups))
    own_unscaled = []
    for part in blocks(genes, n, max(_BLOCK_CELLS, _FEWEST_BLOCK_GENES * n)):
        block = y[:, part].astype(np.float64)
        beta = solver @ block
        block -= design @ beta
        squares[part] = (members @ np.square(block, out=block)).T
        coefficients[part] = beta.T
        # Genes with weights or missing values need a solution each.
        special = np.flatnonzero(np.isnan(beta[0]) | (weights is not None))
        if not len(special):
            continue
        rows = part.start + special
        values = y[:, part][:, special].astype(np.float64)
        missing = np.isnan(values)
        precision = 1.0 if weights is None else weights(part)
        beta, own, residual_squares = _weighted(design, np.where(missing, 0, values), ~missing * precision, groups)
        coefficients[rows] = beta.T
        squares[rows] = (members @ residual_squares).T
        lacking[rows] = (members @ missing).T
        own_unscaled.append((rows, own))

    unscaled = (influence @ influence.T)[None]
    if own_unscaled:
        unscaled = np.repeat(unscaled, genes, axis=0)
    for rows, own in own_unscaled:
        unscaled[rows] = own
    sizes = members.sum(axis=1)
    leverage = np.einsum("ij,ji->i", design, solver)
    return GroupFit(
        coefficients=coefficients,
        unscaled=unscaled,
        squares=squares,
        freedom=np.maximum(members @ (1 - leverage) - lacking, _SMALLEST_DF),
        observed=1 - lacking / sizes,
        df=np.maximum(n - design.shape[1] - lacking.sum(axis=1), _SMALLEST_DF),
        average=coefficients[:, :groups] @ sizes / n,
        influence=influence,
        mixing=_mixing(design, solver, members, codes, leverage),
        codes=codes,
    )


def voom_weights(y: Array, codes: Array, covariates: Array | None, sizes: Array) -> Weights:
    """Precision weights for log-CPM values (Law et al. 2014).

    A weight is trend(fitted log count)^-4, where the trend is a lowess of the genes' sqrt(SD) on their mean log count.
    """
    from statsmodels.nonparametric.smoothers_lowess import lowess

    fit = fit_groups(y, codes, covariates)
    design = design_matrix(codes, covariates)
    depth = np.log2((sizes + 1) / 1e6)
    level = fit.average + depth.mean()
    root = fit.variances**0.25
    with np.errstate(all="ignore"):
        knots, trend = lowess(root, level, frac=_VOOM_SPAN, delta=0.01 * np.ptp(level)).T
    trend = np.nan_to_num(trend, nan=root.mean())
    trend = np.maximum(trend, _VOOM_FLOOR * root.mean())

    def weights(genes: slice) -> Array:
        log_counts = design @ fit.coefficients[genes].T + depth[:, None]
        return np.interp(log_counts, knots, trend) ** -4.0

    return weights


@dataclass(frozen=True)
class Contrast:
    estimate: Array
    error: Array
    df: Array

    @property
    def t(self) -> Array:
        return self.estimate / self.error

    @property
    def interval(self) -> tuple[Array, Array]:
        """At 95%."""
        margin = self.error * scipy.special.stdtrit(self.df, 0.975)
        return self.estimate - margin, self.estimate + margin

    @property
    def p(self) -> Array:
        """Two-sided."""
        return np.maximum(2 * scipy.special.stdtr(self.df, -np.abs(self.t)), np.finfo(float).tiny)


def _typical(variances: Array, df: Array) -> float:
    """The median variance, corrected for that of a chi-square lying under its mean."""
    if not variances.any():
        return 1.0
    freedom = np.median(df)
    return float(np.median(variances[variances > 0]) * freedom / scipy.special.chdtri(freedom, 0.5))


def _group_variances(fit: GroupFit, trend: bool) -> tuple[Array, Array, Array]:
    """As genes x groups: each gene's own variance in each group, its degrees of freedom, and the variance if groups
    differ only by a factor that all genes share.

    A gene's variance in the other groups predicts its own in this one up to a ratio, and it is the ratio that is
    moderated. So a small group borrows as much from the others as the data show it can.
    """
    variances = fit.squares / fit.freedom
    typical = np.array([_typical(*pair) for pair in zip(variances.T, fit.freedom.T, strict=True)])
    unmixed = np.linalg.lstsq(fit.mixing, typical)[0]
    understated = np.clip(unmixed / typical, 1, _MOST_UNDERSTATED)
    relative_squares = fit.squares / typical
    overall_level = fit.average if trend else None
    moderated = np.empty(variances.shape)
    df = np.empty(variances.shape)
    for k in range(len(typical)):
        others = np.arange(len(typical)) != k
        others_df = fit.freedom[:, others].sum(axis=1)
        elsewhere = relative_squares[:, others].sum(axis=1) / others_df
        elsewhere, _ = moderate(elsewhere, others_df, overall_level)
        elsewhere = np.maximum(elsewhere, 1e-100)
        level = fit.means[:, k] if trend else None
        ratio, df[:, k] = moderate(variances[:, k] / elsewhere, fit.freedom[:, k], level)
        moderated[:, k] = ratio * elsewhere * understated[k]
    common, _ = moderate(relative_squares.sum(axis=1) / fit.df, fit.df, overall_level)
    return moderated, df, common[:, None] * typical * understated


class Contrasts:
    """Moderated t-tests. With `trend`, the prior variance depends on a gene's level.

    With `unequal` variances, a contrast takes the larger of two, and so is valid if either model holds: Welch's, from
    the gene's own variance in each group, or that of groups which differ by a factor common to all genes. The second
    alone fails when a gene varies more in a small group; the first when a small, skewed group happens to vary less.

    `patients` marks samples that may be correlated. That mostly cancels in a contrast, for which no credit is taken;
    where it would add variance, the correlation is taken to be 1.
    """

    def __init__(self, fit: GroupFit, trend: bool, unequal: bool = False, patients: Array | None = None) -> None:
        self._fit = fit
        self._unequal = unequal
        self._patients = patients
        self._pooled, self._df = moderate(fit.variances, fit.df, fit.average if trend else None)
        if unequal:
            self._own, self._own_df, self._proportional = _group_variances(fit, trend)

    @property
    def deviations(self) -> Array:
        """Each gene's moderated SD within groups."""
        return np.sqrt(np.maximum(self._pooled, 1e-100))

    def test(self, contrast: Array) -> Contrast:
        """t = c'm / sqrt(s^2 c'(X'WX)^-1 c), for the group means m and the moderated variance s^2 (Smyth 2004)."""
        fit = self._fit
        variance = self._pooled * (fit.unscaled @ contrast @ contrast)
        df = self._df
        weights = contrast @ fit.influence
        if self._unequal:
            shares = np.bincount(fit.codes, weights**2) / np.maximum(fit.observed, 1e-9)
            parts = np.maximum(self._own, 1e-100) * shares
            welch = parts.sum(axis=1)
            satterthwaite = welch**2 / (parts**2 / self._own_df).sum(axis=1)
            variance = np.maximum(welch, (self._proportional * shares).sum(axis=1))
            df = np.minimum(df, satterthwaite)
        if self._patients is not None:
            by_patient = np.bincount(self._patients, weights)
            inflation = (by_patient**2).sum() / (weights**2).sum()
            variance = variance * max(1, inflation)
        return Contrast(fit.means @ contrast, np.sqrt(np.maximum(variance, 1e-100)), df)
