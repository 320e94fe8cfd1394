"""The evidence for one score."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from latentsig.analysis.common.performance import Curve
from latentsig.analysis.common.result import Tables
from latentsig.core.arrays import Array
from latentsig.stats.survival import SurvivalCurve

SCORE = "score"
HAZARD_RATIO = "hazard_ratio"
ODDS_RATIO = "odds_ratio"

_DRIFT_P = 0.05
_FEWEST_EVENTS_A_TERM = 5


@dataclass(frozen=True)
class AdjustedEffect:
    """A regression of the outcome on the score, per SD, and on the covariates. `table` has the score first, and its
    second column is named for the `ratio`. `events` counts the rarer outcome among the `patients` that have every
    covariate. The likelihood-ratio test is of the score, given the covariates. Pooled cohorts have none."""

    ratio: str
    table: pd.DataFrame
    covariates: tuple[str, ...]
    patients: int
    events: int
    left_out: int
    likelihood_ratio: tuple[float, float] | None = None
    proportional_hazards_p: float | None = None

    @property
    def of_score(self) -> tuple[float, float, float]:
        """The ratio and its 95% interval."""
        value, low, high = self.table.loc[0, [self.ratio, "low", "high"]]
        return value, low, high

    @property
    def cautions(self) -> list[str]:
        texts = []
        if "proportional_p" in self.table and (p := self.table["proportional_p"].iat[0]) < _DRIFT_P:
            texts.append(
                f"The score's hazard ratio changes over time (p = {p:.2g}), so the one given is an average over this"
                " follow-up."
            )
        if self.covariates and self.events < _FEWEST_EVENTS_A_TERM * len(self.table):
            texts.append(
                f"The adjusted ratios rest on {self.events} events for {len(self.table)} terms, which is too few to"
                " trust them. Give fewer covariates."
            )
        return texts

    @property
    def findings(self) -> dict[str, Any]:
        value, low, high = self.of_score
        test = None
        if self.likelihood_ratio:
            test = dict(zip(("chi_square", "p"), self.likelihood_ratio, strict=True))
        return {
            self.ratio: value,
            "interval": [low, high],
            "adjusted_for": self.covariates,
            "patients": self.patients,
            "likelihood_ratio": test,
            "proportional_hazards_p": self.proportional_hazards_p,
        }


@dataclass(frozen=True)
class RiskGroup:
    """`censored` are the times at which its patients were last seen without the event."""

    name: str
    curve: SurvivalCurve
    censored: Array


@dataclass(frozen=True)
class SurvivalEvidence:
    """The groups are `frozen` if their cut-offs come from training, and are otherwise thirds of these patients.
    Few patients are followed beyond `end`. `by_group` has each group's risk by the `horizon`, observed and predicted,
    and `at_risk` has a column of patients for each."""

    groups: tuple[RiskGroup, ...]
    frozen: bool
    log_rank_p: float
    end: float
    horizon: float
    by_group: pd.DataFrame
    at_risk: pd.DataFrame
    auc: pd.DataFrame
    calibration: pd.DataFrame | None

    @property
    def auc_at_horizon(self) -> float:
        return float(self.auc["auc"][self.auc["time"] == self.horizon].max())

    @property
    def tables(self) -> Tables:
        tables = {"risk_groups": self.by_group, "at_risk": self.at_risk, "time_auc": self.auc}
        return tables if self.calibration is None else tables | {"risk_calibration": self.calibration}

    @property
    def findings(self) -> dict[str, Any]:
        return {"horizon": self.horizon, "auc_at_horizon": self.auc_at_horizon, "log_rank_p": self.log_rank_p}


@dataclass(frozen=True)
class BinaryEvidence:
    """`calibration` has a row for the slope and one for the intercept. It and the `decision_curve` need
    probabilities."""

    share_of_cases: float
    precision_recall: Curve
    average_precision: float
    calibration: pd.DataFrame | None
    decision_curve: pd.DataFrame | None

    @property
    def tables(self) -> Tables:
        curve = self.precision_recall
        tables = {"precision_recall": pd.DataFrame({"recall": curve.x, "precision": curve.y})}
        if self.calibration is not None and self.decision_curve is not None:
            tables |= {"calibration": self.calibration, "decision_curve": self.decision_curve}
        return tables

    @property
    def findings(self) -> dict[str, Any]:
        found: dict[str, Any] = {"average_precision": self.average_precision}
        if self.calibration is not None:
            found |= {f"calibration_{row.measure}": row.value for row in self.calibration.itertuples()}
        return found


@dataclass(frozen=True)
class Evidence:
    """`patients` has the values that the rest comes from. Each later part needs its kind of outcome."""

    participants: pd.DataFrame
    patients: pd.DataFrame
    adjusted: AdjustedEffect | None = None
    survival: SurvivalEvidence | None = None
    binary: BinaryEvidence | None = None
    predictive_values: pd.DataFrame | None = None

    @property
    def tables(self) -> Tables:
        tables = {"participants": self.participants, "patients": self.patients}
        if self.adjusted:
            tables["cox" if self.adjusted.ratio == HAZARD_RATIO else "odds"] = self.adjusted.table
        if self.predictive_values is not None:
            tables["predictive_values"] = self.predictive_values
        part = self.survival or self.binary
        return tables | part.tables if part else tables

    @property
    def cautions(self) -> list[str]:
        return self.adjusted.cautions if self.adjusted and np.isfinite(self.adjusted.of_score[0]) else []

    @property
    def findings(self) -> dict[str, Any]:
        found: dict[str, Any] = {"adjusted": self.adjusted.findings if self.adjusted else None}
        if self.predictive_values is not None:
            found["predictive_values"] = self.predictive_values.to_dict("records")
        part = self.survival or self.binary
        return found | part.findings if part else found
