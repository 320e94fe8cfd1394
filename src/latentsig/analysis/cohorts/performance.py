"""A score's performance in each of several cohorts, and pooled over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd
import scipy

from latentsig.analysis.cohorts.meta import ForestRows
from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.performance import Curve, Decision, Diagnostics, Hazard, Performance
from latentsig.analysis.common.replicates import without_replicates
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import examples
from latentsig.stats.meta import (
    FEWEST_FOR_HETEROGENEITY,
    RandomEffects,
    deleted_residuals,
    pooled_log_ratio,
    random_effects,
)

# The chance that any cohort is flagged, where none differs.
_FLAG_LEVEL = 0.05
_WORSE = "worse than the others"
_BETTER = "better than the others"
_REVERSED = "runs the other way"


def _variances(outcome: Trait) -> Array:
    patients = without_replicates(outcome)
    kind = kind_of(outcome)
    return np.array([kind.stabilised_variance(patients.take(rows)) for rows in patients.rows_by_cohort()])


def _pooled(outcome: Trait, metrics: Array) -> RandomEffects:
    variances = _variances(outcome)
    return random_effects(kind_of(outcome).stabilised(metrics), variances if metrics.ndim == 1 else variances[:, None])


def overall_metric(outcome: Trait, metrics: Array) -> Array:
    """From folds x runs, their means; from cohorts x runs, their random-effects means."""
    if outcome.cohorts is None:
        return metrics.mean(axis=0)
    kind = kind_of(outcome)
    return kind.unstabilised(_pooled(outcome, np.nan_to_num(metrics, nan=kind.chance)).effect)


def pooled_z(outcome: Trait, metrics: Array) -> float:
    """How many standard errors the cohorts' pooled metric lies above chance."""
    kind = kind_of(outcome)
    pooled = _pooled(outcome, metrics)
    return float((pooled.effect - kind.stabilised(np.array(kind.chance))) / pooled.widened_error)


def pooled_performance(outcome: Trait, metrics: Array) -> Performance:
    """From the metric in each of the outcome's cohorts."""
    kind = kind_of(outcome)
    pooled = _pooled(outcome, metrics)
    value, low, high = kind.unstabilised(np.array([pooled.effect, *pooled.interval()])).tolist()
    return Performance(kind.metric, kind.label, kind.chance, value, low, high)


@dataclass(frozen=True)
class CohortTest:
    """A score in one cohort that took no part in its training."""

    name: str
    performance: Performance
    diagnostics: Diagnostics


@dataclass(frozen=True)
class AcrossCohorts:
    """`table` has a row for each of the `tests`. `prediction` is the 95% interval for the next cohort. It and `i2` need
    three cohorts. `diagnostics` are those of all the cohorts together."""

    tests: Sequence[CohortTest]
    table: pd.DataFrame
    performance: Performance
    i2: float | None
    prediction: tuple[float, float] | None
    diagnostics: Diagnostics

    @property
    def forest(self) -> ForestRows:
        pooled = self.performance
        return ForestRows("", self.table, pooled.value, (pooled.low, pooled.high), self.prediction)

    @property
    def calls(self) -> pd.Series:
        """The balanced accuracy of each cohort that got calls."""
        return self.table.get("balanced_accuracy", pd.Series([], dtype=float)).dropna()

    @property
    def cautions(self) -> list[str]:
        texts = []
        label = self.performance.label
        for row in self.table[self.table["flag"] != ""].itertuples():
            found = f"{label} {row.value:.2f}, {row.low:.2f} to {row.high:.2f}"
            if row.flag == _REVERSED:
                texts.append(f"In {row.cohort} the score {_REVERSED} ({found}). Check how its outcome is coded.")
            else:
                texts.append(f"{row.cohort} disagrees with the rest: the score does {row.flag} there ({found}).")
        if self.prediction is None:
            texts.append(
                f"With only {examples(self.table['cohort'])}, heterogeneity between cohorts cannot be estimated: there"
                " is no I\u00b2 and no prediction interval for another cohort. The confidence interval describes only"
                " these cohorts."
            )
        return texts

    @property
    def findings(self) -> dict[str, Any]:
        calls = self.calls
        accuracy = {"mean": calls.mean(), "lowest": calls.min(), "highest": calls.max()} if len(calls) else None
        return {
            "i2": self.i2,
            "prediction_interval": self.prediction,
            "balanced_accuracy": accuracy,
            "cohorts": len(self.table),
            "disagreeing": list(self.table["cohort"][self.table["flag"] != ""]),
        }


