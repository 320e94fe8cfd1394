"""Report parts that show predictions against outcomes."""

from functools import partial

import numpy as np

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.performance import Diagnostics, Performance
from latentsig.analysis.evidence.result import Evidence
from latentsig.analysis.predict.result import Prediction
from latentsig.core.cohort import Trait
from latentsig.plots import performance
from latentsig.report.evidence import survival_text
from latentsig.report.page import Block, Chart


def diagnostic_charts(found: Diagnostics, outcome: Trait) -> list[Block]:
    charts: list[Block] = []
    kind = kind_of(outcome)
    if found.curves and not found.hazard:
        charts.append(Chart("roc", "ROC curves", partial(performance.roc, found.curves), kind.curve_reading))
    if found.scatter:
        reading = "Scores that rise from left to right follow the outcome."
        charts.append(
            Chart(
                "predicted",
                "Scores against the outcome",
                partial(performance.predicted_against_observed, found.scatter, outcome),
                reading,
            )
        )
    if found.confusion is not None:
        reading = "Samples on the diagonal were called correctly."
        charts.append(
            Chart("confusion", "Calls against the truth", partial(performance.confusion, found.confusion), reading)
        )
    if found.decision:
        reading = (
            "Each point is a fifth of the scores; on the diagonal they can be read as probabilities, and the dashed"
            " line is the threshold."
        )
        charts.append(
            Chart(
                "calibration",
                "Calibration",
                partial(performance.calibration, found.decision, outcome.levels[1]),
                reading,
            )
        )
    return charts


def in_plain_words(result: Performance, found: Diagnostics, outcome: Trait, evidence: Evidence) -> str:
    """How good a score is, for a reader who knows no statistics."""
    if decision := found.decision:
        controls, cases = outcome.levels
        return (
            f"It finds {100 * decision.sensitivity:.0f} of 100 {cases} samples, and wrongly flags"
            f" {100 - 100 * decision.specificity:.0f} of 100 {controls} ones."
        )
    if found.hazard:
        groups = f" {survival_text(evidence.survival, outcome)}" if evidence.survival else ""
        return (
            f"Of two patients, it tells who has the event first {100 * result.value:.0f} times in 100.{groups}".strip()
        )
    if found.error_rates:
        wrong, wrong_by_majority = found.error_rates
        return (
            f"It gives {100 - 100 * wrong:.0f} of 100 samples the right {outcome.name}, where always guessing the"
            f" commonest gives {100 - 100 * wrong_by_majority:.0f}."
        )
    if kind_of(outcome).is_quantity and result.value > 0:
        return f"It accounts for {result.value:.0%} of the variance in {outcome.name}."
    return ""


def diagnostic_text(found: Diagnostics) -> str:
    if decision := found.decision:
        return (
            f"At a threshold of {decision.threshold:.2f}, set on training samples alone, sensitivity is"
            f" {decision.sensitivity:.0%} and specificity {decision.specificity:.0%}. The Brier score is"
            f" {decision.brier:.3f}."
        )
    if (hazard := found.hazard) and np.isfinite(hazard.ratio):
        return (
            f"One SD of the score multiplies the hazard by {hazard.ratio:.2f} (95% interval {hazard.low:.2f} to"
            f" {hazard.high:.2f})."
        )
    if found.error_rates:
        wrong, wrong_by_majority = found.error_rates
        return (
            f"{wrong:.0%} of samples are called wrongly; always calling the most common level would miss"
            f" {wrong_by_majority:.0%}."
        )
    return ""


def validation_blocks(found: Prediction) -> list[Block]:
    checked = found.validation
    if checked is None:
        return []
    blocks: list[Block] = [
        "" if checked.diagnostics.hazard else diagnostic_text(checked.diagnostics),
        *diagnostic_charts(checked.diagnostics, checked.outcome),
    ]
    if null := checked.random_panels:
        reading = (
            "The line is the signature, which never saw this cohort; the random panels were trained and"
            f" cross-validated within it, which favours them, and {null.share_as_good:.0%} do as well."
        )
        nulls = {"Random panels, within this cohort": null}
        blocks.append(
            Chart(
                "random_panels",
                "The signature against random gene panels",
                partial(performance.nulls, nulls, checked.performance.label),
                reading,
            )
        )
    return blocks
