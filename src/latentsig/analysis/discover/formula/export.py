"""The final formula, packed with what held-out samples showed about it, and as tables."""

import numpy as np
import pandas as pd

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.result import by_output
from latentsig.analysis.discover.formula.fit import FittedFormula, training_logs
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.signature import Formula
from latentsig.models.formula import sums_at, unexplained_scatter
from latentsig.models.linear import predict_linear
from latentsig.stats.offsets import cohort_levels


def _level_means(outcome: Trait, sums: Array) -> Array:
    """Levels x outputs. A level without samples has the overall mean."""
    means = np.tile(sums.mean(axis=0), (len(outcome.levels), 1))
    for code in np.unique(outcome.codes) if outcome.levels else ():
        means[code] = sums[outcome.codes == code].mean(axis=0)
    return means


def export_formula(
    fitted: FittedFormula, tested: Trait, held_out_sums: Array, predictions: Array, verdict: str
) -> Formula | None:
    """The `tested` samples' sums and predictions come from formulas that never saw them, and each sum is measured from
    its formula's mean training sample. None if there was nothing to weigh, as with a single gene."""
    if not fitted.weights.any():
        return None
    kind = kind_of(tested)
    sums = held_out_sums + fitted.means @ fitted.weights
    if tested.cohorts is not None:
        # What a laboratory adds is judged for each new one, so it is no part of the spread or the calibration.
        levels = cohort_levels(sums, kind.targets(tested), tested.rows_by_cohort())
        sums += fitted.means @ fitted.weights - levels[tested.cohorts]
        predictions = predict_linear(fitted.link, sums)
    level_means = _level_means(tested, sums)
    within_levels = sums - level_means[tested.codes] if tested.levels else sums
    logs = training_logs(fitted.data, fitted.genes, fitted.outcome)
    distances = np.nan_to_num(logs - fitted.means)
    pattern = distances.T @ (distances @ fitted.weights) / len(logs)
    scatter = unexplained_scatter(logs, pattern, fitted.means)
    return Formula(
        places=fitted.genes,
        weights=fitted.weights,
        link=fitted.link,
        cuts=sums_at(fitted.link, kind.cut_points(fitted.outcome, predictions)),
        means=fitted.means,
        centred=fitted.data.centred,
        pattern=pattern,
        scatter=float(np.median(scatter)),
        level_means=level_means,
        within=within_levels.std(axis=0),
        overall=sums.std(axis=0),
        calibration=kind.calibration(tested, predictions),
        verdict=verdict,
    )


def formula_table(cohort: Cohort, fitted: FittedFormula) -> pd.DataFrame:
    weights = by_output("weight", fitted.weights, fitted.outcome.levels)
    return cohort.gene_table(fitted.columns).assign(**weights, mean_log2=fitted.means)


def worked_example(cohort: Cohort, fitted: FittedFormula) -> pd.DataFrame:
    """The first output for a made-up patient, who lies a little above the mean training sample. No real one's values
    are printed."""
    weights = fitted.weights[:, 0]
    logs = (fitted.means + np.sign(weights) / 4).round(1)
    genes = cohort.labels[fitted.columns]
    products = (weights * logs).round(4) + 0.0
    return pd.DataFrame({"gene": genes, "weight": weights, "log2_value": logs + 0.0, "product": products})
