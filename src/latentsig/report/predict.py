"""The page of `predict`."""

from functools import partial

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.predict.result import Prediction, Validation
from latentsig.plots import performance
from latentsig.report import wording
from latentsig.report.page import Block, Chart, Facts, Page, Section, Table, Tone
from latentsig.report.performance import diagnostic_text, validation_blocks
from latentsig.report.wording import count


def _performance_text(validation: Validation) -> str:
    result = validation.performance
    return (
        f"It predicts {wording.aim(validation.outcome)} with {result.label} {wording.with_interval(result)} in "
        f"{count(len(validation.outcome.values), 'new sample')}; chance is {result.chance:g}."
    )


def _verdict(found: Prediction) -> tuple[str, str, Tone]:
    """The headline, the answer and their tone."""
    if validation := found.validation:
        if validation.holds:
            return "The signature holds in this cohort", _performance_text(validation), "good"
        return "The signature is not shown to hold in this cohort", _performance_text(validation), "bad"
    model = found.model
    headline = f"Scored {count(len(found.scores), 'sample')} for {model.outcome}"
    return headline, kind_of(model).meaning(model.levels) or "scores.tsv has one row a sample.", "plain"


def _facts(found: Prediction) -> Facts:
    facts = []
    if found.validation:
        result = found.validation.performance
        facts.append((f"{wording.capital(result.label)} (95% interval)", wording.with_interval(result)))
    facts.append(("Samples", f"{len(found.scores):,}"))
    facts.append(("Genes found", f"{found.genes_found} of {len(found.genes)}"))
    facts.append(("Importance covered", f"{found.coverage:.0%}"))
    return facts


def _scores(found: Prediction) -> list[Block]:
    return [
        Chart(
            "scores",
            partial(performance.scores, found.scores["score"], found.model.threshold),
            "Each point is a sample; a dashed line, if any, is the decision threshold.",
        ),
        Table("scores", "One row a sample."),
    ]


def _scoring(found: Prediction) -> str:
    if found.adapted:
        treatment = (
            "Each gene was standardised within the new cohort, without its outcomes, and given its training mean and"
            " SD."
        )
    else:
        treatment = "Each sample was normalised on its own against the stored training reference."
    return (
        f"Genes were matched by id or symbol, and missing ones took their training mean. {treatment} The saved model"
        " was not refitted."
    )


def _checklist(found: Prediction) -> list[tuple[str, str]]:
    validation = found.validation
    if validation is None:
        return []
    outcome = validation.outcome
    return [
        ("12g Model predictions", _scoring(found)),
        ("20a, 21 Participants", f"{count(len(outcome.values), 'sample')} ({wording.census(outcome)})."),
        ("23a Model performance", f"{_performance_text(validation)} {diagnostic_text(validation.diagnostics)}"),
        ("24 Model updating", "None."),
    ]


def predict_page(found: Prediction) -> Page:
    headline, answer, tone = _verdict(found)
    methods = _scoring(found)
    if found.validation:
        methods += " The interval is from 1,000 bootstrap resamples of patients."
    sections = [
        Section("Performance", validation_blocks(found)),
        Section("Scores", _scores(found)),
        Section("Coverage", [Table("genes", "The signature's genes and their matches in these data.")]),
    ]
    return Page(headline, answer, tone, _facts(found), sections, methods, _checklist(found))
