"""Each gene's shape across stages, by the default test and by the paper's filter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from latentsig.analysis.common.linear_model import Comparison, gene_model, logged_for_test, testable_genes
from latentsig.core.arrays import Array, blocks, column_deviations
from latentsig.core.cohort import is_logged
from latentsig.core.errors import InputError
from latentsig.core.recipe import Recipe
from latentsig.stats.basics import false_discovery_rate
from latentsig.stats.groups import Contrasts, fit_groups
from latentsig.stats.monotone import LABELS, Filtered, Shapes, label_genes, published_filter, shape_tests


@dataclass(frozen=True)
class TrendTests:
    """`genes` index the cohort's, and the other arrays follow them. `margins` are half the 95% intervals of `means`."""

    genes: Array
    means: Array
    margins: Array
    shapes: Shapes
    q: Array
    labels: Array
    paired: bool
    levelled: bool


def shapes_of(comparison: Comparison, wanted: Array, recipe: Recipe, also: Array | None = None) -> TrendTests:
    """The default test, of the `wanted` genes; library sizes come from all. Genes in `also` that it would filter out
    get their means, and p-values of 1."""
    cohort, settings, stages = comparison.cohort, recipe.trend, len(comparison.levels.levels)
    usable = testable_genes(comparison, recipe.preprocess)
    if not wanted[usable].any():
        raise InputError(
            f"{cohort.source}: no gene of that biotype is expressed. Choose another, or leave out --biotype."
        )
    genes = usable[wanted[usable]] if also is None else np.union1d(usable[wanted[usable]], also)
    logged = logged_for_test(comparison, usable, recipe.preprocess, genes)
    model = gene_model(comparison, logged.values)
    fit = fit_groups(model.y, model.codes, model.covariates)
    tests = Contrasts(fit, trend=not is_logged(cohort.scale), floor=settings.variance_floor, patients=model.patients)
    shapes = shape_tests(tests, stages, settings.rho, settings.veto, settings.kappa)

    tested, q = np.isin(logged.genes, usable), np.ones(shapes.p.shape)
    shapes = Shapes(
        shapes.direction, np.where(tested[:, None], shapes.p, 1), np.where(tested, shapes.strength, -np.inf)
    )
    q[tested] = np.column_stack([false_discovery_rate(p) for p in shapes.p[tested].T])
    deviations = np.sqrt(fit.squares / fit.freedom * np.diagonal(fit.unscaled, axis1=1, axis2=2))
    margins = deviations * stdtrit(np.maximum(fit.freedom.max(axis=0), 1), 0.975)
    return TrendTests(
        logged.genes, fit.means, margins, shapes, q, label_genes(q, settings.alpha), model.paired, logged.levelled
    )


def published_calls(comparison: Comparison, wanted: Array, recipe: Recipe) -> Filtered:
    """The paper's filter on every gene that varies: values as supplied (CPM for counts), z-scored, with no
    covariate."""
    cohort = comparison.cohort
    values = cohort.values[:]
    varying = np.flatnonzero(wanted & (np.fmax.reduce(values) > np.fmin.reduce(values)))
    if not len(varying):
        return Filtered(np.zeros(len(wanted), int), 0)
    z = values.take(varying, axis=1)
    if cohort.scale == "counts":
        z *= 1e6 / np.maximum(np.nansum(values, axis=1, keepdims=True), 1)
    for part in blocks(z.shape[1], len(z)):
        block = z[:, part]
        block -= np.nanmean(block, axis=0)
        np.nan_to_num(block, copy=False)
        block /= np.maximum(column_deviations(block), 1e-30)
    found, calls = (
        published_filter(z, comparison.levels.codes, recipe.trend.published_q),
        np.zeros(values.shape[1], int),
    )
    calls[varying] = found.calls
    return Filtered(calls, found.shared)


def trend_table(comparison: Comparison, tested: TrendTests, calls: Array, biotypes: Array) -> pd.DataFrame:
    """In the order of `tested.genes`."""
    levels, means = comparison.levels.levels, tested.means
    words = np.array(["", "up", "down"], object)
    columns = {
        "biotype": biotypes[tested.genes],
        "label": tested.labels,
        "direction": words[tested.shapes.direction],
        "published_call": words[calls[tested.genes]],
        **{f"mean_{level}": means[:, k] for k, level in enumerate(levels)},
        **{f"lfc_{level}": means[:, k] - means[:, 0] for k, level in enumerate(levels) if k},
        "net_lfc": means[:, -1] - means[:, 0],
        "late_lfc": means[:, -1] - means[:, 1],
    }
    for k, label in enumerate(LABELS):
        columns |= {f"p_{label}": tested.shapes.p[:, k], f"q_{label}": tested.q[:, k]}
    return comparison.cohort.gene_table(tested.genes).assign(**columns)


def profile_table(comparison: Comparison, tested: TrendTests, rows: Array) -> pd.DataFrame:
    levels, means, margins = comparison.levels.levels, tested.means[rows].ravel(), tested.margins[rows].ravel()
    table = comparison.cohort.gene_table(np.repeat(tested.genes[rows], len(levels)))
    return table.assign(level=list(levels) * len(rows), mean=means, low=means - margins, high=means + margins)
