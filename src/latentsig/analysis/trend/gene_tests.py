"""Each gene's shape across stages."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from latentsig.analysis.common.linear_model import Comparison, gene_model, logged_for_test, testable_genes
from latentsig.core.arrays import Array
from latentsig.core.cohort import is_logged
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.recipe import Recipe, TrendSettings
from latentsig.preprocess.levelling import LEVELLED
from latentsig.stats.basics import false_discovery_rate
from latentsig.stats.groups import Contrast, Contrasts, GroupFit, fit_groups
from latentsig.stats.monotone import Shapes, StageTest, Weigh, label_genes, shape_tests

NONE_OF_BIOTYPE = "no gene of that biotype is expressed. Choose another, or leave out --biotype."


@dataclass(frozen=True)
class StageFit:
    """One cohort's stage means. `sizes` are its patients in each of the study's stages, some of which it may lack."""

    fit: GroupFit
    contrasts: Contrasts
    sizes: Array
    paired: bool

    @staticmethod
    def of(comparison: Comparison, logs: Array, present: Array | None = None) -> "StageFit":
        """`present` marks the study's stages that are the comparison's levels, if not all are."""
        model = gene_model(comparison, logs)
        fit = fit_groups(model.y, model.codes, model.covariates)
        trend = not is_logged(comparison.cohort.scale)
        sizes = np.bincount(model.codes)
        if present is not None:
            sizes = np.where(present, sizes[present.cumsum() - 1], 0)
        return StageFit(fit, Contrasts(fit, trend, unequal=True, patients=model.patients), sizes, model.paired)

    def allows(self, contrast: Array) -> bool:
        return bool(np.isfinite(contrast).all() and not contrast[self.sizes == 0].any())

    def test(self, weigh: Weigh) -> Contrast:
        return self.contrasts.test(weigh(self.sizes)[self.sizes > 0])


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


def labelled_shapes(
    test: StageTest, stages: int, tested: Array, settings: TrendSettings
) -> tuple[Shapes, Array, Array]:
    """The shapes, their q-values and their labels. Genes that are not `tested` get p-values of 1."""
    shapes = shape_tests(test, stages, settings.rho, settings.veto, settings.kappa)
    p = np.where(tested[:, None], shapes.p, 1)
    q = np.ones(p.shape)
    q[tested] = np.column_stack([false_discovery_rate(column) for column in p[tested].T])
    return replace(shapes, p=p, strength=np.where(tested, shapes.strength, -np.inf)), q, label_genes(q, settings.alpha)


def shapes_of(comparison: Comparison, wanted: Array, recipe: Recipe, also: Array | None = None) -> TrendTests:
    """The default test, of the `wanted` genes; library sizes come from all. Genes in `also` that it would filter out
    get their means, and p-values of 1."""
    usable = testable_genes(comparison, recipe.preprocess)
    if not wanted[usable].any():
        raise InputError(f"{comparison.cohort.source}: {NONE_OF_BIOTYPE}")
    genes = usable[wanted[usable]]
    if also is not None:
        genes = np.union1d(genes, also)
    logged = logged_for_test(comparison, usable, recipe.preprocess, genes)
    stages = StageFit.of(comparison, logged.values)
    shapes, q, labels = labelled_shapes(stages.test, len(stages.sizes), np.isin(logged.genes, usable), recipe.trend)
    fit = stages.fit
    deviations = np.sqrt(fit.squares / fit.freedom * np.diagonal(fit.unscaled, axis1=1, axis2=2))
    margins = deviations * scipy.special.stdtrit(np.maximum(fit.freedom.max(axis=0), 1), 0.975)
    return TrendTests(logged.genes, fit.means, margins, shapes, q, labels, stages.paired, logged.levelled)


def announce_tests(tested: TrendTests, genes: int, journal: Journal) -> None:
    passed = np.isfinite(tested.shapes.strength).sum()
    journal.note(f"{passed:,} of {genes:,} genes pass the filters and were tested.")
    if tested.levelled:
        journal.decide(LEVELLED)
