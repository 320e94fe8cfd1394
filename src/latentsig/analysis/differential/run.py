"""Moderated t-tests between two levels."""

import numpy as np

from latentsig.analysis.common.linear_model import Comparison, gene_model, logged_for_test, testable_genes
from latentsig.analysis.common.result import significant_rows
from latentsig.analysis.differential.result import Differential
from latentsig.analysis.evidence.expression import gene_values
from latentsig.core.cohort import is_logged
from latentsig.core.journal import Journal
from latentsig.core.recipe import Recipe
from latentsig.preprocess.levelling import LEVELLED
from latentsig.preprocess.logscale import Logged
from latentsig.stats.basics import false_discovery_rate
from latentsig.stats.groups import Contrasts, fit_groups, voom_weights

# Weights give each gene a system of equations of its own, whose cost grows as the cube of this.
_MOST_WEIGHTED_TERMS = 60


def _method(weighted: bool, trend: bool, paired: bool) -> str:
    method = "a moderated t-test"
    if weighted:
        method += " with voom precision weights"
    if trend:
        method += " with a mean-variance trend"
    if paired:
        method += ", paired by patient"
    return method


def tested_logs(comparison: Comparison, recipe: Recipe, journal: Journal) -> Logged:
    logged = logged_for_test(comparison, testable_genes(comparison, recipe.preprocess), recipe.preprocess)
    if dropped := len(comparison.cohort.genes) - len(logged.genes):
        journal.note(f"{dropped:,} genes are constant, mostly missing or barely expressed, and were not tested.")
    if logged.levelled:
        journal.decide(LEVELLED)
    return logged


def differential(comparison: Comparison, variance_trend: bool | None, recipe: Recipe, journal: Journal) -> Differential:
    """Unless told, counts get voom weights, linear values a variance trend, and logged values neither."""
    cohort = comparison.cohort
    logged = tested_logs(comparison, recipe, journal)
    model = gene_model(comparison, logged.values, logged.sizes)
    terms = 0 if model.covariates is None else model.covariates.shape[1]
    weights = None
    if model.sizes is not None and not variance_trend and terms <= _MOST_WEIGHTED_TERMS:
        weights = voom_weights(model.y, model.codes, model.covariates, model.sizes)
    if variance_trend is None:
        variance_trend = weights is None and not is_logged(cohort.scale)

    fit = fit_groups(model.y, model.codes, model.covariates, weights)
    change = Contrasts(fit, variance_trend, patients=model.patients).test(np.array([-1.0, 1.0]))
    p = change.p
    table = cohort.gene_table(logged.genes).assign(
        log2fc=change.estimate, t=change.t, p=p, q=false_discovery_rate(p), mean=fit.average
    )
    if len(significant_rows(table)):
        for doubt in comparison.doubts:
            journal.caution(doubt)
    order = np.argsort(p, kind="stable")
    expression = gene_values(cohort, comparison.levels, logged.genes[order], lambda top: logged.values[:, order[top]])
    return Differential(
        table.iloc[order].reset_index(drop=True),
        comparison.levels,
        cohort.scale,
        _method(weights is not None, variance_trend, model.paired),
        comparison.adjusted_for,
        logged.levelled,
        comparison.inseparable,
        pooling=None,
        expression=expression,
    )
