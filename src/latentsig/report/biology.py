"""Report parts for gene sets, networks and literature, and the pages of their own commands."""

from functools import partial
from itertools import zip_longest

import pandas as pd

from latentsig.core.errors import examples
from latentsig.core.recipe import Recipe
from latentsig.core.results.biology import MEASURES, Enrichment, Literature, Neighbourhood
from latentsig.plots import biology, genes
from latentsig.report.page import Block, Chart, Page, Section, Table
from latentsig.report.wording import count

Q = 0.05
_BARS, _CURVES = 18, 6
CO_EXPRESSION = "These p-values treat genes as independent, and genes of one pathway are not. Read the sets as annotation, not as tests."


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
        reading = f"Bars past the dotted line have a false discovery rate under 5%; {colour}, and sets with the same genes appear once."
        blocks.append(Chart(name, partial(biology.top_sets, top, source), reading))
    else:
        blocks.append(f"{caption} None has a false discovery rate under 5%.")
    by_ranking = (
        [c for c in found.running_sums if c.ranking == ranking]
        for ranking in dict.fromkeys(c.ranking for c in found.running_sums)
    )
    curves = [curve for turn in zip_longest(*by_ranking) for curve in turn if curve][:_CURVES]
    if curves:
        reading = "The line rises at each of a set's genes (ticks) and falls between them; its furthest point from zero is the score."
        blocks.append(Chart(f"{name}_running_sums", partial(biology.running_sums, curves), reading))
    table = found.enrichment.sort_values("p", kind="stable")
    measures = (
        ["nes", "q", "collection", "leading_edge"]
        if found.ranked
        else ["overlap", "expected", "q", "collection", "genes"]
    )
    return [*blocks, Table(name, table, caption, [source] * (table[source].nunique() > 1) + ["set", "size", *measures])]


def enrich_page(found: Enrichment, recipe: Recipe) -> Page:
    table, settings = found.enrichment, recipe.enrichment
    passed = table[table["q"] <= Q].sort_values("p", kind="stable")
    leaders = passed["set"][passed["group"] == passed["set"]].unique()
    test = (
        f"Sets of {settings.min_size} to {settings.max_size} ranked genes were tested by preranked GSEA, weighted by score, against "
        f"{settings.permutations:,} random sets of each size, with a saddlepoint approximation for smaller p-values."
        if found.ranked
        else f"Sets of {settings.min_size_for_lists} to {settings.max_size} background genes were tested by the hypergeometric test."
    )
    return Page(
        f"{count(len(passed), 'gene set')} enriched" if len(passed) else "No gene set is enriched",
        f"The strongest distinct ones: {'; '.join(leaders[:3])}."
        if len(passed)
        else "None has a false discovery rate under 5%.",
        "good" if len(passed) else "plain",
        [
            ("Tests", f"{len(table):,}"),
            ("FDR under 5%", f"{len(passed):,}"),
            ("Collections", str(table["collection"].nunique())),
        ],
        [Section("Gene sets", enrichment_blocks(found, "enrichment", "Gene sets, strongest first."))],
        f"{test} The false discovery rate was controlled within each collection (Benjamini-Hochberg).",
        [CO_EXPRESSION],
    )


def _interconnection(found: Neighbourhood) -> str:
    own = next(iter(found.interconnection.values()))
    return (
        f"The {count(own.genes, 'gene')} in the network have {count(own.edges, 'edge')} among them; random genes of the "
        f"same degrees have {own.expected:.1f} (p = {own.p:.2g})."
    )


def network_blocks(found: Neighbourhood | None) -> list[Block]:
    if found is None:
        return []
    lists = list(found.interconnection)
    blocks: list[Block] = [
        _interconnection(found) + (f" Not in the network: {examples(found.absent, 10)}." if found.absent else ""),
        Chart(
            "network",
            partial(biology.network, found),
            "Listed genes (orange, the first 50) and the partners that link most of them (grey), each with up to three of its edges; network.graphml has all.",
        ),
        Chart(
            "interconnection",
            partial(biology.interconnection, found.interconnection),
            "A list is more interconnected than its degrees explain if its line lies to the right of the random lists.",
        ),
    ]
    if len(found.comparison):
        reading = (
            "Higher boxes are more central; betweenness and closeness are within both lists and their first shell."
        )
        blocks.append(Chart("centrality", partial(biology.centrality, found.nodes, lists, MEASURES), reading))
        blocks.append(
            Table("network_comparison", found.comparison, f"Wilcoxon rank-sum tests of {lists[0]} against {lists[1]}.")
        )
    return [
        *blocks,
        Table("nodes", found.nodes, "The listed genes and their first shell."),
        Table("edges", found.edges),
    ]


def network_methods(recipe: Recipe) -> str:
    return (
        f"Where the network had scores, edges with {recipe.network.min_score:g} or more from the channels "
        f"{', '.join(recipe.network.channels)} were kept. Edges among the genes were compared with those among "
        f"{recipe.network.random_sets:,} random lists matched on degree."
    )


def network_page(found: Neighbourhood, recipe: Recipe) -> Page:
    own = next(iter(found.interconnection.values()))
    linked = own.p <= Q
    return Page(
        "These genes interact more than chance explains"
        if linked
        else "These genes interact no more than chance explains",
        _interconnection(found),
        "good" if linked else "plain",
        [
            ("Genes in the network", f"{own.genes} of {own.genes + len(found.absent)}"),
            ("With their first shell", f"{len(found.nodes):,}"),
        ],
        [Section("Network", network_blocks(found))],
        network_methods(recipe),
        ["Well-studied genes have more known partners, so centrality partly measures attention."],
    )


def literature_page(found: Literature) -> Page:
    table = found.literature
    cited = table[table["pubmed"] > 0]
    chart = Chart(
        "literature",
        partial(genes.counts, dict(cited.head(25)[["symbol", "pubmed"]].to_numpy()), "Papers"),
        "Longer bars are genes that more papers name together with the disease.",
    )
    return Page(
        f"{len(cited)} of {count(len(table), 'gene')} are named with {found.disease} in PubMed",
        f'Open Targets was asked about "{found.matched_disease}".'
        if found.matched_disease
        else "Open Targets does not know this disease.",
        "plain",
        [("In PubMed", str(len(cited))), ("In Open Targets", str(int((table["open_targets"] > 0).sum())))],
        [
            Section(
                "Literature",
                [chart] * bool(len(cited))
                + [Table("literature", table, "Papers, and the Open Targets association score from 0 to 1.")],
            )
        ],
        "Titles and abstracts in PubMed were searched for each symbol together with the disease.",
        ["A symbol that is also an ordinary word or abbreviation matches unrelated papers."],
    )
