"""Report parts for gene sets, and the page of `enrich`."""

from functools import partial
from itertools import zip_longest

import pandas as pd

from latentsig.analysis.enrich.result import Enrichment
from latentsig.core.recipe import Recipe
from latentsig.plots import biology
from latentsig.report.page import Block, Chart, Page, Section, Table
from latentsig.report.wording import count

Q = 0.05
_BARS, _CURVES = 18, 6
CO_EXPRESSION = (
    "These p-values treat genes as independent, and genes of one pathway are not. Read the sets as annotation, not as"
    " tests."
)


def set_count(table: pd.DataFrame) -> int:
    """A set counts once, however many rankings it was tested against."""
    return len(table.drop_duplicates(["collection", "set"]))


def _leaders(found: Enrichment) -> pd.DataFrame:
    """The strongest set of each group, taken evenly from all rankings or lists."""
    table, source = found.enrichment, "ranking" if found.ranked else "list"
    leading = table[(table["group"] == table["set"]) | (table["group"] == "")]
    leading = leading if found.ranked else leading[leading["overlap"] > 0]
    leading = leading[leading["q"] <= Q] if (leading["q"] <= Q).any() else leading
    return leading.groupby(source, sort=False).head(max(1, _BARS // table[source].nunique())).head(_BARS)


def enrichment_blocks(found: Enrichment | None, name: str, caption: str) -> list[Block]:
    if found is None:
        return []
    top, source, blocks = _leaders(found), "ranking" if found.ranked else "list", list[Block]()
    if (top["q"] <= Q).any():
        colour = (
            "orange sets lie at the top of the ranking and blue at the bottom"
            if found.ranked
            else "numbers give each set's genes in the list"
        )
        reading = (
            f"Bars past the dotted line have a false discovery rate under 5%; {colour}, and sets with the same genes"
            " appear once."
        )
        blocks += [caption, Chart(name, partial(biology.top_sets, top, source), reading)]
    else:
        blocks.append(f"{caption} None has a false discovery rate under 5%.")
    by_ranking = (
        [c for c in found.running_sums if c.ranking == ranking]
        for ranking in dict.fromkeys(c.ranking for c in found.running_sums)
    )
    curves = [curve for turn in zip_longest(*by_ranking) for curve in turn if curve][:_CURVES]
    if curves:
        reading = (
            "The line rises at each of a set's genes (ticks) and falls between them; its furthest point from zero is"
            " the score."
        )
        blocks.append(Chart(f"{name}_running_sums", partial(biology.running_sums, curves), reading))
    table = found.enrichment
    measures = (
        ["nes", "q", "collection", "leading_edge"]
        if found.ranked
        else ["overlap", "expected", "q", "collection", "genes"]
    )
    return [
        *blocks,
        Table(
            name,
            table,
            "Each tested set and its genes.",
            [source] * (table[source].nunique() > 1) + ["set", "size", *measures],
        ),
    ]


def enrich_page(found: Enrichment, recipe: Recipe) -> Page:
    table, settings = found.enrichment, recipe.enrichment
    passed = table[table["q"] <= Q]
    leaders = passed["set"][passed["group"] == passed["set"]].unique()
    test = (
        f"Sets of {settings.min_size} to {settings.max_size} ranked genes were tested by preranked GSEA, weighted by"
        f" score, against {settings.permutations:,} random sets of each size, with a saddlepoint approximation for"
        " smaller p-values."
        if found.ranked
        else (
            f"Sets of {settings.min_size_for_lists} to {settings.max_size} background genes were tested by the"
            " hypergeometric test."
        )
    )
    headline = f"{count(set_count(passed), 'gene set')} enriched" if len(passed) else "No gene set is enriched"
    facts = [("Tests", f"{len(table):,}"), ("FDR under 5%", f"{len(passed):,}")]
    family = "each collection"
    rankings = table["ranking"].nunique() if found.ranked else 1
    if rankings > 1:
        family = "each collection and ranking"
        facts = [
            ("Gene sets tested", f"{set_count(table):,}"),
            ("Pairs of a set and a ranking", f"{len(table):,}"),
            ("Pairs with FDR under 5%", f"{len(passed):,}"),
        ]
        if len(passed):
            headline += f" in {passed['ranking'].nunique()} of {rankings} rankings"
    return Page(
        headline,
        (
            f"The strongest distinct ones: {'; '.join(leaders[:3])}."
            if len(passed)
            else "None has a false discovery rate under 5%."
        ),
        "good" if len(passed) else "plain",
        [*facts, ("Collections", str(table["collection"].nunique()))],
        [Section("Gene sets", enrichment_blocks(found, "enrichment", "The gene sets, strongest first."))],
        f"{test} The false discovery rate was controlled within {family} (Benjamini-Hochberg).",
        [CO_EXPRESSION],
    )
