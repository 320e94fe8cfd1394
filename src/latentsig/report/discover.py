"""The page of `discover`."""

from functools import partial
from typing import Literal

from latentsig.analysis.discover.result import Biology, Discovery, TraitRegression
from latentsig.plots import genes, performance, units
from latentsig.report import discover_text, wording
from latentsig.report.enrich import CO_EXPRESSION, enrichment_blocks
from latentsig.report.network import network_blocks
from latentsig.report.page import Block, Chart, Page, Section, Table
from latentsig.report.performance import diagnostic_charts, diagnostic_text
from latentsig.report.units import association_blocks, unit_heatmap

_TONES: dict[str, Literal["good", "mixed", "bad"]] = {
    "signature": "good",
    "not_specific": "mixed",
    "confounded": "bad",
    "none": "bad",
    "untested": "mixed",
}


def _performance(found: Discovery) -> list[Block]:
    result, gain = found.performance, found.added_value
    first, *rest = diagnostic_charts(found.diagnostics, found.outcome)
    blocks: list[Block] = [
        diagnostic_text(found.diagnostics),
        f"Over the covariates alone, genes change the {result.label} by {wording.with_interval(gain)}." if gain else "",
        first,
        Chart(
            "rivals",
            partial(performance.intervals, found.rivals, result),
            "Other methods on the same folds, with 95% intervals; the dotted line is chance.",
        ),
        *rest,
        Chart(
            "panel_sizes",
            partial(performance.panel_sizes, found.panel_sizes, result),
            "Where the curve levels off, more genes add little; the band is the 95% interval.",
        ),
        Table("rivals", found.rivals),
        Table("panel_sizes", found.panel_sizes),
        Table("predictions", found.predictions),
    ]
    if found.batches_left_out is not None:
        blocks.append(
            Table(
                "batches_left_out", found.batches_left_out, f"Each {found.batch} scored by a signature from the others."
            )
        )
    return blocks


def _nulls(found: Discovery) -> list[Block]:
    named = {"Shuffled outcomes": found.permutation, "Random gene panels": found.random_panels}
    nulls = {name: null for name, null in named.items() if len(null.values)}
    blocks: list[Block] = []
    if nulls:
        reading = "The line is the signature; a real and specific one lies to the right of all the grey."
        blocks.append(
            Chart("nulls", partial(performance.nulls, nulls, wording.capital(found.performance.label)), reading)
        )
    caption = (
        "Columns that follow the outcome: the share of the score's link with the outcome that each explains, and the p"
        " of what is left."
    )
    return [*blocks, Table("confounders", found.confounding.table, caption)]


def _paper_style(found: Discovery) -> list[Block]:
    if found.paper_style is None:
        return []
    result = found.performance
    return [
        (
            f"The paper's protocol gives the signature an optimistic {result.label} of {found.paper_style_value:.2f},"
            " because it chooses the genes on the samples that then test them; it does so for shuffled outcomes too."
            f" The nested figure, to report, is {result.value:.2f}."
        ),
        Chart(
            "paper_style",
            partial(performance.paper_style, found.paper_style, result),
            "Boxes are the paper's optimistic figures for each feature set; the line is the sound one.",
        ),
        Table("paper_style", found.paper_style),
    ]


def _genes(found: Discovery) -> list[Block]:
    return [
        Chart(
            "importance",
            partial(genes.importance, found.signature),
            "The top genes, coloured by their direction with the outcome; those that most folds chose are the"
            " dependable ones.",
        ),
        Table(
            "signature",
            found.signature,
            "The signature, best first. The source is the units, or the t-test, that proposed the gene.",
        ),
        Table(
            "substitutes",
            found.substitutes,
            "Genes outside the signature that follow each of its genes most closely, for an assay that lacks one.",
        ),
        Table("candidates", found.candidates),
    ]


def _units(found: Biology) -> list[Block]:
    blocks: list[Block] = [unit_heatmap(found.heatmap)] if found.heatmap else []
    if found.signs:
        reading = (
            "Gene weights of the kept units, which rise (+) or fall (-) with the trait that chose them; a long tail is"
            " a unit that few genes drive."
        )
        blocks.append(Chart("weights", partial(units.weight_distributions, found.weights, found.signs), reading))
        reading = "How many top-weighted genes the rising (positive) and falling (negative) units share."
        blocks.append(Chart("overlap", partial(genes.counts, dict(found.overlap), "Genes"), reading))
    return [
        *blocks,
        *association_blocks(found.associated),
        Table("units", found.units.reset_index()),
        Table("weights", found.weights),
    ]


def _regression(found: TraitRegression | None) -> list[Block]:
    if found is None:
        return []
    own = found.predictions[found.predictions["features"] == "signature genes"]
    return [
        Chart(
            "traits",
            partial(performance.trait_regression, own),
            "Held-out predictions of the first repeat, from each fold's own signature genes; points on the"
            " diagonal are right.",
        ),
        Table("traits", found.scores, "Each trait from each feature set, cross-validated once."),
        Table("trait_predictions", found.predictions),
    ]


def discover_page(found: Discovery) -> Page:
    result, biology, findings = (
        found.performance,
        found.biology,
        found.verdict not in ("none", "confounded") and found.permutation.p <= found.recipe.evaluation.alpha,
    )
    pathways = enrichment_blocks(biology.gene_enrichment, "enrichment", "Gene sets among the signature's genes.")
    pathways += enrichment_blocks(
        biology.top_gene_enrichment, "top_gene_enrichment", "Gene sets among the units' top genes."
    )
    pathways += enrichment_blocks(
        biology.unit_enrichment, "unit_enrichment", "Gene sets along each kept unit's weights."
    )
    facts = [
        (f"Nested {result.label} (95% interval)", wording.with_interval(result)),
        ("Permutation p", f"{found.permutation.p:.2g}" if len(found.permutation.values) else "not tested"),
        *[("Random panels as good", f"{found.random_panels.share_as_good:.1%}")]
        * bool(len(found.random_panels.values)),
        ("Samples", f"{len(found.outcome.values):,} ({wording.census(found.outcome)})"),
    ]
    if found.paper_style is not None:
        facts.insert(1, (f"Paper-style {result.label} (optimistic)", f"{found.paper_style_value:.2f}"))
    if findings:
        facts.append(("Top genes", ", ".join(genes.gene_names(found.signature.head(5)))))
    # The published recipe is a reproduction, so its figures stay, under a title that says what they are worth.
    shown = findings or found.paper_style is not None or found.verdict == "untested"
    warning = "" if findings else " (not findings)"
    return Page(
        *discover_text.verdict(found),
        _TONES[found.verdict],
        facts,
        [
            Section("Performance", _performance(found)),
            Section("Against chance", _nulls(found)),
            Section("The paper's evaluation", _paper_style(found)),
            Section(f"Genes{warning}", _genes(found), shown),
            Section("Latent units", _units(biology)),
            Section(f"Pathways{warning}", [CO_EXPRESSION, *pathways] if pathways else [], shown),
            Section(f"Network{warning}", network_blocks(biology.network), shown),
            Section("Other traits", _regression(found.regression)),
        ],
        discover_text.methods(found),
        discover_text.cautions(found),
        discover_text.checklist(found),
    )
