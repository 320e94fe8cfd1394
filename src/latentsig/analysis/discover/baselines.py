"""Other ways to predict the outcome, on the same fold as the signature."""

from dataclasses import replace

import numpy as np

from latentsig.analysis.common.outcomes import kind_of, targets_of
from latentsig.analysis.discover.candidates import rank_genes
from latentsig.analysis.discover.fit import FittedSignature
from latentsig.analysis.discover.study import Fold
from latentsig.analysis.programs.latent import with_components
from latentsig.core.arrays import Array
from latentsig.core.seeds import derive, generator
from latentsig.models.linear import fit_lasso, fit_ridge, predict_linear, standardise
from latentsig.models.predictor import fit_predictor, predict
from latentsig.stats.basics import centred_within

COVARIATES = "covariates alone"
COMBINED = "covariates and genes"
_COVARIATE_PENALTY = 0.5


def _refitted(fold: Fold, fit: FittedSignature, x: Array, test_x: Array) -> Array:
    return fit.refit_and_predict(x, fold.train_outcome, test_x, fold.study.recipe, fold.split.seed)


def _on_genes(fold: Fold, fit: FittedSignature, genes: Array) -> Array:
    return _refitted(fold, fit, fold.training.data.x.take(genes, axis=1), fold.test_x[:, genes])


def _top_by_t(fold: Fold, fit: FittedSignature) -> Array:
    return _on_genes(fold, fit, fit.ranked.tests.strongest(fold.training.eligible, len(fit.genes)))


def lasso_baseline(fold: Fold) -> Array:
    random = generator(fold.split.seed, "lasso")
    model = fit_lasso(fold.training.data.x, targets_of(fold.train_outcome), random, fold.training.eligible)
    return predict_linear(model, fold.test_x)


def _by_components(fold: Fold, fit: FittedSignature) -> Array:
    recipe = fold.study.recipe
    training = replace(fold.training, data=with_components(fold.training.data, recipe.units))
    ranked = rank_genes(training, targets_of(fold.train_outcome), recipe, fold.split.seed)
    return _on_genes(fold, fit, ranked.candidates[: len(fit.genes)])


def _units_alone(fold: Fold, fit: FittedSignature) -> Array:
    data = fold.training.data
    latent = data.latent_space.latent
    units = latent.usable if len(latent.usable) else slice(None)
    return _refitted(fold, fit, data.units[:, units], latent.units(fold.test_x)[:, units])


def _standardised(covariates: Array, train: Array) -> Array:
    """By the training rows, whose means also fill the gaps."""
    observed_means = np.ma.masked_invalid(covariates[train]).mean(axis=0).filled(0)
    filled = np.where(np.isnan(covariates), observed_means, covariates)
    _, mean, deviation = standardise(filled[train])
    return (filled - mean) / deviation


def _with_covariates(fold: Fold, covariates: Array, size: int) -> dict[str, Array]:
    """The covariates' own model, and that model plus a signature of what it leaves unexplained. Genes that were chosen
    on the outcome itself would fit the training samples too well, and crowd the covariates out."""
    split = fold.split
    recipe = fold.study.recipe
    kind = kind_of(fold.study.outcome)
    targets = kind.targets(fold.train_outcome)
    z = _standardised(covariates, split.train)
    z[split.train] = centred_within(z[split.train], fold.train_outcome.cohorts)
    clinical_model = fit_ridge(z[split.train], targets, _COVARIATE_PENALTY, kind.predicts_probabilities)
    clinical = predict_linear(clinical_model, z)

    unexplained = centred_within(targets - clinical[split.train], fold.train_outcome.cohorts)
    genes = rank_genes(fold.training, unexplained, recipe, derive(split.seed, "added")).candidates[:size]
    x = fold.training.data.x.take(genes, axis=1)
    gene_model = fit_predictor(x, unexplained, False, recipe.prediction, split.seed)
    added = predict(gene_model, fold.test_x[:, genes])
    return {COVARIATES: clinical[split.test], COMBINED: clinical[split.test] + added}


def baseline_predictions(fold: Fold, fit: FittedSignature) -> dict[str, Array]:
    predictions = {
        "top genes by moderated t": _top_by_t(fold, fit),
        "LASSO": lasso_baseline(fold),
        "PCA in the autoencoder's place": _by_components(fold, fit),
        "units alone": _units_alone(fold, fit),
    }
    if fold.study.covariates is not None:
        predictions |= _with_covariates(fold, fold.study.covariates, len(fit.genes))
    return predictions
