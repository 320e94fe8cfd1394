"""Random gene panels, cross-validated within the new cohort."""

import numpy as np

from latentsig.analysis.common.outcomes import metric_of, shortage, stratified_folds
from latentsig.analysis.common.panels import fit_panel
from latentsig.analysis.common.performance import Null
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.models.predictor import predict
from latentsig.preprocess.normalise import fit_and_normalise, normalise


def _panel_metrics(shared: tuple[Cohort, Trait, Array, int, Recipe], fold: int) -> list[float]:
    cohort, outcome, fold_of, size, recipe = shared
    train = np.flatnonzero(fold_of != fold)
    test = np.flatnonzero(fold_of == fold)
    normaliser, x = fit_and_normalise(cohort.values, train, cohort.scale, recipe.preprocess.gene_wise())
    test_x = normalise(normaliser, cohort.values, test)
    random = generator(recipe.seed, "panels")
    metrics = []
    for index in range(recipe.evaluation.random_panels):
        # The same genes in every fold, as far as each fold keeps them.
        priority = random.random(len(cohort.genes))[normaliser.kept]
        genes = np.argpartition(priority, min(size, x.shape[1]) - 1)[:size]
        model = fit_panel(x[:, genes], outcome.take(train), recipe, recipe.seed + index)
        metrics.append(metric_of(outcome.take(test), predict(model, test_x[:, genes])))
    return metrics


def random_panel_null(
    cohort: Cohort, outcome: Trait, matches: list[list[int]], observed: float, recipe: Recipe, runner: Runner
) -> Null | None:
    """`matches` holds the cohort's columns for each of the signature's genes."""
    folds = recipe.evaluation.folds
    if not recipe.evaluation.random_panels or shortage(outcome, cohort.groups, folds):
        return None
    fold_of = stratified_folds(outcome, cohort.groups, folds, generator(recipe.seed, "folds"))
    shared = (cohort, outcome, fold_of, len(matches), recipe)
    by_fold = runner.map(_panel_metrics, shared, range(folds), "Random panels")
    return Null.of(observed, np.mean(by_fold, axis=0))
