"""The page of `predict`."""

from functools import partial

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.predict.result import Prediction, Validation
from latentsig.core.phrases import count
from latentsig.core.signature import Signature
from latentsig.plots import performance
from latentsig.report import wording
from latentsig.report.cohorts import OVERLAP, POOLING, cohort_blocks, cohort_facts
from latentsig.report.evidence import PARTICIPANTS, evidence_blocks, evidence_facts, evidence_methods, time_words
from latentsig.report.page import Block, Chart, Facts, Page, Section, Step, Table, Tone
from latentsig.report.performance import diagnostic_text, in_plain_words, validation_blocks

_CALLS = {"predicted": "is called {}", "risk_group": "is in the {} risk group"}
_CONFIDENCE = (
    "A firm call would stand if this platform moved the formula by as much as its other departures from training"
    " suggest; a borderline one might not. A few known controls from the same laboratory settle where the cut lies."
)


def _performance_text(validation: Validation) -> str:
    result = validation.performance
    return (
        f"In {count(len(validation.outcome.values), 'new sample')}, its {result.label} for"
        f" {wording.aim(validation.outcome)} is {wording.with_interval(result)}, where chance is {result.chance:g}."
    )


def _verdict(found: Prediction) -> tuple[str, str, Tone]:
    """The headline, the answer and their tone."""
    if validation := found.validation:
        place = "in this cohort"
        if found.across:
            place = f"{'across' if len(found.across.tests) > 1 else 'in'} {count(len(found.across.tests), 'cohort')}"
        if validation.holds:
            plainly = in_plain_words(
                validation.performance, validation.diagnostics, validation.outcome, validation.evidence
            )
            return f"The signature holds {place}", f"{plainly} {_performance_text(validation)}".strip(), "good"
        return f"The signature is not shown to hold {place}", _performance_text(validation), "bad"
    model = found.model
    scored = count(int(found.scores["score"].notna().sum()), "sample")
    if not isinstance(model, Signature):
        answer = "A score is the sum of weight x log2(expression). The table holds no cut, so there are no calls."
        return f"Scored {scored} with {model.name}", answer, "plain"
    meaning = kind_of(model).meaning(model.levels) or "scores.tsv has one row per sample."
    return f"Scored {scored} for {model.outcome}", _one_sample(found) or meaning, "plain"


def _one_sample(found: Prediction) -> str:
    """The whole answer, where there is one sample and it has a call."""
    row = found.scores.iloc[0].dropna()
    calls = [template.format(row[name]) for name, template in _CALLS.items() if name in row]
    if len(found.scores) > 1 or not calls:
        return ""
    parts = [f"{row['sample']} {calls[0]}."]
    if "probability" in row and isinstance(found.model, Signature):
        parts.append(f"The probability of {found.model.levels[-1]} is {row['probability']:.0%}.")
    if "risk" in row and found.horizon and isinstance(found.model, Signature):
        parts.append(f"The risk of the event by {time_words(found.horizon, found.model.outcome)} is {row['risk']:.0%}.")
    if "confidence" in row and "formula" in row:
        cuts = " and ".join(f"{cut:.3f}" for cut in found.formula_cuts)
        parts.append(
            f"The formula gives {row['formula']:.3f}, give or take {row['formula_error']:.2f} for the platform, and is"
            f" cut at {cuts}."
        )
    if "confidence" in row:
        parts.append(f"The call is {row['confidence']}.")
    return " ".join(parts)


def _facts(found: Prediction) -> Facts:
    facts = []
    if found.validation:
        result = found.validation.performance
        facts.append((f"{wording.capital(result.label)} (95% interval)", wording.with_interval(result)))
        facts += evidence_facts(found.validation.evidence)
    if found.across:
        facts += cohort_facts(found.across)
    facts.append(("Samples", f"{len(found.scores):,}"))
    facts.append(("Scored by", f"the {found.scored_by}"))
    if confidence := found.confidence:
        facts.append(("Firm calls by the formula", f"{confidence['firm']:,} of {sum(confidence.values()):,}"))
    facts.append(
        (
            "Genes found in every cohort" if "cohort" in found.scores else "Genes found",
            f"{found.genes_found} of {len(found.genes)}",
        )
    )
    facts.append(("Importance covered", f"{found.coverage:.0%}"))
    return facts


