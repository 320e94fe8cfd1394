"""Fitting a formula on training samples. Genes and weights come from the normalised matrix; the formula itself, and
so its cuts, use the values as they were read."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.links import fit_link
from latentsig.analysis.common.outcomes import targets_of
from latentsig.analysis.discover.fit import FittedSignature
from latentsig.analysis.discover.formula.data import FormulaData, RawSamples
from latentsig.analysis.discover.formula.effects import GeneEffects, candidate_genes, gene_effects
from latentsig.analysis.discover.formula.weights import best_weights, noise_covariance, rounded, strongest_genes
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.fitted import Linear
from latentsig.core.recipe import FormulaSettings
from latentsig.models.formula import weighted_sums
from latentsig.models.linear import predict_linear
from latentsig.stats.basics import basis_of


def _sums(logs: Array, weights: Array, means: Array) -> Array:
    """A sample that lacks a whole side counts as the mean one."""
    sums = weighted_sums(logs, weights, means)
    return np.where(np.isnan(sums), means @ weights, sums)


@dataclass(frozen=True)
class FittedFormula:
    """`genes` are columns of the normalised matrix, and `means` their training levels. The rest is kept for fitting
    random panels alike."""

    genes: Array
    weights: Array
    means: Array
    link: Linear
    data: FormulaData
    outcome: Trait
    basis: Array
    effects: GeneEffects
    shrinkage: float
    settings: FormulaSettings

    def sums(self, samples: RawSamples) -> Array:
        return _sums(samples.logs(self.genes), self.weights, self.means)

    def predict(self, samples: RawSamples) -> Array:
        return predict_linear(self.link, self.sums(samples))

    def predict_from(self, genes: Array, test_x: Array) -> Array:
        """Predictions for normalised samples by a formula of these other genes."""
        data = self.data
        covariance = noise_covariance(data, self.effects, genes, self.basis, self.settings)
        weights = best_weights(covariance, self.effects.sizes[genes])
        sums = data.log_columns(data.training.data.x, genes) @ weights
        link = fit_link(sums, self.outcome, self.settings, self.shrinkage)
        return predict_linear(link, data.log_columns(test_x, genes) @ weights)


def fit_formula(
    data: FormulaData, outcome: Trait, signature: FittedSignature, settings: FormulaSettings
) -> FittedFormula:
    targets = targets_of(outcome)
    basis = basis_of(targets)
    effects = gene_effects(data, targets, signature.ranked)
    candidates, sizes = candidate_genes(data, effects, signature.ranked, settings)
    covariance = noise_covariance(data, effects, candidates, basis, settings)
    kept = strongest_genes(covariance, sizes, settings.genes)
    weights = rounded(best_weights(covariance[np.ix_(kept, kept)], sizes[kept]))
    order = np.lexsort((-weights.max(axis=1), weights.argmax(axis=1)))
    genes = candidates[kept[order]]
    weights = weights[order]

    logs = data.raw.logs(genes)
    measured = ~np.isnan(logs)
    means = np.where(measured, logs, 0).sum(axis=0) / np.maximum(measured.sum(axis=0), 1)
    link = fit_link(_sums(logs, weights, means), outcome, settings, signature.slope)
    return FittedFormula(genes, weights, means, link, data, outcome, basis, effects, signature.slope, settings)
