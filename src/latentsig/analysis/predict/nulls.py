"""Random gene panels that resemble the signature, cross-validated within the new cohort."""

from functools import reduce

import numpy as np

from latentsig.analysis.common.outcomes import metric_of, shortage, stratified_folds
from latentsig.analysis.common.panels import GeneMoments, draw_panels, fit_panel
from latentsig.analysis.common.performance import Null
from latentsig.core.arrays import Array, sums_of_squares
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.fitted import Normaliser
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.models.predictor import predict
from latentsig.preprocess.normalise import fit_and_normalise, fit_normaliser, normalise


def matched_random_panels(cohort: Cohort, matches: list[list[int]], usable: Array, recipe: Recipe) -> Array | None:
    """Panels of the cohort's `usable` columns, one a row, matched on mean and variance in this cohort to the
    signature's genes that are among them. None if none is."""
    rows = np.arange(len(cohort.samples))
    normaliser, x = fit_and_normalise(cohort.values, rows, cohort.scale, recipe.preprocess.gene_wise())
    kept = normaliser.kept
    pool = np.intersect1d(kept, usable)
    # A gene that several columns measure is stood for by the first.
    firsts = [np.intersect1d(np.array(columns, np.intp), pool)[:1] for columns in matches]
    signature = np.unique(np.concatenate(firsts))
    if not len(signature):
        return None
    places = draw_panels(
        kept.searchsorted(signature),
        kept.searchsorted(pool),
        recipe.evaluation.random_panels,
        generator(recipe.seed, "panels"),
        matched_on=GeneMoments.of(normaliser, x, sums_of_squares(x)),
    )
    return kept[places]


def _panel_metrics(shared: tuple[Cohort, Trait, Array, Recipe], fold: tuple[Array, Normaliser]) -> list[float]:
    cohort, outcome, panels, recipe = shared
    held_out, normaliser = fold
    x = normalise(normaliser, cohort.values, np.flatnonzero(~held_out))
    test_x = normalise(normaliser, cohort.values, np.flatnonzero(held_out))
    train_outcome = outcome.take(~held_out)
    test_outcome = outcome.take(held_out)
    metrics = []
    for index, genes in enumerate(normaliser.kept.searchsorted(panels)):
        model = fit_panel(x[:, genes], train_outcome, recipe, recipe.seed + index)
        metrics.append(metric_of(test_outcome, predict(model, test_x[:, genes])))
    return metrics


def random_panel_null(
    cohort: Cohort, outcome: Trait, matches: list[list[int]], observed: float, recipe: Recipe, runner: Runner
) -> Null | None:
    """`matches` holds the cohort's columns for each of the signature's genes. Like the signature, a panel has the same
    genes in every fold."""
    count = recipe.evaluation.folds
    no_other_genes = len(cohort.genes) < 2 * len(matches)
    if not recipe.evaluation.random_panels or no_other_genes or shortage(outcome, cohort.groups, count):
        return None
    fold_of = stratified_folds(outcome, cohort.groups, count, generator(recipe.seed, "folds"))
    folds = []
    for fold in range(count):
        held_out = fold_of == fold
        train = np.flatnonzero(~held_out)
        normaliser, _ = fit_normaliser(cohort.values, train, cohort.scale, recipe.preprocess.gene_wise())
        folds.append((held_out, normaliser))
    kept_by_all = reduce(np.intersect1d, [normaliser.kept for _, normaliser in folds])
    panels = matched_random_panels(cohort, matches, kept_by_all, recipe)
    if panels is None:
        return None
    shared = cohort, outcome, panels, recipe
    by_fold = runner.map(_panel_metrics, shared, folds, "Random panels", mostly_python=True)
    return Null.of(observed, np.mean(by_fold, axis=0))
