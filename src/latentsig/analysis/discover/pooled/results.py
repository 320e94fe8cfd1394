"""What leaving each cohort out shows about the formula."""

import numpy as np
import pandas as pd

from latentsig.analysis.cohorts.performance import AcrossCohorts, CohortTest, across_cohorts
from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.replicates import by_patient
from latentsig.analysis.discover.cross_validation import CrossValidation
from latentsig.analysis.discover.folds import FoldResult
from latentsig.analysis.discover.pooled.design import PooledDesign
from latentsig.analysis.discover.study import FORMULA
from latentsig.analysis.discover.tables.predictions import prediction_table


def _cohort_test(name: str, fold: FoldResult, validation: CrossValidation, gets_calls: bool) -> CohortTest:
    outcome = validation.outcome
    kind = kind_of(outcome)
    tested = outcome.take(fold.split.test)
    value = validation.metric_in(fold, FORMULA)
    patients, predictions = by_patient(tested, fold.predictions[FORMULA])
    calls = None
    thresholds = None
    if gets_calls:
        threshold = kind.threshold(outcome.take(fold.split.train))
        calls = kind.calls(outcome.levels, predictions, threshold)
        thresholds = None if threshold is None else np.full(len(predictions), threshold)
    diagnostics = kind.diagnose(patients, predictions, calls, thresholds)
    return CohortTest(name, kind.performance(tested, value, value, value), diagnostics)


def cohorts_left_out(design: PooledDesign, validation: CrossValidation) -> AcrossCohorts:
    each = zip(design.meta.cohorts, validation.folds, design.study.gets_calls(), strict=True)
    return across_cohorts(
        validation.outcome, [_cohort_test(name, fold, validation, calls) for name, fold, calls in each]
    )


def predictions_by_cohort(design: PooledDesign, validation: CrossValidation) -> pd.DataFrame:
    table = prediction_table(validation, FORMULA, design.own_ids)
    cohorts = np.asarray(validation.outcome.cohorts)
    table.insert(1, "cohort", np.array(design.meta.cohorts, object)[cohorts])
    if "predicted" in table and not design.study.gets_calls().all():
        table["predicted"] = table["predicted"].astype("Int64").where(design.study.gets_calls()[cohorts])
    return table
