"""The page of `trend`."""

from functools import partial

import pandas as pd

from latentsig.analysis.trend.result import HeldOut, Reproduction, Targets, Trends
from latentsig.plots import genes, units
from latentsig.report.cohorts import OVERLAP, cohort_blocks, expression_block, meta_blocks
from latentsig.report.enrich import enrichment_blocks
from latentsig.report.formula import printed_formula
from latentsig.report.page import Block, Chart, Page, Section, Table
from latentsig.report.performance import diagnostic_text, validation_blocks
from latentsig.report.trend_text import checklist, facts, formula_text, methods, next_steps, second_cohort_text, verdict

_HEADLINE_COLUMNS = (
    "gene",
    "symbol",
    "biotype",
    "label",
    "direction",
    "slope",
    "slope_low",
    "slope_high",
    "onset",
    "q_progressive",
)


def _by_level(rows: pd.DataFrame, column: str, levels: tuple[str, ...]) -> list[pd.Series]:
    return [rows[column][rows["level"] == level] for level in levels]


def _held_out(found: HeldOut | None, levels: tuple[str, ...]) -> list[Block]:
    if found is None:
        return []
    groups = {name: _by_level(found.scores, name, levels) for name in found.tests["score"]}
    state = (
        "The variational autoencoder (VAE) learnt almost nothing, so its score says little." if found.collapsed else ""
    )
    return [
        (
            "Half of the patients chose the genes and trained the scores, and the other half tested them."
            f" {diagnostic_text(found.classifier)} {state}".rstrip()
        ),
        Chart(
            "held_out",
            "Scores of held-out samples, by stage",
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
            "The lncRNA paper's separate VAEs",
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
    labelled = {label: float(number) for label, number in found.counts.items() if label != "none"}
    blocks: list[Block] = [
        Chart(
            "labels",
            "Genes by their shape across stages",
            partial(genes.counts, labelled, "Genes", "progressive"),
            "Progressive genes keep changing after the first stage, step genes mostly change at it, and the other"
            " labels claim less.",
        ),
    ]
    if found.expected_from_steps is not None:
        published = {
            "called up": found.published_counts["up"],
            "called down": found.published_counts["down"],
            "expected from steps alone": found.expected_from_steps,
        }
        reading = (
            "The lncRNA paper's filter also passes genes that only step from baseline to disease; the last bar is"
            " how many calls that alone would give."
        )
        blocks.append(
            Chart("published_filter", "The lncRNA paper's filter", partial(genes.counts, published, "Genes"), reading)
        )
    if found.heatmap:
        reading = (
            "Samples are ordered by stage, then score; these genes were chosen on these samples, so the gradient is"
            " clearer than it would be in others."
        )
        blocks.append(Chart("heatmap", "Progressive genes by sample", partial(units.heatmap, found.heatmap), reading))
    if len(found.profiles):
        reading = "The top genes' means by stage, with 95% intervals."
        blocks.append(
            Chart("profiles", "Top genes across the stages", partial(genes.profiles, found.profiles), reading)
        )
    caption = (
        "The headline genes, strongest first. The slope is the change per disease stage in log2 units, with its 95%"
        " interval. The onset says whether most of the change comes early or late."
    )
    return [
        Table("headline", caption, _HEADLINE_COLUMNS),
        expression_block(found.expression, found.pooling is not None),
        *blocks[::-1],
    ]


def _formula(found: Trends) -> list[Block]:
    if found.formula is None:
        return []
    saved = found.formula.saved
    if saved.verdict in ("none", "confounded"):
        return [formula_text(found)]
    return [formula_text(found), *printed_formula(found.stage, saved, found.formula.example, "The formula.")]


def _cohorts(found: Trends) -> list[Block]:
    if found.left_out is None or found.pooling is None:
        return []
    pooling = found.pooling
    leading = list(found.headline["gene"])
    return [
        "Each cohort was scored by a formula from the others. Its figure leaves out the baseline samples.",
        *cohort_blocks(found.left_out.across, found.stage),
        *meta_blocks(pooling.meta, leading, pooling.forests, "The top genes' slopes in each cohort"),
        *([OVERLAP] if len(pooling.overlap) else []),
    ]


def _second_cohort(found: Trends) -> list[Block]:
    if found.external is None:
        return []
    blocks: list[Block] = [second_cohort_text(found)]
    if found.replication is not None and len(found.replication):
        reading = "Each headline gene's slope in both cohorts. Genes that agree lie at the top right or bottom left."
        slopes = found.replication.join(found.headline.set_index("gene")["slope"].rename("first"), on="gene")
        blocks.append(Chart("replication", "Slopes in the two cohorts", partial(genes.replication, slopes), reading))
        blocks.append(Table("replication", "Each gene's slope in the second cohort, with a one-sided p."))
    return blocks + validation_blocks(found.external)


def trend_page(found: Trends) -> Page:
    headline, answer, tone = verdict(found)
    sections = [
        Section("Genes", _genes(found)),
        Section("Held-out validation", _held_out(found.held_out, found.stage.levels)),
        Section("Each cohort left out", _cohorts(found)),
        Section("Second cohort", _second_cohort(found)),
        Section("A formula for one patient", _formula(found)),
        Section("The lncRNA paper's VAEs", _reproduction(found.reproduction, found.stage.levels)),
        Section("Pathways and targets", _annotation(found.annotation)),
    ]
    return Page(headline, answer, tone, facts(found), sections, methods(found), checklist(found), next_steps(found))