def _flags(outcome: Trait, table: pd.DataFrame) -> Array:
    kind = kind_of(outcome)
    values = kind.stabilised(table["value"].to_numpy())
    variances = _variances(outcome)
    limit = -scipy.special.ndtri(_FLAG_LEVEL / 2 / len(table))
    from_chance = (values - kind.stabilised(np.array(kind.chance))) / np.sqrt(variances)
    from_others = np.zeros(len(table))
    if len(table) >= FEWEST_FOR_HETEROGENEITY:
        from_others = deleted_residuals(values, variances)
    return np.select(
        [from_chance < -limit, from_others < -limit, from_others > limit], [_REVERSED, _WORSE, _BETTER], ""
    )


def _row(test: CohortTest, outcome: Trait) -> dict[str, Any]:
    result = test.performance
    found = test.diagnostics
    row = {
        "cohort": test.name,
        "samples": len(outcome.values),
        "value": result.value,
        "low": result.low,
        "high": result.high,
    }
    if found.decision:
        row |= {"sensitivity": found.decision.sensitivity, "specificity": found.decision.specificity}
    if found.confusion is not None:
        counts = found.confusion.to_numpy()
        present = counts.sum(axis=1) > 0
        row["balanced_accuracy"] = (counts.diagonal()[present] / counts.sum(axis=1)[present]).mean()
    if found.hazard:
        row["hazard_ratio"] = found.hazard.ratio
    return row


def _mean_decision(decisions: Sequence[Decision]) -> Decision | None:
    """Each cohort counts alike, since the cut is as right or as wrong for all samples of one laboratory."""
    if not decisions:
        return None
    return Decision(
        threshold=float(np.mean([one.threshold for one in decisions])),
        sensitivity=float(np.mean([one.sensitivity for one in decisions])),
        specificity=float(np.mean([one.specificity for one in decisions])),
        brier=float(np.mean([one.brier for one in decisions])),
        calibration=pd.concat([one.calibration for one in decisions]).groupby(level=0).mean(),
    )


def _pooled_hazard(hazards: Sequence[Hazard]) -> Hazard | None:
    limits = np.array([(one.ratio, one.low, one.high) for one in hazards if one.high > one.low])
    return Hazard(*pooled_log_ratio(limits).ratio()) if len(limits) else None


def _together(tests: Sequence[CohortTest]) -> Diagnostics:
    each = [test.diagnostics for test in tests]
    confusions = [found.confusion for found in each if found.confusion is not None]
    curves = []
    if all(len(found.curves) == 1 and not found.hazard for found in each):
        curves = [
            Curve(test.name, found.curves[0].x, found.curves[0].y) for test, found in zip(tests, each, strict=True)
        ]
    return Diagnostics(
        curves=tuple(curves),
        confusion=reduce(add, confusions) if confusions else None,
        decision=_mean_decision([found.decision for found in each if found.decision]),
        hazard=_pooled_hazard([found.hazard for found in each if found.hazard]),
    )


def across_cohorts(outcome: Trait, tests: Sequence[CohortTest]) -> AcrossCohorts:
    """`tests` follow the outcome's cohorts."""
    rows = [_row(test, outcome.take(rows)) for test, rows in zip(tests, outcome.rows_by_cohort(), strict=True)]
    table = pd.DataFrame(rows)
    metrics = table["value"].to_numpy()
    pooled = _pooled(outcome, metrics)
    i2 = None
    prediction = None
    if limits := pooled.prediction_interval():
        i2 = float(pooled.i2)
        low, high = kind_of(outcome).unstabilised(np.array(limits)).tolist()
        prediction = (low, high)
    table = table.assign(weight=pooled.weights, flag=_flags(outcome, table))
    return AcrossCohorts(tests, table, pooled_performance(outcome, metrics), i2, prediction, _together(tests))
