"""Fitting a formula on training samples. Genes and weights come from the normalised matrix; the formula itself, and
so its cuts, use the values as they were read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.links import fit_link
from latentsig.analysis.common.outcomes import kind_of, targets_of
from latentsig.analysis.discover.candidates import moderated_tests
from latentsig.analysis.discover.fit import FittedSignature
from latentsig.analysis.discover.formula.data import FormulaData, RawSamples
from latentsig.analysis.discover.formula.effects import GeneEffects, candidate_genes, gene_effects
from latentsig.analysis.discover.formula.weights import best_weights, noise_covariance, rounded, strongest_genes
from latentsig.core.arrays import Array, known_means
from latentsig.core.cohort import Trait
from latentsig.core.fitted import Linear
from latentsig.core.recipe import FormulaSettings
from latentsig.models.formula import weighted_sums
from latentsig.models.linear import predict_linear
from latentsig.stats.basics import basis_of
from latentsig.stats.offsets import cohort_levels, common_levels


def _sums(logs: Array, weights: Array, means: Array) -> Array:
    """A sample that lacks a whole side counts as the mean one."""
    sums = weighted_sums(logs, weights, means)
    return np.where(np.isnan(sums), means @ weights, sums)


def training_logs(data: FormulaData, genes: Array, outcome: Trait) -> Array:
    """The training samples' values, as if all came from the average laboratory."""
    logs = np.vstack([samples.logs(genes) for samples in data.raw])
    if len(data.raw) == 1:
        return logs
    by_cohort = outcome.rows_by_cohort()
    levels = cohort_levels(logs, kind_of(outcome).targets(outcome), by_cohort)
    common, _ = common_levels(levels[[data.centred or not samples.relative for samples in data.raw]])
    return logs - np.repeat(levels, [len(rows) for rows in by_cohort], axis=0) + common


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

    @property
    def columns(self) -> Array:
        """The genes among all those of the study."""
        return self.data.training.data.latent_space.normaliser.kept[self.genes]

    def sums(self, cohorts: Sequence[RawSamples]) -> Array:
        """Each sample on its own. A ratio of 1 stands for a gene's training level."""
        logs = [samples.logs(self.genes) + (self.means if samples.relative else 0) for samples in cohorts]
        return _sums(np.vstack(logs), self.weights, self.means)

    def centred_sums(self, cohorts: Sequence[RawSamples]) -> Array:
        """Measured from the mean training sample's."""
        return self.sums(cohorts) - self.means @ self.weights

    def predict(self, cohorts: Sequence[RawSamples]) -> Array:
        return predict_linear(self.link, self.sums(cohorts))

    def predict_from(self, genes: Array, test_x: Array) -> Array:
        """Predictions for normalised samples by a formula of these other genes."""
        data = self.data
        covariance = noise_covariance(data, self.effects, genes, self.basis, self.settings)
        weights = best_weights(covariance, self.effects.sizes[genes])
        sums = data.log_columns(data.training.data.x, genes) @ weights
        link = fit_link(sums, self.outcome, self.settings, self.shrinkage)
        return predict_linear(link, data.log_columns(test_x, genes) @ weights)


def fit_formula(
    data: FormulaData, outcome: Trait, signature: FittedSignature | None, settings: FormulaSettings
) -> FittedFormula:
    """Without the model's `signature`, it takes no genes from that, and a number's predictions are not shrunk."""
    targets = targets_of(outcome)
    basis = basis_of(targets)
    tests = signature.ranked.tests if signature else moderated_tests(data.training.data, basis)
    proposed = signature.ranked.candidates if signature else np.empty(0, np.intp)
    shrinkage = signature.slope if signature else 1.0
    effects = gene_effects(data, targets, tests, settings)
    return formula_for(effects, data, outcome, basis, settings, proposed, shrinkage)


def formula_for(
    effects: GeneEffects,
    data: FormulaData,
    outcome: Trait,
    basis: Array,
    settings: FormulaSettings,
    proposed: Array,
    shrinkage: float,
) -> FittedFormula:
    """The formula that best follows these `effects`. What the `basis` explains of a gene is not noise."""
    candidates, sizes = candidate_genes(data, effects, proposed, settings)
    covariance = noise_covariance(data, effects, candidates, basis, settings)
    kept = strongest_genes(covariance, sizes, settings.genes)
    weights = rounded(best_weights(covariance[np.ix_(kept, kept)], sizes[kept]))
    order = np.lexsort((-weights.max(axis=1), weights.argmax(axis=1)))
    genes = candidates[kept[order]]
    weights = weights[order]

    logs = training_logs(data, genes, outcome)
    means = np.nan_to_num(known_means(logs))
    link = fit_link(_sums(logs, weights, means), outcome, settings, shrinkage)
    return FittedFormula(genes, weights, means, link, data, outcome, basis, effects, shrinkage, settings)
