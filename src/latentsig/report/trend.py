"""The page of `trend`."""

from functools import partial

import pandas as pd

from latentsig.analysis.predict.result import Prediction, Validation
from latentsig.analysis.trend.result import HeldOut, Reproduction, Targets, Trends
from latentsig.plots import genes, units
from latentsig.report import wording
from latentsig.report.enrich import enrichment_blocks
from latentsig.report.page import Block, Chart, Facts, Page, Section, Table, Tone
from latentsig.report.performance import diagnostic_text, validation_blocks
from latentsig.report.wording import count

_HEADLINE_COLUMNS = (
    "gene",
    "symbol",
    "biotype",
    "label",
    "direction",
    "published_call",
    "net_lfc",
    "late_lfc",
    "q_progressive",
)


def _by_level(rows: pd.DataFrame, column: str, levels: tuple[str, ...]) -> list[pd.Series]:
    return [rows[column][rows["level"] == level] for level in levels]


def _held_out_text(found: HeldOut | None) -> str:
    if found is None:
        return "A level has too few patients for a held-out validation."
    outcome = "rises" if found.passed else "is not shown to rise"
    return (
        f"A score from half of the patients {outcome} with disease stage in the other half (one-sided p ="
        f" {found.p:.2g})."
    )


def _held_out(found: HeldOut | None, levels: tuple[str, ...]) -> list[Block]:
    if found is None:
        return [_held_out_text(found)]
    groups = {name: _by_level(found.scores, name, levels) for name in found.tests["score"]}
    state = "it collapsed, so its score says little" if found.collapsed else "it did not collapse"
    return [
        (
            f"{_held_out_text(found)} The VAE's posterior lies {found.divergence:.2f} nats a sample from its prior:"
            f" {state}."
        ),
        Chart(
            "held_out",
            partial(units.by_level, groups, levels, "Score"),
            "Held-out samples only; progression shows as boxes that keep rising after the second.",
        ),
        Table("validation", "The slope of each score on disease stage; the first decides."),
        Table("stage_differences", "Differences between adjacent stages, with 95% intervals."),
    ]


def _reproduction(found: Reproduction | None, levels: tuple[str, ...]) -> list[Block]:
    if found is None:
        return []
    by_direction = found.latents.groupby("direction")
    groups = {f"Genes called {name}": _by_level(rows, "mean", levels) for name, rows in by_direction}
    return [
        (
            "This is a reproduction, not a test. Each group has a VAE of its own, with its own sign, scale and origin,"
            " so these means differ even for identical groups."
        ),
        Chart(
            "separate_vaes",
            partial(units.by_level, groups, levels, "Latent mean"),
            "The paper's figure 3; heights cannot be compared between boxes.",
        ),
        Table("separate_vae_tests", "The paper's tests between adjacent groups."),
    ]


def _annotation(found: Targets) -> list[Block]:
    blocks = enrichment_blocks(
        found.gene_enrichment, "enrichment", "Gene sets among the genes themselves, by direction."
    )
    caption = "Possible targets. Neighbours and co-expressed genes are guesses, not known regulation."
    blocks.append(Table("targets", caption))
    blocks += enrichment_blocks(
        found.target_enrichment, "target_enrichment", "Gene sets among the targets, by direction."
    )
    if found.disease_links is not None:
        caption = "Known links to the disease: direct, through a target, or through a pathway rich in its genes."
        blocks.append(Table("disease_links", caption))
    return blocks


def _genes(found: Trends) -> list[Block]:
    published = {
        "called up": found.published_counts["up"],
        "called down": found.published_counts["down"],
        "expected from steps alone": found.expected_from_steps,
    }
    labelled = {label: float(number) for label, number in found.counts.items() if label != "none"}
    blocks: list[Block] = [
        Chart(
            "labels",
            partial(genes.counts, labelled, "Genes", "progressive"),
            "Progressive genes keep changing after the first stage, step genes mostly change at it, and the other"
            " labels claim less.",
        ),
        Chart(
            "published_filter",
            partial(genes.counts, published, "Genes"),
            "The paper's filter also passes genes that only step from baseline to disease; the last bar is how many"
            " calls that alone would give.",
        ),
    ]
    if found.heatmap:
        reading = (
            "Samples are ordered by stage, then score; these genes were chosen on these samples, so the gradient is"
            " flattered."
        )
        blocks.append(Chart("heatmap", partial(units.heatmap, found.heatmap), reading))
    if len(found.profiles):
        reading = "The top genes' means by stage, with 95% intervals."
        blocks.append(Chart("profiles", partial(genes.profiles, found.profiles), reading))
    blocks.append(Table("headline", "The headline genes, strongest first.", _HEADLINE_COLUMNS))
    return blocks


