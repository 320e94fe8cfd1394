"""Two classes: whether scores can be read as probabilities, and what acting on them would gain."""

import numpy as np
import pandas as pd

from latentsig.analysis.common.calibration import log_odds_of
from latentsig.analysis.common.performance import Curve, Decision
from latentsig.analysis.evidence.inputs import ScoredPatients
from latentsig.analysis.evidence.result import BinaryEvidence
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.stats.decisions import average_precision, net_benefit, precision_recall, predictive_value
from latentsig.stats.likelihood import logistic_regression
from latentsig.stats.meta import Z_95

_THRESHOLDS = np.arange(1, 96) / 100


def _calibration(cases: Array, probabilities: Array) -> pd.DataFrame:
    """The slope of the outcome's log-odds on the score's, and the intercept with that slope held at 1 (Cox 1958)."""
    log_odds = log_odds_of(probabilities)
    fits = {
        "slope": logistic_regression(cases, log_odds[:, None]),
        "intercept": logistic_regression(cases, np.empty((len(cases), 0)), log_odds),
    }
    rows = [
        (name, *(fit.coefficients[-1] + Z_95 * fit.errors[-1] * np.array([0, -1, 1]))) for name, fit in fits.items()
    ]
    return pd.DataFrame(rows, columns=["measure", "value", "low", "high"])


def binary_evidence(patients: ScoredPatients) -> BinaryEvidence:
    cases = patients.outcome.values == 1
    recall, precision = precision_recall(cases, patients.scores)
    calibration = None
    decision_curve = None
    if (probabilities := patients.probabilities) is not None:
        calibration = _calibration(cases.astype(float), probabilities)
        decision_curve = pd.DataFrame(
            {
                "threshold": _THRESHOLDS,
                "net_benefit": net_benefit(cases, probabilities, _THRESHOLDS),
                "treat_all": net_benefit(cases, np.ones(len(cases)), _THRESHOLDS),
            }
        )
    curve = Curve("signature", recall, precision)
    return BinaryEvidence(float(cases.mean()), curve, average_precision(recall, precision), calibration, decision_curve)


def predictive_values(outcome: Trait, decision: Decision, prevalence: float | None) -> pd.DataFrame:
    """At the prevalence that is asked for, if any, and then at these patients' own."""
    controls, cases = np.bincount(outcome.codes, minlength=2)
    sensitivity = decision.sensitivity
    specificity = decision.specificity
    rows = []
    for share in filter(None, (prevalence, cases / (cases + controls))):
        positive = predictive_value(sensitivity, 1 - specificity, (cases, controls), share)
        negative = predictive_value(specificity, 1 - sensitivity, (controls, cases), 1 - share)
        rows.append((share, sensitivity, specificity, *positive, *negative))
    columns = ["prevalence", "sensitivity", "specificity", "ppv", "ppv_low", "ppv_high", "npv", "npv_low", "npv_high"]
    return pd.DataFrame(rows, columns=columns)
