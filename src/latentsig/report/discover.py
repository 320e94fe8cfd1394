"""The page of `discover`."""

from functools import partial

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.discover.result import Biology, Discovery, TraitRegression
from latentsig.analysis.enrich.result import CO_EXPRESSION
from latentsig.core.phrases import count
from latentsig.plots import genes, performance, units
from latentsig.report import discover_text, wording
from latentsig.report.cohorts import OVERLAP, cohort_blocks, cohort_facts, expression_block, meta_blocks
from latentsig.report.enrich import enrichment_blocks
from latentsig.report.evidence import PARTICIPANTS, evidence_blocks, evidence_facts
from latentsig.report.formula import compared_blocks, formula_blocks
from latentsig.report.network import network_blocks
from latentsig.report.page import Block, Chart, Facts, Page, Section, Table, Tone
from latentsig.report.performance import diagnostic_charts, diagnostic_text
from latentsig.report.programs import EXPLANATION, cards_of, outcome_chart, summary_table
from latentsig.report.units import association_blocks, unit_heatmap

_MOST_CARDS = 4
_SIGNATURE_COLUMNS = ("gene", "symbol", "in_words", "effect", "low", "high", "q", "stability", "importance", "program")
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
        blocks.append("" if found.diagnostics.hazard else diagnostic_text(found.diagnostics))
        charts = diagnostic_charts(found.diagnostics, found.outcome)
        whose = ""
    if gain := found.added_value:
        blocks.append(f"Over the covariates alone, genes change the {result.label} by {wording.with_interval(gain)}.")
    blocks += [
        *charts[:1],
        Chart(
            "rivals",
            "Beside other methods",
            partial(performance.intervals, found.rivals, result),
            f"Other methods on the same folds, with 95% intervals; the dotted line is chance. {whose}".strip(),
        ),
        *charts[1:],
        Chart(
            "panel_sizes",
            "Performance by number of genes",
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
            Chart(
                "nulls",
                "The signature against chance",
                partial(performance.nulls, nulls, wording.capital(found.performance.label)),
                reading,
            )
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
            f"The dAsthma paper's protocol gives the signature an optimistic {result.label} of"
            f" {found.paper_style_value:.2f},"
            " because it chooses the genes on the samples that then test them; it does so for shuffled outcomes too."
            f" The nested figure, to report, is {result.value:.2f}."
        ),
        Chart(
            "paper_style",
            "The dAsthma paper's evaluation",
            partial(performance.paper_style, found.paper_style, result),
            "Boxes are the paper's optimistic figures for each feature set; the line is the sound one.",
        ),
    ]


def _evidence(found: Discovery) -> list[Block]:
    blocks = evidence_blocks(found.evidence, found.outcome)
    if not blocks:
        return []
    text = (
        "Every score here comes from a model that never saw the patient. The p-values treat those scores as fixed,"
        " which overstates a weak signal; whether there is one at all is for the permutation test to say."
    )
    return [text, *blocks]


def _expression(found: Discovery) -> list[Block]:
    reading = (
        "Each column is a sample, and red is high. The genes were chosen on these samples, so the pattern is clearer"
        " than it would be in others."
    )
    title = f"The {'formula' if found.pooling else 'signature'}'s genes by sample"
    return [
        Chart("gene_heatmap", title, partial(units.heatmap, found.heatmap), reading),
        expression_block(found.expression, found.pooling is not None),
    ]


def _genes(found: Discovery) -> list[Block]:
    caption = "The signature, best first. Stability is the share of folds that chose the gene."
    columns: tuple[str, ...] = ()
    if not found.pooling:
        effect = "log2 change" if found.outcome.event is None else "hazard ratio for one SD"
        caption += (
            f" The effect is the {effect}, with its 95% interval; it is overestimated, because the genes were chosen"
            " on these samples."
        )
        columns = _SIGNATURE_COLUMNS
    return [
        Table("signature", caption, columns),
        Chart(
            "importance",
            "The signature's top genes",
            partial(genes.importance, found.signature),
            "Genes that most folds chose are the dependable ones.",
        ),
        Table(
            "substitutes",
            "Genes outside the signature that follow each of its genes most closely, for an assay that lacks one.",
            rows=6,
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
            f" {count(int((inside > 0).sum()), 'program')}; the others follow none closely.",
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
        blocks.append(
            Chart(
                "weights",
                "Weights of the kept units",
                partial(units.weight_distributions, found.weights, found.signs),
                reading,
            )
        )
        reading = "How many top-weighted genes the rising (positive) and falling (negative) units share."
        blocks.append(
            Chart("overlap", "Top genes that units share", partial(genes.counts, dict(found.overlap), "Genes"), reading)
        )
    return blocks + association_blocks(found.associated)


def _regression(found: TraitRegression | None) -> list[Block]:
    if found is None:
        return []
    return [
        Chart(
            "traits",
            "Other traits, predicted",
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
        size = count(len(found.formula.table), "gene")
        facts.append((f"Formula of {size}", wording.with_interval(found.formula.performance)))
    if found.genes_are_findings:
        facts += evidence_facts(found.evidence)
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
    shown = _expression(found) if shows_genes else []
    listed = _genes(found) if shows_genes else []
    clinical = Section(f"Clinical evidence{warning}", _evidence(found))
    formula = Section("The formula", formula_blocks(found))
    if pooling := found.pooling:
        leading = list(found.leading_genes["gene"]) if shows_genes else []
        by_gene = meta_blocks(pooling.meta, leading, pooling.forests, "The formula's strongest genes")
        sections = [
            Section("Performance", _performance(found)),
            formula,
            Section(f"Genes{warning}", [*shown, *by_gene, OVERLAP]),
            clinical,
            Section(f"The model's genes{warning}", listed),
        ]
    else:
        sections = [
            Section(f"Genes{warning}", shown + listed),
            Section("Performance", _performance(found)),
            clinical,
            formula,
        ]
    sections.append(Section("Against chance", _nulls(found)))
    sections.append(Section("The dAsthma paper's evaluation", _paper_style(found)))
    sections.append(Section("Published signatures", compared_blocks(found)))
    sections.append(Section("Gene programs", _programs(found)))
    if shows_genes:
        sections.append(Section(f"Pathways{warning}", _pathways(found.biology, not found.recipe.autoencoder.is_sparse)))
        sections.append(Section(f"Network{warning}", network_blocks(found.biology.network)))
    sections.append(Section("Other traits", _regression(found.regression)))
    sections.append(Section("Participants", [PARTICIPANTS]))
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
        steps=discover_text.next_steps(found),
    )
