"""How predictions meet outcomes, in the terms that suit each kind of outcome."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from latentsig.analysis.common.performance import Curve, Decision, Diagnostics, Hazard
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.models.linear import fit_ridge
from latentsig.stats.basics import ranks
from latentsig.stats.metrics import roc_curve
from latentsig.stats.survival import cox, kaplan_meier

_BINS = 5


def _log_odds(scores: Array) -> Array:
    return logit(np.clip(scores, 1e-3, 1 - 1e-3))


def fit_calibration(cases: Array, scores: Array) -> tuple[float, float]:
    """Platt scaling: the intercept and slope that turn a score's log-odds into the outcome's. Never a reversal."""
    model = fit_ridge(_log_odds(scores)[:, None], cases[:, None].astype(float), 0.1, logistic=True)
    slope = float(model.weights[0, 0])
    return (float(model.intercept[0]), slope) if slope > 0 else (float(logit(cases.mean())), 0.0)


def calibrated(scores: Array, calibration: tuple[float, float]) -> Array:
    return expit(calibration[0] + calibration[1] * _log_odds(scores))


def _decision(cases: Array, scores: Array, thresholds: Array) -> Decision:
    called = scores > thresholds
    bins = (ranks(scores) * _BINS // (len(scores) + 1)).astype(int)
    table = pd.DataFrame({"predicted": scores, "observed": cases}).groupby(bins).mean().reset_index(drop=True)
    brier = float(np.mean((scores - cases) ** 2))
    return Decision(
        float(thresholds.mean()), float(called[cases].mean()), float(1 - called[~cases].mean()), brier, table
    )


def confusion_table(levels: tuple[str, ...], observed: Array, predicted: Array) -> pd.DataFrame:
    counts = np.zeros((len(levels), len(levels)), int)
    np.add.at(counts, (observed, predicted), 1)
    return pd.DataFrame(counts, pd.Index(levels, name="observed"), list(levels))


def _survival(trait: Trait, risks: Array) -> Diagnostics:
    events, thirds = np.asarray(trait.event), (ranks(risks) * 3 // (len(risks) + 1)).astype(int)
    curves = tuple(
        Curve(f"{name} risk ({rows.sum()})", *kaplan_meier(trait.values[rows], events[rows]))
        for third, name in enumerate(("low", "middle", "high"))
        if (rows := thirds == third).any()
    )
    (beta,), (error,) = cox(trait.values, events, ((risks - risks.mean()) / (risks.std() or 1))[:, None])
    return Diagnostics(
        curves, hazard=Hazard(*map(float, np.exp(np.clip(beta + error * np.array([0, -1.96, 1.96]), -50, 50))))
    )


def called_levels(trait_kind: str, levels: int, predictions: Array, thresholds: Array | float | None) -> Array:
    """The level that each prediction stands for."""
    if trait_kind == "binary":
        return (predictions[:, 0] > thresholds).astype(int)
    if trait_kind == "classes":
        return predictions.argmax(axis=1)
    return np.clip(np.round(predictions[:, 0]), 0, levels - 1).astype(int)


def diagnose(trait: Trait, predictions: Array, calls: Array | None, thresholds: Array | None) -> Diagnostics:
    """`predictions` come from models that never saw these samples, as do the `calls` and two-class `thresholds`."""
    scores = predictions[:, 0]
    if trait.kind == "survival":
        return _survival(trait, scores)
    confusion = None if calls is None else confusion_table(trait.levels, trait.codes, calls)
    if trait.kind == "binary" and thresholds is not None:
        cases = trait.values == 1
        return Diagnostics(
            (Curve("signature", *roc_curve(cases, scores)),), confusion, decision=_decision(cases, scores, thresholds)
        )
    if trait.kind == "classes":
        present = [(k, level) for k, level in enumerate(trait.levels) if (trait.values == k).any()]
        return Diagnostics(
            tuple(Curve(level, *roc_curve(trait.values == k, predictions[:, k])) for k, level in present), confusion
        )
    return Diagnostics(confusion=confusion, scatter=Curve(trait.name, trait.values, scores))


def score_columns(levels: tuple[str, ...], predictions: Array) -> dict[str, Array]:
    """`score` and, for several classes, each one's probability; `score` is then the largest."""
    if predictions.shape[1] == 1:
        return {"score": predictions[:, 0]}
    return {"score": predictions.max(axis=1)} | {f"score_{level}": predictions[:, k] for k, level in enumerate(levels)}
