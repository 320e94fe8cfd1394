"""The page of `discover`."""

from dataclasses import replace
from functools import partial

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.discover.result import Biology, Discovery, TraitRegression
from latentsig.analysis.enrich.result import CO_EXPRESSION
from latentsig.plots import genes, performance, units
from latentsig.report import discover_text, wording
from latentsig.report.cohorts import OVERLAP, cohort_blocks, cohort_facts, meta_blocks
from latentsig.report.enrich import enrichment_blocks
from latentsig.report.formula import compared_blocks, formula_blocks
from latentsig.report.network import network_blocks
from latentsig.report.page import Block, Chart, Facts, Page, Section, Table, Tone
from latentsig.report.performance import diagnostic_charts, diagnostic_text
from latentsig.report.programs import EXPLANATION, cards_of, outcome_chart, summary_table
from latentsig.report.units import association_blocks, unit_heatmap

_MOST_CARDS = 6
_TONES: dict[str, Tone] = {
    "signature": "good",
    "not_specific": "mixed",
    "confounded": "bad",
    "none": "bad",
    "untested": "mixed",
}


def _performance(found: Discovery) -> list[Block]:
    result = found.performance
    blocks: list[Block] = []
    if found.pooling:
        blocks += cohort_blocks(found.pooling.left_out, found.outcome)
        charts = []
        whose = "The formula scores each sample alone; the other methods need their cohort, to standardise it."
    else:
        blocks.append(diagnostic_text(found.diagnostics))
        charts = diagnostic_charts(found.diagnostics, found.outcome)
        whose = ""
    if gain := found.added_value:
        blocks.append(f"Over the covariates alone, genes change the {result.label} by {wording.with_interval(gain)}.")
    blocks += [
        *charts[:1],
        Chart(
            "rivals",
            partial(performance.intervals, found.rivals, result),
            f"Other methods on the same folds, with 95% intervals; the dotted line is chance. {whose}".strip(),
        ),
        *charts[1:],
        Chart(
            "panel_sizes",
            partial(performance.panel_sizes, found.panel_sizes, result),
            "Where the curve levels off, more genes add little; the band is the 95% interval.",
        ),
    ]
    if found.batches_left_out is not None:
        blocks.append(Table("batches_left_out", f"Each {found.batch} scored by a signature from the others."))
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
    return [*blocks, Table("confounders", caption)]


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
            "signature", "The signature, best first. The source is the units, or the t-test, that proposed the gene."
        ),
        Table(
            "substitutes",
            "Genes outside the signature that follow each of its genes most closely, for an assay that lacks one.",
        ),
    ]


def _programs(found: Discovery) -> list[Block]:
    biology = found.biology
    relevant = biology.relevant_programs
    blocks: list[Block] = [EXPLANATION]
    if len(relevant) and found.genes_are_findings:
        inside = relevant["signature_size"]
        blocks += [
            f"{inside.sum()} of the {len(found.leading_genes)} genes belong to"
            f" {wording.count(int((inside > 0).sum()), 'program')}; the others follow none closely.",
            outcome_chart(
                relevant, kind_of(found.outcome).as_trait(found.outcome).name, not kind_of(found.outcome).is_nominal
            ),
            cards_of(relevant.head(_MOST_CARDS)),
        ]
    blocks.append(summary_table(biology.programs))
    if biology.heatmap:
        blocks.append(unit_heatmap(biology.heatmap, biology.programs))
    if not found.recipe.autoencoder.is_sparse:
        return blocks + _paper_figures(biology)
    if biology.associated and len(biology.associated.traits) > 1:
        blocks += association_blocks(biology.associated, with_panels=False)
    return blocks


def _paper_figures(found: Biology) -> list[Block]:
    blocks: list[Block] = []
    if found.signs:
        reading = (
            "Gene weights of the kept units, which rise (+) or fall (-) with the trait that chose them; a long tail is"
            " a unit that few genes drive."
        )
        blocks.append(Chart("weights", partial(units.weight_distributions, found.weights, found.signs), reading))
        reading = "How many top-weighted genes the rising (positive) and falling (negative) units share."
        blocks.append(Chart("overlap", partial(genes.counts, dict(found.overlap), "Genes"), reading))
    return blocks + association_blocks(found.associated)


