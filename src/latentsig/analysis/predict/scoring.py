"""From a signature's inputs to scores and calls."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.analysis.common.calibration import calibrated
from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.evidence.absolute_risk import absolute_risks
from latentsig.analysis.predict.formula import Anchor, AppliedFormula
from latentsig.core.arrays import Array
from latentsig.core.fitted import StageModel
from latentsig.core.odds import expit, logit
from latentsig.core.signature import Signature
from latentsig.models.linear import predict_linear
from latentsig.models.ordinal import stage_probabilities, stage_scores
from latentsig.models.predictor import predict

# A call is firm if it survives a move of so many standard errors (90% on one side). Even in the training laboratory,
# this share of the SD within a class counts as error.
_FIRM_Z = 1.28
_LEAST_ERROR = 0.5
# It must also change the odds of a case by this factor, which a weak formula seldom does.
_FIRM_ODDS = 2


@dataclass(frozen=True)
class SampleScores:
    """Samples x outputs of `predictions`, and the `columns` of `scores.tsv` that follow from them."""

    predictions: Array
    columns: pd.DataFrame


def calls_of(signature: Signature, predictions: Array) -> Array | None:
    """The level that each prediction stands for."""
    if isinstance(signature.model, StageModel):
        return stage_probabilities(predictions[:, 0], signature.model.cuts).argmax(axis=1)
    return kind_of(signature).calls(signature.levels, predictions, signature.threshold)


def _named_calls(signature: Signature, predictions: Array, risk_cuts: Array) -> dict[str, Array]:
    """One column, or none where the outcome is a number."""
    calls = calls_of(signature, predictions)
    if calls is not None:
        return {"predicted": np.array(signature.levels, object)[calls]}
    groups = np.array(kind_of(signature).risk_groups, object)
    if len(groups) and len(risk_cuts):
        return {"risk_group": groups[np.searchsorted(risk_cuts, predictions[:, 0])]}
    return {}


def score_by_model(signature: Signature, x: Array, horizon: float | None) -> SampleScores:
    model = signature.model
    predictions = stage_scores(model, x)[:, None] if isinstance(model, StageModel) else predict(model, x)
    columns = kind_of(signature).score_columns(signature.levels, predictions)
    if signature.calibration:
        columns["probability"] = calibrated(predictions[:, 0], signature.calibration)
    columns |= _named_calls(signature, predictions, np.array(signature.risk_cuts))
    if signature.risk:
        columns["risk"] = absolute_risks(signature.risk, predictions[:, 0], horizon)
    return SampleScores(predictions, pd.DataFrame(columns))


def _tempered(scores: Array, calibration: tuple[float, float], log_odds_error: Array, share: float) -> Array:
    """The calibrated probability, averaged over a normal error (MacKay 1992), which pulls it toward the training
    `share` of cases."""
    log_odds = logit(calibrated(scores, calibration))
    error = calibration[1] * log_odds_error
    return np.asarray(expit(logit(share) + (log_odds - logit(share)) / np.sqrt(1 + np.pi / 8 * error**2)))


def score_by_formula(
    signature: Signature, applied: AppliedFormula, anchor: Anchor, unlike: Array, horizon: float | None
) -> SampleScores:
    formula = applied.formula
    sums = applied.sums - anchor.offset
    predictions = predict_linear(formula.link, sums)
    columns = kind_of(signature).score_columns(signature.levels, predictions)
    if not anchor.absolute:
        return SampleScores(predictions, pd.DataFrame(columns))
    telling = ~unlike & (formula.verdict not in ("none", "confounded"))
    if formula.calibration and signature.threshold:
        log_odds_error = anchor.error[:, 0] * formula.link.weights[0, 0]
        columns["probability"] = _tempered(predictions[:, 0], formula.calibration, log_odds_error, signature.threshold)
        telling &= np.abs(logit(columns["probability"]) - logit(signature.threshold)) > np.log(_FIRM_ODDS)
    if formula.risk:
        columns["risk"] = absolute_risks(formula.risk, predictions[:, 0], horizon)
    risk_cuts = formula.link.intercept[0] + formula.link.weights[0, 0] * formula.cuts

    def calls_at(moved: Array) -> dict[str, Array]:
        return _named_calls(signature, predict_linear(formula.link, np.nan_to_num(moved)), risk_cuts)

    # The leading output moves one way, and any others the other.
    leading = np.arange(sums.shape[1]) == np.nan_to_num(predictions).argmax(axis=1)[:, None]
    move = _FIRM_Z * np.hypot(anchor.error, _LEAST_ERROR * formula.within) * np.where(leading, 1, -1)
    for name, calls in calls_at(sums).items():
        firm = (calls_at(sums + move)[name] == calls_at(sums - move)[name]) & telling
        columns[name] = pd.Series(calls).where(applied.scored).to_numpy()
        columns["confidence"] = pd.Series(np.where(firm, "firm", "borderline")).where(applied.scored).to_numpy()
    columns["formula_error"] = np.where(applied.scored, anchor.error.max(axis=1), np.nan)
    return SampleScores(predictions, pd.DataFrame(columns))


def merged(by_model: SampleScores | None, by_formula: SampleScores | None, takes_formula: Array) -> SampleScores:
    """Each sample's own score. Those that no sample takes are None."""
    parts = [(part, rows) for part, rows in ((by_model, ~takes_formula), (by_formula, takes_formula)) if part]
    predictions = parts[0][0].predictions.astype(np.float64)
    for part, rows in parts:
        predictions[rows] = part.predictions[rows]
    return SampleScores(predictions, pd.concat([part.columns[rows] for part, rows in parts]).sort_index())
