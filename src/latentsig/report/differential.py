"""The page of `differential`."""

from functools import partial

from latentsig.analysis.differential.result import Differential
from latentsig.core.recipe import Recipe
from latentsig.plots import genes
from latentsig.report import wording
from latentsig.report.enrich import Q
from latentsig.report.page import Chart, Page, Section, Table, Tone
from latentsig.report.wording import count


def differential_page(found: Differential, recipe: Recipe) -> Page:
    table, (reference, level) = found.differential, found.outcome.levels
    passed = table[table["q"] <= Q]
    up = int((passed["log2fc"] > 0).sum())
    headline = f"No gene differs between {level} and {reference}"
    answer = f"At a false discovery rate of 5%, {up:,} are higher in {level} and {len(passed) - up:,} are lower."
    tone: Tone = "plain"
    if len(passed) and found.confounded_by:
        headline, warning = wording.confounded(found.confounded_by, found.outcome.name)
        answer = f"{answer} {warning}"
        tone = "bad"
    elif len(passed):
        headline = (
            f"{count(len(passed), 'gene')} differ{'s' if len(passed) == 1 else ''} between {level} and {reference}"
        )
        tone = "good"
    return Page(
        headline,
        answer,
        tone,
        [("Genes tested", f"{len(table):,}"), ("Samples", wording.census(found.outcome))]
        + [("Top genes", ", ".join(genes.gene_names(passed.head(5))))] * bool(len(passed)),
        [
            Section(
                "Genes",
                [
                    Chart(
                        "volcano",
                        partial(genes.volcano, table, Q),
                        f"Coloured genes pass a 5% false discovery rate; those to the right are higher in {level}.",
                    ),
                    Chart(
                        "p_values",
                        partial(genes.p_values, table["p"]),
                        "Without real differences the bars would be level with the dotted line.",
                    ),
                    Table("differential", table, "All tested genes, strongest first."),
                ],
            )
        ],
        f"{wording.logging_of(found.scale, recipe.preprocess, found.levelled, for_test=True)} Each gene was tested by"
        f" {found.method}{wording.adjusted(found.adjusted_for)}, with Benjamini-Hochberg control of the false discovery"
        " rate.",
    )
