"""Report parts that show predictions against outcomes, and the page of `predict`."""

from functools import partial

from latentsig.core.cohort import Trait
from latentsig.core.results.discovery import Diagnostics, Prediction
from latentsig.plots import performance
from latentsig.report import wording
from latentsig.report.page import Block, Chart, Page, Section, Table
from latentsig.report.wording import count


def diagnostic_charts(found: Diagnostics, outcome: Trait) -> list[Block]:
    charts: list[Block] = []
    if outcome.kind == "survival":
        reading = (
            "Patients are split into thirds by score; curves that fan out in order mean that the score tracks risk."
        )
        charts.append(Chart("kaplan_meier", partial(performance.kaplan_meier, found.curves, outcome.name), reading))
    elif found.curves:
        charts.append(
            Chart(
                "roc",
                partial(performance.roc, found.curves),
                "Curves nearer the top left corner separate better; the diagonal is chance.",
            )
        )
    if found.scatter:
        reading = "Scores that rise from left to right follow the outcome."
        charts.append(
            Chart("predicted", partial(performance.predicted_against_observed, found.scatter, outcome), reading)
        )
    if found.confusion is not None:
        charts.append(
            Chart(
                "confusion",
                partial(performance.confusion, found.confusion),
                "Samples on the diagonal were called correctly.",
            )
        )
        charts.append(Table("confusion", found.confusion.reset_index(allow_duplicates=True)))
    if found.decision:
        reading = "Each point is a fifth of the scores; on the diagonal they can be read as probabilities, and the dashed line is the threshold."
        charts.append(
            Chart("calibration", partial(performance.calibration, found.decision, outcome.levels[1]), reading)
        )
    return charts


def diagnostic_text(found: Diagnostics) -> str:
    if decision := found.decision:
        return (
            f"At a threshold of {decision.threshold:.2f}, set on training samples alone, sensitivity is {decision.sensitivity:.0%} "
            f"and specificity {decision.specificity:.0%}. The Brier score is {decision.brier:.3f}."
        )
    if hazard := found.hazard:
        return f"One SD of the score multiplies the hazard by {hazard.ratio:.2f} (95% interval {hazard.low:.2f} to {hazard.high:.2f})."
    if errors := found.error_rates:
        return f"{errors[0]:.0%} of samples are called wrongly; always calling the most common level would miss {errors[1]:.0%}."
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
            "The line is the signature, which never saw this cohort; the random panels were trained and cross-validated "
            f"within it, which favours them, and {null.share_as_good:.0%} do as well."
        )
        blocks.append(
            Chart(
                "random_panels",
                partial(performance.nulls, {"Random panels, within this cohort": null}, checked.performance.label),
                reading,
            )
        )
    return blocks


def predict_page(found: Prediction) -> Page:
    model, checked, scores = found.model, found.validation, found.scores
    present = f"{found.genes['found'].sum()} of {len(found.genes)}"
    facts = [("Samples", f"{len(scores):,}"), ("Genes found", present), ("Importance covered", f"{found.coverage:.0%}")]
    meaning = {
        "binary": f"Higher scores mean {model.levels[-1] if model.levels else ''}.",
        "survival": "Higher scores mean higher risk.",
    }
    headline, answer, holds = (
        f"Scored {count(len(scores), 'sample')} for {model.outcome}",
        meaning.get(model.kind, ""),
        False,
    )
    if checked:
        result = checked.performance
        holds = result.low > result.chance
        headline = (
            "The signature holds in this cohort" if holds else "The signature is not shown to hold in this cohort"
        )
        answer = (
            f"It predicts {wording.aim(checked.outcome)} with {result.label} {wording.with_interval(result)} in "
            f"{count(len(checked.outcome.values), 'new sample')}; chance is {result.chance:g}."
        )
        facts.insert(0, (f"{wording.capital(result.label)} (95% interval)", wording.with_interval(result)))
    treatment = (
        "Each gene was standardised within the new cohort, without its outcomes, and given its training mean and SD."
        if found.adapted
        else "Each sample was normalised on its own against the stored training reference."
    )
    loss = f"{present} genes were found. On the training data, losing the rest cost about {found.expected_loss:.3f} of the performance measure."
    methods = f"Genes were matched by id or symbol, and missing ones took their training mean. {treatment} The saved model was not refitted."
    return Page(
        headline,
        answer or "scores.tsv has one row a sample.",
        "plain" if not checked else "good" if holds else "bad",
        facts,
        [
            Section("Performance", validation_blocks(found)),
            Section(
                "Scores",
                [
                    Chart(
                        "scores",
                        partial(performance.scores, scores["score"], model.threshold),
                        "Each point is a sample; a dashed line, if any, is the decision threshold.",
                    ),
                    Table("scores", scores, "One row a sample."),
                ],
            ),
            Section(
                "Coverage", [Table("genes", found.genes, "The signature's genes and their matches in these data.")]
            ),
        ],
        methods + " The interval is from 1,000 bootstrap resamples of patients." * bool(checked),
        [loss] * (not found.genes["found"].all()),
        [
            ("12g Model predictions", methods),
            (
                "20b, 21 Participants",
                f"{count(len(checked.outcome.values), 'sample')} ({wording.census(checked.outcome)}).",
            ),
            ("23a Model performance", f"{answer} {diagnostic_text(checked.diagnostics)}"),
            ("24 Model updating", "None."),
        ]
        if checked
        else (),
    )
