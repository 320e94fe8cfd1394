"""Weights that sum to zero, and that lose little when each gene is measured a little differently."""

import numpy as np

from latentsig.analysis.discover.formula.data import FormulaData
from latentsig.analysis.discover.formula.effects import GeneEffects
from latentsig.core.arrays import Array, largest
from latentsig.core.recipe import FormulaSettings

# The variance of a sample's level, in median variances of a gene: so large that the weights all but sum to zero.
_LEVEL_VARIANCE = 1e4
_KEPT_A_STEP = 0.75
_DECIMALS = 3


def noise_covariance(
    data: FormulaData, effects: GeneEffects, genes: Array, basis: Array, settings: FormulaSettings
) -> Array:
    """How the genes are expected to vary in another laboratory, apart from the outcome, whose `basis` is given.

    Each has its variance here and an offset of its own, and the whole sample has one too. Several cohorts show which
    genes' offsets go together. With one, the genes' shrunk covariance and an offset in step with abundance stand in.
    """
    own = effects.variances[genes] + effects.disagreement[genes] + 1e-6 * effects.typical
    if len(data.offsets):
        offsets = np.nan_to_num(data.offsets[:, genes])
        together = settings.shared_offset * offsets.T @ offsets / (len(offsets) + settings.offset_prior)
    else:
        logs = data.log_columns(data.training.data.x, genes)
        logs -= logs.mean(axis=0)
        residuals = logs - basis @ (basis.T @ logs)
        observed = residuals.T @ residuals / max(1, len(logs) - 1 - basis.shape[1])
        abundance = data.abundance[genes] - data.abundance[genes].mean()
        together = settings.correlation * (observed - np.diag(effects.variances[genes]))
        together += settings.abundance_penalty * effects.typical * np.outer(abundance, abundance)
    return np.diag(own) + together + effects.typical * _LEVEL_VARIANCE


def _normalised(weights: Array) -> Array:
    """Each column's positive weights sum to 1, and its negative ones to -1."""
    weights = weights - weights.mean(axis=0)
    return 2 * weights / np.maximum(np.abs(weights).sum(axis=0), 1e-300)


def best_weights(covariance: Array, sizes: Array) -> Array:
    """Fisher's discriminant: the weights with the largest effect for their noise."""
    return _normalised(np.linalg.solve(covariance, sizes))


def strongest_genes(covariance: Array, sizes: Array, count: int) -> Array:
    """The places of `count` genes, after dropping in steps those whose loss costs least. Each target has an equal
    say."""
    kept = np.arange(len(sizes))
    while len(kept) > count:
        precision = np.linalg.inv(covariance[np.ix_(kept, kept)])
        losses = (precision @ sizes[kept]) ** 2 / precision.diagonal()[:, None]
        shares = losses / np.maximum(losses.sum(axis=0), 1e-300)
        kept = kept[largest(shares.sum(axis=1), max(count, int(_KEPT_A_STEP * len(kept))))]
    return kept


def rounded(weights: Array) -> Array:
    """Weights as they are printed. Each column's largest takes up the rounding, so that they still sum to zero."""
    units = np.round(weights * 10**_DECIMALS)
    units[np.abs(units).argmax(axis=0), np.arange(units.shape[1])] -= units.sum(axis=0)
    # Adding zero turns -0.0 into 0.0.
    return units / 10**_DECIMALS + 0.0
