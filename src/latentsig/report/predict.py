"""The page of `predict`."""

from functools import partial

from latentsig.analysis.predict.result import Prediction
from latentsig.plots import performance
from latentsig.report import wording
from latentsig.report.page import Chart, Page, Section, Table
from latentsig.report.performance import diagnostic_text, validation_blocks
from latentsig.report.wording import count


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
    loss = (
        f"{present} genes were found. On the training data, losing the rest cost about {found.expected_loss:.3f} of the"
        " performance measure."
    )
    methods = (
        f"Genes were matched by id or symbol, and missing ones took their training mean. {treatment} The saved model"
        " was not refitted."
    )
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
        (
            [
                ("12g Model predictions", methods),
                (
                    "20a, 21 Participants",
                    f"{count(len(checked.outcome.values), 'sample')} ({wording.census(checked.outcome)}).",
                ),
                ("23a Model performance", f"{answer} {diagnostic_text(checked.diagnostics)}"),
                ("24 Model updating", "None."),
            ]
            if checked
            else ()
        ),
    )
