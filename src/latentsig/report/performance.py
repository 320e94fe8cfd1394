"""Report parts that show predictions against outcomes."""

from functools import partial

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.performance import Diagnostics
from latentsig.analysis.predict.result import Prediction
from latentsig.core.cohort import Trait
from latentsig.plots import performance
from latentsig.report.page import Block, Chart


def diagnostic_charts(found: Diagnostics, outcome: Trait) -> list[Block]:
    charts: list[Block] = []
    if found.curves:
        kind = kind_of(outcome)
        drawings = {
            "roc": partial(performance.roc, found.curves),
            "kaplan_meier": partial(performance.kaplan_meier, found.curves, outcome.name),
        }
        charts.append(Chart(kind.curve_figure, drawings[kind.curve_figure], kind.curve_reading))
    if found.scatter:
        reading = "Scores that rise from left to right follow the outcome."
        charts.append(
            Chart("predicted", partial(performance.predicted_against_observed, found.scatter, outcome), reading)
        )
    if found.confusion is not None:
        reading = "Samples on the diagonal were called correctly."
        charts.append(Chart("confusion", partial(performance.confusion, found.confusion), reading))
    if found.decision:
        reading = (
            "Each point is a fifth of the scores; on the diagonal they can be read as probabilities, and the dashed"
            " line is the threshold."
        )
        charts.append(
            Chart("calibration", partial(performance.calibration, found.decision, outcome.levels[1]), reading)
        )
    return charts


def diagnostic_text(found: Diagnostics) -> str:
    if decision := found.decision:
        return (
            f"At a threshold of {decision.threshold:.2f}, set on training samples alone, sensitivity is"
            f" {decision.sensitivity:.0%} and specificity {decision.specificity:.0%}. The Brier score is"
            f" {decision.brier:.3f}."
        )
    if hazard := found.hazard:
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
        diagnostic_text(checked.diagnostics),
        *diagnostic_charts(checked.diagnostics, checked.outcome),
    ]
    if null := checked.random_panels:
        reading = (
            "The line is the signature, which never saw this cohort; the random panels were trained and"
            f" cross-validated within it, which favours them, and {null.share_as_good:.0%} do as well."
        )
        nulls = {"Random panels, within this cohort": null}
        blocks.append(Chart("random_panels", partial(performance.nulls, nulls, checked.performance.label), reading))
    return blocks
