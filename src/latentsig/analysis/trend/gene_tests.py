"""Each gene's shape across stages."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from latentsig.analysis.common.linear_model import Comparison, gene_model, logged_for_test, testable_genes
from latentsig.core.arrays import Array
from latentsig.core.cohort import is_logged
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.recipe import Recipe
from latentsig.preprocess.levelling import LEVELLED
from latentsig.stats.basics import false_discovery_rate
from latentsig.stats.groups import Contrasts, fit_groups
from latentsig.stats.monotone import Shapes, label_genes, shape_tests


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
    cohort = comparison.cohort
    settings = recipe.trend
    usable = testable_genes(comparison, recipe.preprocess)
    if not wanted[usable].any():
        raise InputError(
            f"{cohort.source}: no gene of that biotype is expressed. Choose another, or leave out --biotype."
        )
    genes = usable[wanted[usable]]
    if also is not None:
        genes = np.union1d(genes, also)
    logged = logged_for_test(comparison, usable, recipe.preprocess, genes)
    model = gene_model(comparison, logged.values)
    fit = fit_groups(model.y, model.codes, model.covariates)
    tests = Contrasts(fit, trend=not is_logged(cohort.scale), floor=settings.variance_floor, patients=model.patients)
    shapes = shape_tests(tests, len(comparison.levels.levels), settings.rho, settings.veto, settings.kappa)

    tested = np.isin(logged.genes, usable)
    p = np.where(tested[:, None], shapes.p, 1)
    strength = np.where(tested, shapes.strength, -np.inf)
    shapes = Shapes(shapes.direction, p, strength)
    q = np.ones(p.shape)
    q[tested] = np.column_stack([false_discovery_rate(column) for column in p[tested].T])
    deviations = np.sqrt(fit.squares / fit.freedom * np.diagonal(fit.unscaled, axis1=1, axis2=2))
    margins = deviations * stdtrit(np.maximum(fit.freedom.max(axis=0), 1), 0.975)
    return TrendTests(
        logged.genes, fit.means, margins, shapes, q, label_genes(q, settings.alpha), model.paired, logged.levelled
    )


def announce_tests(tested: TrendTests, genes: int, journal: Journal) -> None:
    passed = np.isfinite(tested.shapes.strength).sum()
    journal.note(f"{passed:,} of {genes:,} genes pass the filters and were tested.")
    if tested.levelled:
        journal.decide(LEVELLED)
