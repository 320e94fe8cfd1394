"""The page of `differential`."""

from functools import partial

from latentsig.analysis.common.result import FDR_LEVEL
from latentsig.analysis.differential.result import Differential
from latentsig.core.phrases import agreeing, count
from latentsig.core.recipe import Recipe
from latentsig.plots import genes
from latentsig.report import wording
from latentsig.report.cohorts import MATCHING, OVERLAP, meta_blocks
from latentsig.report.page import Block, Chart, Expression, Page, Section, Step, Table, Tone


def _verdict(found: Differential) -> tuple[str, str, Tone]:
    """The headline, the answer and their tone."""
    reference, level = found.outcome.levels
    answer = f"At a false discovery rate of 5%, {found.higher:,} are higher in {level} and {found.lower:,} are lower."
    passed = len(found.significant)
    if not passed:
        return f"No gene differs between {level} and {reference}", answer, "plain"
    if found.confounded_by:
        headline, warning = wording.confounded(found.confounded_by, found.outcome.name)
        return headline, f"{answer} {warning}", "bad"
    verb = agreeing(passed, "differs", "differ")
    return f"{count(passed, 'gene')} {verb} between {level} and {reference}", answer, "good"


def _genes(found: Differential) -> list[Block]:
    level = found.outcome.levels[1]
    return [
        Chart(
            "volcano",
            "Size and significance of each gene's change",
            partial(genes.volcano, found.differential, FDR_LEVEL),
            f"Coloured genes pass a 5% false discovery rate; those to the right are higher in {level}.",
        ),
        Chart(
            "p_values",
            "p-values of all genes",
            partial(genes.p_values, found.differential["p"]),
            "Without real differences the bars would be level with the dotted line.",
        ),
        Table("differential", "All tested genes, strongest first. log2fc is the log2 fold change."),
        Expression(found.expression) if found.expression else "",
    ]


def differential_page(found: Differential, recipe: Recipe) -> Page:
    headline, answer, tone = _verdict(found)
    facts = [("Genes tested", f"{len(found.differential):,}"), ("Samples", wording.census(found.outcome))]
    if len(found.significant):
        facts.append(("Top genes", ", ".join(genes.gene_names(found.significant.head(5)))))
    sections = [Section("Genes", _genes(found))]
    if pooling := found.pooling:
        facts.insert(0, ("Cohorts", str(len(pooling.meta.cohorts))))
        leading = list(found.significant["gene"])
        by_gene = meta_blocks(pooling.meta, leading, pooling.forests, "The strongest genes")
        sections.insert(0, Section("Genes, cohort by cohort", [*by_gene, OVERLAP]))
        preparation = MATCHING
    else:
        preparation = wording.logging_of(found.scale, recipe.preprocess, found.levelled, for_test=True)
    methods = (
        f"{preparation} Each gene was tested by {found.method}{wording.adjusted(found.adjusted_for)}, with"
        " Benjamini-Hochberg control of the false discovery rate."
    )
    steps = [
        Step("Find the pathways behind these changes, from this folder.", "latentsig enrich differential.tsv"),
        Step(
            "To predict the outcome from a few genes, look for a signature.",
            "latentsig discover EXPR --samples SAMPLES --outcome COLUMN",
        ),
    ]
    return Page(headline, answer, tone, facts, sections, methods, steps=steps[:1] if tone != "good" else steps)
