"""What the page of `trend` says in words."""

from latentsig.analysis.trend.result import REPLICATION_P, Trends
from latentsig.core.phrases import agreeing, count
from latentsig.report import wording
from latentsig.report.cohorts import MATCHING
from latentsig.report.page import Facts, Step, Tone

_GENES_NAMED = 4


def _path(found: Trends) -> str:
    return " < ".join(found.stage.levels)


def _genes_text(found: Trends) -> str:
    progressive = found.progressive
    rate = f"At a false discovery rate of {found.recipe.trend.alpha:.0%}"
    others = found.changing_otherwise
    otherwise = f"{count(others, 'gene')} {agreeing(others, 'changes', 'change')} between stages"
    if progressive.empty:
        return f"{rate}, no gene keeps changing one way along {_path(found)}; {otherwise}."
    parts = []
    for direction, verbs in (("up", ("rises", "rise")), ("down", ("falls", "fall"))):
        own = progressive[progressive["direction"] == direction]
        names = own["symbol"].where(own["symbol"] != "", own["gene"])[:_GENES_NAMED]
        led_by = f" ({'led by ' if len(own) > len(names) else ''}{', '.join(names)})" if len(own) else ""
        parts.append(f"{len(own):,} {agreeing(len(own), *verbs)}{led_by}")
    return (
        f"{rate}, {' and '.join(parts)}. They move one way along {_path(found)}, and still change after"
        f" {found.stage.levels[1]}. Another {otherwise} without being shown to progress."
    )


def validation_text(found: Trends) -> str:
    validation = found.validation
    if validation is None:
        return "A level has too few patients for a held-out validation."
    outcome = "rises" if validation.passed else "is not shown to rise"
    p = f"(one-sided p = {validation.p:.2g})"
    if found.left_out:
        return f"In each cohort in turn, a formula from the others was tested: it {outcome} with disease stage {p}."
    return f"A score from half of the patients {outcome} with disease stage in the other half {p}."


def second_cohort_text(found: Trends) -> str:
    sentences = []
    if found.replication is not None and found.replicated_share is not None:
        sentences.append(
            f"In the second cohort, {found.replication['replicated'].sum():,} of the {len(found.replication):,} genes"
            f" that it expresses replicate ({found.replicated_share:.0%}, where chance gives {REPLICATION_P:.0%})."
        )
    if found.external and (validation := found.external.validation):
        result = validation.performance
        place = "There" if sentences else "In the second cohort"
        sentences.append(f"{place} the stage score has {result.label} {wording.with_interval(result)}.")
    return " ".join(sentences)


def formula_text(found: Trends) -> str:
    if found.formula is None:
        return ""
    size = count(len(found.formula.table), "gene")
    if found.validation is None:
        return f"This formula of {size} places a sample along the stages. There were too few patients to test it."
    result = found.validation.formula_performance
    shown = "It is not shown to follow them, so it is not printed." if found.formula.saved.verdict == "none" else ""
    return (
        f"A formula of {size} places one sample along the stages. Fitted without the patients that it was tested on,"
        f" it has {result.label} {wording.with_interval(result)} among the disease stages. {shown}"
    ).strip()


def _failed_validation(found: Trends) -> str | None:
    """The end of a headline, if a validation speaks against it."""
    if found.external and found.external.validation and not found.external.validation.holds:
        return "the second cohort does not confirm their score"
    if found.validation and not found.validated:
        return f"{'cohorts left out' if found.left_out else 'held-out patients'} do not confirm their score"
    return None


def verdict(found: Trends) -> tuple[str, str, Tone]:
    """The headline, the answer and their tone."""
    stage = found.stage.name
    progressive = found.counts["progressive"]
    answer = " ".join(filter(None, [_genes_text(found), validation_text(found), second_cohort_text(found)]))
    confirmed = found.validated or bool(
        found.external and found.external.validation and found.external.validation.holds
    )
    if found.confounded_by and (progressive or confirmed):
        headline, warning = wording.confounded(found.confounded_by, stage)
        return headline, f"{answer} {warning}", "bad"
    if not progressive and confirmed:
        return f"A score of many genes follows {stage}, but no single gene is shown to", answer, "mixed"
    if not progressive:
        return f"Nothing progresses with {stage}", answer, "bad"
    headline = f"{count(progressive, 'gene')} {agreeing(progressive, 'progresses', 'progress')} with {stage}"
    if failure := _failed_validation(found):
        return f"{headline}, but {failure}", answer, "mixed"
    return headline, answer, "good" if confirmed else "mixed"


