"""Fitting one signature. The final model, each fold and each permutation all call `fit_signature`, on a view that holds
training samples only, so nothing learnt from data can leak."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from latentsig.analysis.common.latent import TrainingData
from latentsig.analysis.common.outcomes import fit_panel, score, strata_of, targets_of
from latentsig.core.arrays import Array, largest
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError
from latentsig.core.fitted import Predictor
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive, generator
from latentsig.models.forest import Growth, permutation_importance
from latentsig.models.linear import fit_ridge, net_weights, predict_linear
from latentsig.models.predictor import predict, shrunk
from latentsig.stats.basics import basis_of, false_discovery_rate, ranks, spearman, unit_columns
from latentsig.stats.moderation import moderate
from latentsig.stats.resampling import assign_folds

# The stand-in is bolder than the predictor, half of which is a forest, so its slope is raised.
_SLOPE_FOLDS, _SLOPE_GAIN, _LEAST_SLOPE = 8, 1.5, 0.1


@dataclass(frozen=True)
class TrainingSet:
    """What a fit may see besides the outcome. `eligible` marks the view's genes that may be chosen."""

    view: TrainingData
    eligible: Array
    groups: Array
    guide: Array | None

    def take(self, rows: Array) -> "TrainingSet":
        return TrainingSet(
            self.view.take(rows), self.eligible, self.groups[rows], None if self.guide is None else self.guide[rows]
        )


@dataclass(frozen=True)
class GeneTests:
    """Each gene's moderated F against the targets, which for one target is the square of the moderated t, and the
    sum of squares that they explain."""

    f: Array
    explained: Array
    terms: int
    df: Array

    def under(self, q: float) -> Array:
        """The differential genes, strongest first."""
        return largest(self.f, int((false_discovery_rate(fdtrc(self.terms, self.df, self.f)) < q).sum()))


@dataclass(frozen=True)
class GeneRanking:
    """`candidates` are columns of the view, best first. `by_unit` holds each kept unit's own."""

    tests: GeneTests
    units: Array
    association: Array
    by_unit: list[Array]
    by_t: Array
    candidates: Array
    importance: Array


@dataclass(frozen=True)
class FittedSignature:
    ranked: GeneRanking
    genes: Array
    predictor: Predictor
    slope: float

    def predict(self, x: Array) -> Array:
        return predict(self.predictor, x[:, self.genes])

    def rival(self, x: Array, outcome: Trait, recipe: Recipe, seed: int) -> Predictor:
        """The same predictor on other columns, shrunk alike: otherwise caution alone would beat them on R2."""
        return shrunk(fit_panel(x, outcome, recipe, seed), outcome.values.mean(), self.slope)


def _test_genes(view: TrainingData, basis: Array) -> GeneTests:
    explained = ((basis.T.astype(np.float32) @ view.x).astype(np.float64) ** 2).sum(axis=0)
    terms, on_log_scale = max(1, basis.shape[1]), view.space.normaliser.spread.astype(np.float64) ** 2
    df = max(1, len(basis) - 1 - terms)
    variances, total_df = moderate(np.maximum(view.squares - explained, 0) * on_log_scale / df, df)
    return GeneTests(explained * on_log_scale / terms / np.maximum(variances, 1e-100), explained, terms, total_df)


def _keep_units(training: TrainingSet, targets: Array, basis: Array, recipe: Recipe) -> tuple[Array, Array]:
    """The units that pass the guide, or those most associated with the outcome; and their signed correlations."""
    usable = training.view.space.latent.usable
    units = training.view.units[:, usable]
    if training.guide is None:
        ranked = unit_columns(ranks(units))
        association = np.linalg.norm(basis.T @ ranked, axis=0) * np.where(
            unit_columns(targets[:, -1]) @ ranked < 0, -1, 1
        )
        count = recipe.units.keep
    else:
        known = ~np.isnan(training.guide)
        association = spearman(units[known], training.guide[known])
        # A fold in which no unit quite passes goes on with its best.
        count = max(1, int((np.abs(association) > recipe.units.min_correlation).sum()))
    kept = largest(np.abs(association), count)
    return usable[kept], association[kept]


def _shares(scores: Array) -> Array:
    scores = np.maximum(scores, 0)
    return scores / (scores.sum() or 1.0)