def _second_cohort_text(validation: Validation) -> str:
    result = validation.performance
    return f"In the second cohort the stage score has {result.label} {wording.with_interval(result)}."


def _second_cohort(found: Prediction | None) -> list[Block]:
    if found is None or found.validation is None:
        return []
    return [_second_cohort_text(found.validation), *validation_blocks(found)]


def _path(found: Trends) -> str:
    return " < ".join(found.stage.levels)


def _answer(found: Trends) -> str:
    if found.counts["progressive"]:
        finding = f"they move one way along {_path(found)} and still change after {found.stage.levels[1]}"
    else:
        finding = f"no gene keeps changing one way along {_path(found)}"
    sentences = [f"At a false discovery rate of {found.recipe.trend.alpha:.0%}, {finding}."]
    if found.external and (validation := found.external.validation):
        sentences.append(_second_cohort_text(validation))
        sentences.append(diagnostic_text(validation.diagnostics))
    sentences.append(_held_out_text(found.held_out))
    return " ".join(sentences)


def _verdict(found: Trends) -> tuple[str, str, Tone]:
    """The headline, the answer and their tone."""
    stage = found.stage.name
    progressive = found.counts["progressive"]
    answer = _answer(found)
    if not progressive:
        return f"Nothing progresses with {stage}", answer, "mixed" if found.validated else "bad"
    if found.confounded_by:
        headline, warning = wording.confounded(found.confounded_by, stage)
        return headline, f"{answer} {warning}", "bad"
    verb = wording.agreeing(progressive, "progresses", "progress")
    return f"{count(progressive, 'gene')} {verb} with {stage}", answer, "good" if found.validated else "mixed"


def _facts(found: Trends) -> Facts:
    held_out = "not possible"
    if found.held_out:
        held_out = "passed" if found.validated else "not passed"
    facts = [
        ("Progressive genes", f"{found.counts['progressive']:,}"),
        ("Held-out validation", held_out),
        ("Published filter", f"{found.published_calls:,} (steps alone: {found.expected_from_steps:,.0f})"),
        ("Samples", wording.census(found.stage)),
    ]
    if found.external and (validation := found.external.validation):
        facts.append(("Second cohort: Spearman's rho", wording.with_interval(validation.performance)))
    return facts


def _preparation(found: Trends) -> str:
    scale = found.model.reference.normaliser.scale
    return wording.logging_of(scale, found.recipe.preprocess, found.levelled, for_test=True)


def _model(found: Trends) -> str:
    return (
        f"The mean directed z-score of {count(len(found.model.genes), 'gene')} and the VAE's posterior mean feed a"
        " proportional-odds model of stage."
    )


def _methods(found: Trends) -> str:
    settings = found.recipe.trend
    pairing = ", paired by patient" if found.paired else ""
    validation = ""
    if found.held_out:
        validation = (
            f"Patients were split in half: {settings.score_genes} genes were chosen and a VAE trained on one half, and"
            " the slope of each score on stage was tested in the other half's disease samples."
        )
    return (
        f"{_preparation(found)} Stage means were fitted by least squares{wording.adjusted(found.adjusted_for)}"
        f"{pairing}, with a moderated variance for each stage. Shapes were tested by intersection-union tests of"
        f" contrasts (rho {settings.rho:g}, kappa {settings.kappa:g}), with Benjamini-Hochberg control for each."
        f" {wording.variational(found.recipe.vae)} {validation} {_model(found)} The seed was {found.recipe.seed}."
    )


def _checklist(found: Trends) -> list[tuple[str, str]]:
    return [
        ("7 Data preparation", _preparation(found)),
        ("8a Outcome", f"{found.stage.name}: {_path(found)}."),
        ("12c Model building", _model(found)),
        ("20a, 21 Participants", f"{wording.census(found.stage)}."),
        ("22 Model specification", "model.sig holds the whole model; latentsig predict applies it."),
        ("23a Model performance", _held_out_text(found.held_out)),
    ]


def trend_page(found: Trends) -> Page:
    headline, answer, tone = _verdict(found)
    sections = [
        Section("Genes", _genes(found)),
        Section("Held-out validation", _held_out(found.held_out, found.stage.levels)),
        Section("The paper's VAEs", _reproduction(found.reproduction, found.stage.levels)),
        Section("Second cohort", _second_cohort(found.external)),
        Section("Pathways and targets", _annotation(found.annotation)),
    ]
    return Page(headline, answer, tone, _facts(found), sections, _methods(found), _checklist(found))