def _regression(found: TraitRegression | None) -> list[Block]:
    if found is None:
        return []
    return [
        Chart(
            "traits",
            partial(performance.trait_regression, found.from_signature),
            "Held-out predictions of the first repeat, from each fold's own signature genes; points on the"
            " diagonal are right.",
        ),
        Table("traits", "Each trait from each feature set, cross-validated once."),
    ]


def _pathways(found: Biology, of_units: bool) -> list[Block]:
    """The programs' cards name their own pathways, so these are for the paper's dense units."""
    blocks = enrichment_blocks(found.gene_enrichment, "enrichment", "Gene sets among the signature's genes.")
    if of_units:
        blocks += [
            *enrichment_blocks(
                found.top_gene_enrichment, "top_gene_enrichment", "Gene sets among the units' top genes."
            ),
            *enrichment_blocks(found.unit_enrichment, "unit_enrichment", "Gene sets along each kept unit's weights."),
        ]
    return [CO_EXPRESSION, *blocks] if blocks else []


def _facts(found: Discovery) -> Facts:
    result = found.performance
    facts = [
        (f"{'Pooled' if found.pooling else 'Nested'} {result.label} (95% interval)", wording.with_interval(result))
    ]
    if found.pooling:
        facts += cohort_facts(found.pooling.left_out)
    if found.paper_style is not None:
        facts.append((f"Paper-style {result.label} (optimistic)", f"{found.paper_style_value:.2f}"))
    if found.formula.saved and not found.pooling:
        size = wording.count(len(found.formula.table), "gene")
        facts.append((f"Formula of {size}", wording.with_interval(found.formula.performance)))
    facts.append(("Permutation p", f"{found.permutation.p:.2g}" if len(found.permutation.values) else "not tested"))
    if len(found.random_panels.values):
        facts.append(("Random panels as good", f"{found.random_panels.share_as_good:.1%}"))
    facts.append(("Samples", f"{len(found.outcome.values):,} ({wording.census(found.outcome)})"))
    if found.genes_are_findings:
        facts.append(("Top genes", ", ".join(genes.gene_names(found.leading_genes.head(5)))))
    return facts


def _sections(found: Discovery) -> list[Section]:
    # The published recipe is a reproduction, so its figures stay, under a title that says what they are worth.
    shows_genes = found.genes_are_findings or found.paper_style is not None or found.verdict == "untested"
    warning = "" if found.genes_are_findings else " (not findings)"
    sections = [
        Section("Performance", _performance(found)),
        Section("Against chance", _nulls(found)),
        Section("The paper's evaluation", _paper_style(found)),
    ]
    gene_section = Section(f"Genes{warning}", _genes(found) if shows_genes else [])
    formula_section = Section("The formula", formula_blocks(found))
    if pooling := found.pooling:
        leading = list(found.leading_genes["gene"]) if shows_genes else []
        by_gene = meta_blocks(pooling.meta, leading, pooling.forests, "The formula's strongest genes")
        sections += [formula_section, Section("Genes, cohort by cohort", [*by_gene, OVERLAP])]
        sections.append(replace(gene_section, title=f"The model's genes{warning}"))
    else:
        sections += [gene_section, formula_section]
    sections.append(Section("Published signatures", compared_blocks(found)))
    sections.append(Section("Gene programs", _programs(found)))
    if shows_genes:
        sections.append(Section(f"Pathways{warning}", _pathways(found.biology, not found.recipe.autoencoder.is_sparse)))
        sections.append(Section(f"Network{warning}", network_blocks(found.biology.network)))
    sections.append(Section("Other traits", _regression(found.regression)))
    return sections


def discover_page(found: Discovery) -> Page:
    headline, answer = discover_text.verdict(found)
    return Page(
        headline=headline,
        answer=answer,
        tone=_TONES[found.verdict],
        facts=_facts(found),
        sections=_sections(found),
        methods=discover_text.methods(found),
        checklist=discover_text.checklist(found),
    )
