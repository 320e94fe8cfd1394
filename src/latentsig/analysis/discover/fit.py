"""Fitting one signature. The final model, each fold and each permutation all call `fit_signature`, on training samples
only, so nothing learnt from data can leak."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.outcomes import kind_of, metric_of, strata_of, targets_of
from latentsig.analysis.common.panels import fit_panel
from latentsig.analysis.discover.candidates import GeneRanking, TrainingSet, rank_genes
from latentsig.core.arrays import Array, Rows, largest
from latentsig.core.cohort import Trait
from latentsig.core.fitted import Predictor
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive, generator
from latentsig.models.linear import fit_ridge, predict_linear
from latentsig.models.predictor import predict, shrunk
from latentsig.stats.resampling import assign_folds

_SLOPE_FOLDS = 8
# The stand-in is bolder than the predictor, half of which is a forest, so its slope is raised.
_SLOPE_GAIN = 1.5
_LEAST_SLOPE = 0.1


@dataclass(frozen=True)
class FittedSignature:
    ranked: GeneRanking
    genes: Array
    predictor: Predictor
    slope: float

    @property
    def importance(self) -> Array:
        return self.ranked.importance[: len(self.genes)]

    def predict(self, x: Array) -> Array:
        return predict(self.predictor, x[:, self.genes])

    def refit_and_predict(self, x: Array, outcome: Trait, test_x: Array, recipe: Recipe, seed: int) -> Array:
        """The same predictor on other columns, shrunk alike: otherwise caution alone would beat them on R2."""
        return predict(_fit_shrunk(x, outcome, self.slope, recipe, seed), test_x)


def _fit_shrunk(x: Array, outcome: Trait, slope: float, recipe: Recipe, seed: int) -> Predictor:
    return shrunk(fit_panel(x, outcome, recipe, seed), outcome.values.mean(), slope)


def metrics_by_size(
    ranked: GeneRanking, x: Rows, outcome: Trait, test_x: Array, test_outcome: Trait, recipe: Recipe, seed: int
) -> Array:
    """The held-out metric of the top genes, at each of the recipe's panel sizes."""
    metrics = []
    for size in recipe.ranking.sizes:
        genes = ranked.candidates[:size]
        model = fit_panel(x.take(genes, axis=1), outcome, recipe, seed)
        metrics.append(metric_of(test_outcome, predict(model, test_x[:, genes])))
    return np.array(metrics)


def _smallest_good_size(training: TrainingSet, outcome: Trait, recipe: Recipe, seed: int) -> int:
    """The smallest panel within one standard error of the best, by cross-validation inside the training samples."""
    fold_of = assign_folds(strata_of(outcome), training.groups, recipe.evaluation.folds, generator(seed, "inner folds"))
    by_fold = []
    for fold in np.unique(fold_of):
        test = fold_of == fold
        inner = training.take(~test)
        inner_outcome = outcome.take(~test)
        ranked = rank_genes(inner, targets_of(inner_outcome), recipe, derive(seed, "inner", fold))
        test_x = training.data.x[test]
        metrics = metrics_by_size(ranked, inner.data.x, inner_outcome, test_x, outcome.take(test), recipe, seed)
        if np.isfinite(metrics).all():
            by_fold.append(metrics)
    sizes = np.array(recipe.ranking.sizes)
    if len(by_fold) < 2:
        return int(sizes.max())
    table = np.array(by_fold)
    means = table.mean(axis=0)
    standard_error = table[:, means.argmax()].std(ddof=1) / np.sqrt(len(table))
    return int(sizes[means >= means.max() - standard_error].min())


def _held_out_slope(training: TrainingSet, outcome: Trait, size: int, recipe: Recipe, seed: int) -> float:
    """How far predictions from chosen genes can be believed. Genes fit the samples that chose them too well, so on new
    ones a number is predicted too boldly. A quick stand-in (top correlations, ridge) measures that on inner folds."""
    x = training.data.x
    y = targets_of(outcome)[:, 0]
    deviations = np.sqrt(np.maximum(training.data.squares, 1e-30))
    fold_of = assign_folds(strata_of(outcome), training.groups, _SLOPE_FOLDS, generator(seed, "slope"))
    # Folds x samples, so that one product gives every fold's covariances.
    in_training = np.unique(fold_of)[:, None] != fold_of
    means = in_training @ y / in_training.sum(axis=1)
    centred = (y - means[:, None]) * in_training
    predicted = np.empty(len(y))
    observed = np.empty(len(y))
    for train, covariances in zip(in_training, centred.astype(np.float32) @ x, strict=True):
        panel = x.take(largest(np.abs(covariances) / deviations * training.eligible, size), axis=1)
        model = fit_ridge(panel[train], y[train, None], recipe.prediction.ridge * size, logistic=False)
        predicted[~train] = predict_linear(model, panel[~train])[:, 0] - y[train].mean()
        observed[~train] = y[~train] - y[train].mean()
    slope = _SLOPE_GAIN * predicted @ observed / (float(predicted @ predicted) or 1.0)
    return float(np.clip(slope, _LEAST_SLOPE, 1))


def fit_signature(training: TrainingSet, outcome: Trait, recipe: Recipe, seed: int) -> FittedSignature:
    ranked = rank_genes(training, targets_of(outcome), recipe, seed)
    size = recipe.ranking.genes
    if not isinstance(size, int):
        size = _smallest_good_size(training, outcome, recipe, seed)
    genes = ranked.candidates[:size]
    slope = 1.0
    if kind_of(outcome).is_shrunk and recipe.prediction.shrink:
        slope = _held_out_slope(training, outcome, len(genes), recipe, seed)
    predictor = _fit_shrunk(training.data.x.take(genes, axis=1), outcome, slope, recipe, seed)
    return FittedSignature(ranked, genes, predictor, slope)


def inner_scores(training: TrainingSet, outcome: Trait, recipe: Recipe, seed: int) -> Array:
    """Each training sample's score by a signature from the others. A signature scores its own samples too boldly for
    cut-offs or risks to be learnt from those."""
    fold_of = assign_folds(strata_of(outcome), training.groups, recipe.evaluation.folds, generator(seed, "risk folds"))
    scores = np.empty(len(fold_of))
    for fold in np.unique(fold_of):
        test = fold_of == fold
        fit = fit_signature(training.take(~test), outcome.take(~test), recipe, derive(seed, "risk", fold))
        scores[test] = fit.predict(training.data.x[test])[:, 0]
    return scores