def facts(found: Trends) -> Facts:
    passed = "not possible"
    if found.validation:
        passed = "passed" if found.validated else "not passed"
    rising = (found.progressive["direction"] == "up").sum()
    listed = [
        ("Progressive genes", f"{rising:,} rise, {len(found.progressive) - rising:,} fall"),
        ("Change without progressing", f"{found.changing_otherwise:,}"),
        ("Validation in cohorts left out" if found.left_out else "Held-out validation", passed),
    ]
    if found.replicated_share is not None:
        listed.append(("Replicate in the second cohort", f"{found.replicated_share:.0%}"))
    if found.external and (validation := found.external.validation):
        listed.append(("Second cohort: Spearman's rho", wording.with_interval(validation.performance)))
    if found.expected_from_steps is not None:
        listed.append(
            ("Published filter", f"{found.published_calls:,} (steps alone: {found.expected_from_steps:,.0f})")
        )
    return [*listed, ("Samples", wording.census(found.stage))]


def next_steps(found: Trends) -> list[Step]:
    if not found.counts["progressive"]:
        command = "latentsig trend --cohorts cohorts.tsv --stage COLUMN"
        return [Step("Merge small stages with | in --levels, or pool several cohorts, for more power.", command)]
    steps = [Step("Place a new patient along the stages, from this folder.", "latentsig predict model.sig PATIENT")]
    if found.external is None:
        steps.insert(
            0, Step("Confirm each gene in a second cohort, by adding --validate EXPR --validate-samples SAMPLES.")
        )
    return steps


def _preparation(found: Trends) -> str:
    if found.pooling:
        return MATCHING
    scale = found.model.reference.normaliser.scale
    return wording.logging_of(scale, found.recipe.preprocess, found.levelled, for_test=True)


def _model(found: Trends) -> str:
    text = (
        f"The mean directed z-score of {count(len(found.model.genes), 'gene')} and the VAE's posterior mean feed a"
        " proportional-odds model of stage."
    )
    if found.formula:
        text += (
            f" A formula of {count(len(found.formula.table), 'gene')}, with weights on log2 values that sum to zero,"
            " was fitted to the slopes among the disease stages by a shrunk linear discriminant."
        )
    return text


def _validation_methods(found: Trends) -> list[str]:
    sentences = []
    if found.held_out:
        sentences.append(
            f"Patients were split in half: up to {found.recipe.trend.score_genes} genes were chosen, and the"
            " scores trained, on one half, and the slope of each score on stage was tested in the other half's"
            " disease samples."
        )
    if found.left_out:
        sentences.append(
            "Each cohort was left out in turn, and its samples were scored one by one by a formula from the others."
            " Spearman's rho among the disease stages was pooled on Fisher's scale, and its variance was doubled for"
            " the test, since the cohorts share training data."
        )
    if found.replication is not None:
        sentences.append(
            "A gene was taken to replicate if its slope among the second cohort's disease stages had the same sign,"
            f" with a one-sided p under {REPLICATION_P:g}."
        )
    return sentences


def methods(found: Trends) -> str:
    settings = found.recipe.trend
    pairing = ", paired by patient" if found.paired else ""
    pooling = (
        "Each contrast of stages was estimated within cohorts, in SDs of the gene, and pooled by DerSimonian and"
        " Laird's random-effects model."
    )
    sentences = [
        _preparation(found),
        f"Stage means were fitted by least squares{wording.adjusted(found.adjusted_for)}{pairing}, with a moderated"
        " variance for each stage.",
        *([pooling] if found.pooling else []),
        "A gene was called progressive if its slopes on stage, with and without the baseline, agreed in an"
        " intersection-union test; if no pair of stages went the other way; and if its last stage lay beyond the first"
        f" disease stage (both at a one-sided p of {settings.veto:g}). Other shapes were tested by contrasts of the"
        f" stage means (rho {settings.rho:g}, kappa {settings.kappa:g}). Each shape had its own Benjamini-Hochberg"
        " correction.",
        wording.variational(found.recipe.vae),
        _model(found),
        *_validation_methods(found),
        "Headline genes and their possible targets were annotated with gene sets by hypergeometric tests.",
        f"The seed was {found.recipe.seed}.",
    ]
    return " ".join(sentences)


def checklist(found: Trends) -> list[tuple[str, str]]:
    return [
        ("7 Data preparation", _preparation(found)),
        ("8a Outcome", f"{found.stage.name}: {_path(found)}."),
        ("12c Model building", _model(found)),
        ("20a, 21 Participants", f"{wording.census(found.stage)}."),
        ("22 Model specification", "model.sig holds the whole model; latentsig predict applies it."),
        ("23a Model performance", validation_text(found)),
    ]
