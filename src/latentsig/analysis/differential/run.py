"""Moderated t-tests between two levels."""

import numpy as np

from latentsig.analysis.common.linear_model import Comparison, gene_model, logged_for_test, testable_genes
from latentsig.analysis.differential.result import Differential
from latentsig.core.cohort import is_logged
from latentsig.core.journal import Journal
from latentsig.core.recipe import Recipe
from latentsig.preprocess.levelling import LEVELLED
from latentsig.stats.basics import false_discovery_rate
from latentsig.stats.groups import Contrasts, fit_groups, voom_weights

# Weights give each gene a system of equations of its own, whose cost grows as the cube of this.
_MOST_WEIGHTED_TERMS = 60


def differential(comparison: Comparison, variance_trend: bool | None, recipe: Recipe, journal: Journal) -> Differential:
    """Unless told, counts get voom weights, linear values a variance trend, and logged values neither."""
    cohort = comparison.cohort
    logged = logged_for_test(comparison, testable_genes(comparison, recipe.preprocess), recipe.preprocess)
    if dropped := len(cohort.genes) - len(logged.genes):
        journal.note(f"{dropped:,} genes are constant, mostly missing or barely expressed, and were not tested.")
    if logged.levelled:
        journal.decide(LEVELLED)
    model = gene_model(comparison, logged.values, logged.sizes)
    terms, weights = 0 if model.covariates is None else model.covariates.shape[1], None
    if model.sizes is not None and not variance_trend and terms <= _MOST_WEIGHTED_TERMS:
        weights = voom_weights(model.y, model.codes, model.covariates, model.sizes)
    trend = weights is None and not is_logged(cohort.scale) if variance_trend is None else variance_trend

    fit = fit_groups(model.y, model.codes, model.covariates, weights)
    change = Contrasts(fit, trend, patients=model.patients).test(np.array([-1.0, 1.0]))
    p = change.p
    table = cohort.gene_table(logged.genes).assign(
        log2fc=change.estimate, t=change.t, p=p, q=false_discovery_rate(p), mean=fit.average
    )
    for doubt in comparison.doubts if (table["q"] <= 0.05).any() else ():
        journal.caution(doubt)
    method = "a moderated t-test" + " with voom precision weights" * (weights is not None)
    method += " with a mean-variance trend" * trend + ", paired by patient" * model.paired
    return Differential(
        table.sort_values("p", kind="stable", ignore_index=True),
        comparison.levels,
        cohort.scale,
        method,
        comparison.adjusted_for,
        logged.levelled,
        comparison.inseparable,
    )
