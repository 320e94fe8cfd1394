"""Published signatures beside ours, on the same held-out samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.analysis.common.links import fit_link
from latentsig.analysis.common.outcomes import kind_of, metric_of, targets_of
from latentsig.analysis.common.published import AppliedWeights, apply_weights
from latentsig.analysis.discover.cross_validation import CrossValidation
from latentsig.analysis.discover.study import FORMULA, SIGNATURE
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.recipe import FormulaSettings
from latentsig.core.signature import COVERAGE_FLOOR, GeneWeights, Signature
from latentsig.models.linear import predict_linear
from latentsig.stats.basics import centred_within


@dataclass(frozen=True)
class PublishedSums:
    """Which of a signature's genes were `found`, and its sum for each sample of the study."""

    found: Array
    sums: Array


Applied = dict[str, PublishedSums]


def _is_covered(result: AppliedWeights) -> bool:
    return bool(result.coverage.max() >= COVERAGE_FLOOR and not np.isnan(result.sums).all())


def apply_published(tables: Sequence[GeneWeights], cohorts: Sequence[Cohort], journal: Journal) -> Applied:
    """By name, those that every cohort measures well enough."""
    applied = {}
    poorest = cohorts[0]
    for table in tables:
        if table.columns:
            raise InputError(f'--compare takes one weight per gene, and "{table.name}" has several. Keep one column.')
        results = [apply_weights(table, cohort) for cohort in cohorts]
        short = [cohort for cohort, result in zip(cohorts, results, strict=True) if not _is_covered(result)]
        if short:
            poorest = short[0]
            continue
        found = np.any([result.found for result in results], axis=0)
        applied[table.name] = PublishedSums(found, np.vstack([result.sums for result in results]))
    lacking = [table.name for table in tables if table.name not in applied]
    if lacking and not applied:
        raise InputError(
            f"{poorest.source} lacks too many genes of every signature in --compare ({examples(lacking)}). Give"
            " --annotation if its ids are probes."
        )
    if lacking:
        journal.caution(f"Too few of their genes are measured to compare {examples(lacking)}.")
    return applied


def _fold_metric(sums: Array, outcome: Trait, train: Array, test: Array, settings: FormulaSettings) -> float:
    """A signature keeps its direction. Among several classes it has none, so the training samples give it one."""
    kind = kind_of(outcome)
    training = outcome.take(train)
    targets = kind.targets(training)
    typical = np.ma.masked_invalid(sums[train]).mean(axis=0).filled(0)
    sums = np.where(np.isnan(sums), typical, sums).repeat(targets.shape[1], axis=1)
    if kind.is_nominal:
        sums = sums * np.where(
            ((sums[train] - typical) * (targets_of(training) - targets.mean(axis=0))).sum(axis=0) < 0, -1, 1
        )
    link = fit_link(centred_within(sums[train], training.cohorts), training, settings)
    return metric_of(outcome.take(test), predict_linear(link, sums[test]))


def compared_table(
    applied: Applied, model: Signature, validation: CrossValidation, settings: FormulaSettings
) -> pd.DataFrame | None:
    """Our two scores, then the others from best to worst. `formula_gain` is the paired difference over folds."""
    if not applied:
        return None
    metric = kind_of(model).metric
    by_formula = validation.metrics(FORMULA)

    def row(name: str, by_fold: Array, genes: int, found: int) -> dict[str, object]:
        performance = validation.performance(by_fold)
        gain_low, gain_high = validation.interval(by_formula - by_fold)
        return {
            "signature": name,
            metric: performance.value,
            "low": performance.low,
            "high": performance.high,
            "genes": genes,
            "found": found,
            "formula_gain": float((by_formula - by_fold).mean()),
            "gain_low": gain_low,
            "gain_high": gain_high,
        }

    formula_size = len(validation.folds[0].formula_genes)
    ours = [
        row("latentsig formula", by_formula, formula_size, formula_size),
        row("latentsig model", validation.metrics(SIGNATURE), len(model.genes), len(model.genes)),
    ]
    splits = [fold.split for fold in validation.folds]
    theirs = []
    for name, result in applied.items():
        by_fold = [_fold_metric(result.sums, validation.outcome, split.train, split.test, settings) for split in splits]
        theirs.append(row(name, np.array(by_fold), len(result.found), int(result.found.sum())))
    ranked = pd.DataFrame(theirs).sort_values(metric, ascending=False, kind="stable")
    return pd.concat([pd.DataFrame(ours), ranked], ignore_index=True)