def _scores(found: Prediction) -> list[Block]:
    caption = "One row per sample."
    if found.horizon and isinstance(found.model, Signature):
        caption += f" The risk is that of the event by {time_words(found.horizon, found.model.outcome)}."
    blocks: list[Block] = [Table("scores", caption), _CONFIDENCE if found.confidence else ""]
    if len(found.scores) == 1:
        return blocks
    draw = partial(performance.scores, found.scores.set_index("sample")["score"].dropna(), found.threshold)
    reading = "Each point is a sample; a dashed line, if any, is the decision threshold."
    return [Chart("scores", "Scores of all samples", draw, reading), *blocks]


def _next_steps(found: Prediction) -> list[Step]:
    steps = []
    if (
        found.confidence.get("borderline")
        and not found.controls
        and isinstance(found.model, Signature)
        and found.model.levels
    ):
        command = "latentsig predict SIGNATURE EXPR --samples SAMPLES --controls COLUMN=VALUE"
        steps.append(Step("A few known controls from this laboratory would settle the borderline calls.", command))
    validation = found.validation
    if validation is None:
        command = "latentsig predict SIGNATURE EXPR --samples SAMPLES --outcome COLUMN"
        steps.append(Step("Before relying on these scores, test them where the outcomes are known.", command))
    elif not validation.holds:
        steps.append(Step("Check that the outcome means the same here as in training, and that few genes are missing."))
    elif validation.evidence.adjusted and not validation.evidence.adjusted.covariates:
        steps.append(Step("Add --covariates to see whether the score adds to what the clinic already knows."))
    else:
        steps.append(Step("Report this cohort as an external validation; the methods below can be copied."))
    return steps


def _formula_scoring(found: Prediction) -> str:
    text = (
        "Genes were matched by id or symbol. Each sample's score is the sum of weight x log2(expression), and the"
        " weight of a missing gene was shared among the others of its sign. No weight was refitted."
    )
    if found.controls:
        return f"{text} The cut was anchored on {count(found.controls, 'control')}."
    if found.adapted:
        return f"{text} The cohort's mean was aligned with the training mean, without using its outcomes."
    return text


def _scoring(found: Prediction) -> str:
    if found.scored_by == "formula":
        return _formula_scoring(found)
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
        ("24 Model updating", "The cut was anchored on controls." if found.controls else "None."),
    ]


def predict_page(found: Prediction) -> Page:
    headline, answer, tone = _verdict(found)
    methods = _scoring(found)
    performance_blocks = validation_blocks(found)
    if found.validation and found.across:
        performance_blocks = [*cohort_blocks(found.across, found.validation.outcome), OVERLAP]
        methods += f" Each cohort's interval is from 1,000 bootstrap resamples of patients. {POOLING}"
    elif found.validation:
        methods += " The interval is from 1,000 bootstrap resamples of patients."
    sections = [
        Section("Performance", performance_blocks),
        Section("Scores", _scores(found)),
        Section("Coverage", [Table("genes", "The signature's genes and their matches in these data.")]),
    ]
    if validation := found.validation:
        sections.insert(1, Section("Clinical evidence", evidence_blocks(validation.evidence, validation.outcome)))
        sections.append(Section("Participants", [PARTICIPANTS]))
        if validation.random_panels:
            methods += (
                " Random gene panels of the same size, mean and variance were cross-validated within this cohort."
            )
        methods = f"{methods} {evidence_methods(validation.evidence)}".strip()
    return Page(headline, answer, tone, _facts(found), sections, methods, _checklist(found), _next_steps(found))