def rank_genes(training: TrainingSet, targets: Array, recipe: Recipe, seed: int) -> GeneRanking:
    view, latent, eligible = training.view, training.view.space.latent, training.eligible
    basis = basis_of(targets)
    tests = _test_genes(view, basis)
    units, association = _keep_units(training, targets, basis, recipe)

    weights = np.abs(latent.weights[:, units]) if recipe.candidates.absolute else latent.weights[:, units]
    by_unit = [latent.columns[largest(column, recipe.candidates.per_unit)] for column in weights.T]
    by_unit = [genes[eligible[genes]] for genes in by_unit]
    by_t = largest(np.where(eligible, tests.f, -1), min(recipe.candidates.by_t, int(eligible.sum())))
    candidates = np.unique(np.concatenate([*by_unit, by_t]))
    if not len(candidates):
        raise InputError("No gene is a candidate. Raise candidates.by_t or lower units.min_variance in a recipe file.")

    x, settings = view.x.take(candidates, axis=1), recipe.ranking
    forest = permutation_importance(x, targets, Growth(settings.trees, settings.bag), derive(seed, "importance"))
    importance = settings.forest_weight * _shares(forest)
    if settings.net_weight:
        importance += settings.net_weight * _shares(net_weights(x, targets, settings.l1_share, settings.penalty))
    # The strongest plain effects are the genes most likely to be found again; the power keeps the rest out of it.
    effects = tests.explained[candidates] / (float(tests.explained[candidates].max()) or 1.0)
    importance += settings.effect_weight * _shares(effects**settings.effect_power)
    order = np.lexsort((-tests.f[candidates], -importance))
    return GeneRanking(tests, units, association, by_unit, by_t, candidates[order], _shares(importance)[order])


def scores_by_size(
    ranked: GeneRanking, x: Array, outcome: Trait, test_x: Array, test: Trait, recipe: Recipe, seed: int
) -> Array:
    """The held-out metric of the top genes, at each of the recipe's panel sizes."""
    panels = (ranked.candidates[:size] for size in recipe.ranking.sizes)
    return np.array([score(test, predict(fit_panel(x[:, p], outcome, recipe, seed), test_x[:, p])) for p in panels])


def _smallest_good_size(training: TrainingSet, outcome: Trait, recipe: Recipe, seed: int) -> int:
    """The smallest panel within one standard error of the best, by cross-validation inside the training samples."""
    fold_of = assign_folds(strata_of(outcome), training.groups, recipe.evaluation.folds, generator(seed, "inner folds"))
    scores = []
    for fold in np.unique(fold_of):
        test = fold_of == fold
        inner, known = training.take(~test), outcome.take(~test)
        ranked = rank_genes(inner, targets_of(known), recipe, derive(seed, "inner", fold))
        scores.append(
            scores_by_size(ranked, inner.view.x, known, training.view.x[test], outcome.take(test), recipe, seed)
        )
    table, sizes = np.array([row for row in scores if np.isfinite(row).all()]), np.array(recipe.ranking.sizes)
    if len(table) < 2:
        return int(sizes.max())
    means = table.mean(axis=0)
    return int(sizes[means >= means.max() - table[:, means.argmax()].std(ddof=1) / np.sqrt(len(table))].min())


def _held_out_slope(training: TrainingSet, outcome: Trait, size: int, recipe: Recipe, seed: int) -> float:
    """How far predictions from chosen genes can be believed. Genes fit the samples that chose them too well, so on new
    ones a number is predicted too boldly. A quick stand-in (top correlations, ridge) measures that on inner folds."""
    x, y, deviations = training.view.x, outcome.values, np.sqrt(np.maximum(training.view.squares, 1e-30))
    fold_of = assign_folds(strata_of(outcome), training.groups, _SLOPE_FOLDS, generator(seed, "slope"))
    inner = np.unique(fold_of)[:, None] != fold_of
    centred = (y - (inner @ y / inner.sum(axis=1))[:, None]) * inner
    bold, actual = np.empty(len(y)), np.empty(len(y))
    for rows, pulls in zip(inner, centred.astype(np.float32) @ x, strict=True):
        panel = x[:, largest(np.abs(pulls) / deviations * training.eligible, size)]
        model = fit_ridge(panel[rows], y[rows, None], recipe.prediction.ridge * size, logistic=False)
        bold[~rows], actual[~rows] = np.array([predict_linear(model, panel[~rows])[:, 0], y[~rows]]) - y[rows].mean()
    return float(np.clip(_SLOPE_GAIN * bold @ actual / (float(bold @ bold) or 1.0), _LEAST_SLOPE, 1))


def fit_signature(training: TrainingSet, outcome: Trait, recipe: Recipe, seed: int) -> FittedSignature:
    ranked, size = rank_genes(training, targets_of(outcome), recipe, seed), recipe.ranking.genes
    genes = ranked.candidates[: size if isinstance(size, int) else _smallest_good_size(training, outcome, recipe, seed)]
    shrinking = outcome.kind == "continuous" and recipe.prediction.shrink
    slope = _held_out_slope(training, outcome, len(genes), recipe, seed) if shrinking else 1.0
    predictor = shrunk(fit_panel(training.view.x[:, genes], outcome, recipe, seed), outcome.values.mean(), slope)
    return FittedSignature(ranked, genes, predictor, slope)
