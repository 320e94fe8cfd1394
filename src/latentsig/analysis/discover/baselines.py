"""Other ways to predict the outcome, and other traits to predict, on the same fold as the signature."""

from dataclasses import replace

import numpy as np

from latentsig.analysis.common.latent import TrainingData, with_components
from latentsig.analysis.common.outcomes import TASKS, targets_of
from latentsig.analysis.discover.fit import FittedSignature, rank_genes
from latentsig.analysis.discover.study import Fold
from latentsig.core.arrays import Array, largest
from latentsig.core.seeds import derive, generator
from latentsig.models.linear import fit_lasso, fit_ridge, predict_linear, standardise
from latentsig.models.predictor import fit_predictor, predict
from latentsig.models.svr import predict_svr

SIGNATURE, COVARIATES, COMBINED = "signature", "covariates alone", "covariates and genes"
_COVARIATE_PENALTY = 0.5


def _with_covariates(fold: Fold, covariates: Array, size: int) -> dict[str, Array]:
    """The covariates' own model, and that model plus a signature of what it leaves unexplained. Genes that were chosen
    on the outcome itself would fit the training samples too well, and crowd the covariates out."""
    train, test, recipe, seed = fold.split.train, fold.split.test, fold.study.recipe, fold.split.seed
    seen = np.ma.masked_invalid(covariates[train]).mean(axis=0).filled(0)
    filled = np.where(np.isnan(covariates), seen, covariates)
    _, mean, deviation = standardise(filled[train])
    z, targets = (filled - mean) / deviation, targets_of(fold.known)
    clinical = predict_linear(fit_ridge(z[train], targets, _COVARIATE_PENALTY, TASKS[fold.known.kind].probabilities), z)
    unexplained = targets - clinical[train]
    genes = rank_genes(fold.training, unexplained, recipe, derive(seed, "added")).candidates[:size]
    added = fit_predictor(fold.training.view.x[:, genes], unexplained, False, recipe.prediction, seed)
    return {COVARIATES: clinical[test], COMBINED: clinical[test] + predict(added, fold.test_x[:, genes])}


def rival_predictions(fold: Fold, fit: FittedSignature) -> dict[str, Array]:
    training, view, recipe, seed = fold.training, fold.training.view, fold.study.recipe, fold.split.seed
    known, size, usable = fold.known, len(fit.genes), fold.training.view.space.latent.usable

    def on_genes(genes: Array) -> Array:
        return predict(fit.rival(view.x[:, genes], known, recipe, seed), fold.test_x[:, genes])

    by_components = rank_genes(
        replace(training, view=with_components(view, recipe.units)), targets_of(known), recipe, seed
    )
    units = usable if len(usable) else slice(None)
    eligible = slice(None) if training.eligible.all() else training.eligible
    lasso = fit_lasso(view.x[:, eligible], targets_of(known), generator(seed, "lasso"))
    rivals = {
        "top genes by moderated t": on_genes(largest(np.where(training.eligible, fit.ranked.tests.f, -1), size)),
        "LASSO": predict_linear(lasso, fold.test_x[:, eligible]),
        "PCA in the autoencoder's place": on_genes(by_components.candidates[:size]),
        "units alone": predict(
            fit.rival(view.units[:, units], known, recipe, seed),
            view.space.latent.units(fold.test_x)[:, units],
        ),
    }
    return rivals if fold.study.covariates is None else rivals | _with_covariates(fold, fold.study.covariates, size)


def feature_sets(view: TrainingData, fit: FittedSignature, x: Array, q: float) -> dict[str, Array]:
    """The dAsthma paper's five feature sets, for rows `x` of the view's space. A set may be empty."""
    latent = view.space.latent
    units = latent.units(x)
    return {
        "variable units": units[:, latent.usable],
        "kept units": units[:, fit.ranked.units],
        "candidate genes": x[:, fit.ranked.candidates],
        "signature genes": x[:, fit.genes],
        "differential genes": x[:, fit.ranked.tests.under(q)],
    }


def trait_predictions(fold: Fold, fit: FittedSignature) -> dict[tuple[str, str, str], Array]:
    """Predictions for the fold's test samples, by (trait, features, model), from features that the fold chose."""
    study, view, predictions = fold.study, fold.training.view, {}
    if not study.traits:
        return {}
    ours, theirs = (feature_sets(view, fit, x, study.recipe.evaluation.differential_q) for x in (view.x, fold.test_x))
    for trait in study.traits:
        known = trait.take(fold.split.train).known
        y = trait.values[fold.split.train][known]
        for name, x in ours.items():
            if x.shape[1] and len(y) > 2:
                lasso = fit_lasso(x[known], y[:, None], generator(fold.split.seed, trait.name))
                predictions[trait.name, name, "SVR"] = predict_svr(x[known], y, theirs[name], study.recipe.regression)
                predictions[trait.name, name, "LASSO"] = predict_linear(lasso, theirs[name])[:, 0]
    return predictions
