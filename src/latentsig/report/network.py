"""Report parts for a protein network, and the page of `network`."""

from functools import partial

from latentsig.analysis.network.result import MEASURES, Neighbourhood
from latentsig.core.errors import examples
from latentsig.core.phrases import count
from latentsig.core.recipe import Recipe
from latentsig.io.knowledge.links import EdgeFilter
from latentsig.plots import biology
from latentsig.report.page import Block, Chart, Page, Section, Step, Table


def _interconnection(found: Neighbourhood) -> str:
    own = found.query_interconnection
    return (
        f"The {count(own.genes, 'gene')} in the network have {count(own.edges, 'edge')} among them; random genes of the"
        f" same degrees have {own.expected:.1f} (p = {own.p:.2g})."
    )


def network_blocks(found: Neighbourhood | None) -> list[Block]:
    if found is None:
        return []
    lists = list(found.interconnection)
    text = _interconnection(found)
    if found.absent:
        text += f" These genes are not in the network: {examples(found.absent, 10)}."
    blocks: list[Block] = [
        text,
        Chart(
            "network",
            "Protein interactions",
            partial(biology.network, found),
            "Listed genes (orange, the first 50) and the partners that link most of them (grey), each with up to three"
            " of its edges; network.graphml has all.",
        ),
        Chart(
            "interconnection",
            "Interactions against chance",
            partial(biology.interconnection, found.interconnection),
            "A list is more interconnected than its degrees explain if its line lies to the right of the random lists.",
        ),
    ]
    if len(found.comparison):
        reading = (
            "Higher boxes are more central; betweenness and closeness are within both lists and their first shell."
        )
        blocks.append(
            Chart(
                "centrality",
                "Centrality in the network",
                partial(biology.centrality, found.nodes, lists, MEASURES),
                reading,
            )
        )
        blocks.append(Table("network_comparison", f"Wilcoxon rank-sum tests of {lists[0]} against {lists[1]}."))
    blocks.append(Table("nodes", "The listed genes and their first shell."))
    return blocks


def _filtering(applied: EdgeFilter | None) -> str:
    if applied is None:
        return "Every edge of the network was used, without a confidence filter."
    if applied.channels == ("combined",):
        return f"Edges with a combined score of {applied.min_score:g} or more were kept."
    channels = ", ".join(applied.channels)
    return f"Edges with a score of {applied.min_score:g} or more from the channels {channels} were kept."


def network_methods(recipe: Recipe, found: Neighbourhood) -> str:
    return (
        f"{_filtering(found.edge_filter)} Edges among the genes were compared with those among "
        f"{recipe.network.random_sets:,} random lists matched on degree, whose counts were adjusted for the "
        "differences in degree that remained."
    )


def network_page(found: Neighbourhood, recipe: Recipe) -> Page:
    own = found.query_interconnection
    extent = "more" if found.interconnected else "no more"
    return Page(
        headline=f"These genes interact {extent} than chance explains",
        answer=_interconnection(found),
        tone="good" if found.interconnected else "plain",
        facts=[
            ("Genes in the network", f"{own.genes} of {own.genes + len(found.absent)}"),
            ("With their first shell", f"{len(found.nodes):,}"),
        ],
        sections=[Section("Network", network_blocks(found))],
        methods=network_methods(recipe, found),
        steps=[Step("Open network.graphml in Cytoscape to explore the whole neighbourhood.")],
    )
