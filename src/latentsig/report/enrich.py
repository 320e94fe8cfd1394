"""Report parts for gene sets, and the page of `enrich`."""

from functools import partial
from itertools import zip_longest

import pandas as pd

from latentsig.analysis.enrich.result import Enrichment, RunningSum
from latentsig.core.phrases import count
from latentsig.core.recipe import Recipe
from latentsig.plots import biology
from latentsig.report.page import Block, Chart, Facts, Page, Section, Step, Table

_BARS = 12
_ROWS_SHOWN = 5
_CURVES = 6
_RANKING_COLUMNS = ("set", "size", "nes", "q", "collection", "leading_edge")
_LIST_COLUMNS = ("set", "size", "overlap", "expected", "q", "collection", "genes")


def _top_sets(found: Enrichment) -> pd.DataFrame:
    """The strongest distinct sets, taken evenly from all rankings or lists."""
    each = max(1, _BARS // found.source_count)
    return found.distinct.groupby(found.source_column, sort=False).head(each).head(_BARS)


def _top_curves(found: Enrichment) -> list[RunningSum]:
    """The strongest running sums, taken from each ranking in turn."""
    by_ranking: dict[str, list[RunningSum]] = {}
    for curve in found.running_sums:
        by_ranking.setdefault(curve.ranking, []).append(curve)
    curves: list[RunningSum] = []
    for turn in zip_longest(*by_ranking.values()):
        curves += [curve for curve in turn if curve]
    return curves[:_CURVES]


def _bars(found: Enrichment, name: str) -> Chart:
    if found.ranked:
        key = "orange sets lie at the top of the ranking and blue at the bottom"
    else:
        key = "numbers give each set's genes in the list"
    reading = (
        f"Bars past the dotted line have a false discovery rate under 5%; {key}, and sets with the same genes appear"
        " once."
    )
    return Chart(
        name, "The strongest gene sets", partial(biology.top_sets, _top_sets(found), found.source_column), reading
    )


def enrichment_blocks(found: Enrichment | None, name: str, caption: str) -> list[Block]:
    """`name` is that of the result's table."""
    if found is None:
        return []
    blocks: list[Block] = []
    if len(found.distinct):
        blocks += [caption, _bars(found, name)]
    else:
        blocks.append(f"{caption} None has a false discovery rate under 5%.")
    if curves := _top_curves(found):
        reading = (
            "The line rises at each of a set's genes (ticks) and falls between them; its furthest point from zero is"
            " the score."
        )
        blocks.append(
            Chart(
                f"{name}_running_sums",
                "Where the sets lie in the ranking",
                partial(biology.running_sums, curves),
                reading,
            )
        )
    columns = list(_RANKING_COLUMNS if found.ranked else _LIST_COLUMNS)
    if found.source_count > 1:
        columns.insert(0, found.source_column)
    blocks.append(Table(name, "Each tested set and its genes.", columns, rows=_ROWS_SHOWN))
    return blocks


def _has_several_rankings(found: Enrichment) -> bool:
    return found.ranked and found.source_count > 1


def _verdict(found: Enrichment) -> tuple[str, str]:
    """The headline and the answer."""
    if not found.sets_enriched:
        return "No gene set is enriched", "None has a false discovery rate under 5%."
    headline = f"{count(found.sets_enriched, 'gene set')} enriched"
    if _has_several_rankings(found):
        headline += f" in {found.sources_enriched} of {found.source_count} rankings"
    strongest = found.group_leaders["set"].unique()[:3]
    return headline, f"The strongest distinct sets are {'; '.join(strongest)}."


def _facts(found: Enrichment) -> Facts:
    tests = f"{len(found.enrichment):,}"
    passed = f"{len(found.significant):,}"
    if _has_several_rankings(found):
        facts = [
            ("Gene sets tested", f"{found.sets_tested:,}"),
            ("Pairs of a set and a ranking", tests),
            ("Pairs with FDR under 5%", passed),
        ]
    else:
        facts = [("Tests", tests), ("FDR under 5%", passed)]
    return [*facts, ("Collections", str(found.enrichment["collection"].nunique()))]


def _methods(found: Enrichment, recipe: Recipe) -> str:
    settings = recipe.enrichment
    if found.ranked:
        test = (
            f"Sets of {settings.min_size} to {settings.max_size} ranked genes were tested by preranked GSEA, weighted"
            f" by score, against {settings.permutations:,} random sets of each size, with a saddlepoint approximation"
            " for smaller p-values."
        )
    else:
        test = (
            f"Sets of {settings.min_size_for_lists} to {settings.max_size} background genes were tested by the"
            " hypergeometric test."
        )
    family = "each collection and ranking" if _has_several_rankings(found) else "each collection"
    return f"{test} The false discovery rate was controlled within {family} (Benjamini-Hochberg)."


def enrich_page(found: Enrichment, recipe: Recipe) -> Page:
    headline, answer = _verdict(found)
    return Page(
        headline=headline,
        answer=answer,
        tone="good" if found.sets_enriched else "plain",
        facts=_facts(found),
        sections=[Section("Gene sets", enrichment_blocks(found, "enrichment", "The gene sets, strongest first."))],
        methods=_methods(found, recipe),
        steps=[Step("Sets overlap, so read them as themes. To try other collections, add --sets FILE.gmt.")],
    )
