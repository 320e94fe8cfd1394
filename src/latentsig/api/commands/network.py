"""`network`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Option, Overrides
from latentsig.api.decorators import analysis
from latentsig.api.types import GeneSource, Names, TableSource

if TYPE_CHECKING:
    from latentsig.api.run import Run


def _as_list(channels: Names) -> list[str]:
    from latentsig.io.samples.columns import listed

    return listed(channels)


@analysis
def network(
    run: Run,
    query: o.Genes,
    *,
    edges: Annotated[TableSource, Option("FILE")],
    compare: Annotated[GeneSource | None, Option("GENES")] = None,
    channels: Annotated[Names, Option("A,B"), Overrides("network.channels", _as_list)] = None,
    min_score: Annotated[o.Number, Overrides("network.min_score")] = None,
    annotation: o.Annotation = None,
    recipe: o.Recipe = o.DEFAULT_RECIPE,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> latentsig.NetworkResult:
    """Place genes in a protein network.

    Parameters
    ----------
    edges
        A STRING export, its bulk links, or any edge list.
    compare
        A second gene list, whose centrality is compared with that of the first.
    channels
        The kinds of STRING evidence to use. Default: experimental,database.
    min_score
        The lowest confidence score to keep, from 0 to 1. Default: 0.4.

    Returns
    -------
    NetworkResult
        `nodes` and `edges` of the genes with their first shell, their `interconnection` and any `comparison`.

    Examples
    --------
    >>> latentsig.network("signature.tsv", edges="string.tsv", compare="genes.txt")

    From the shell::

        latentsig network signature.tsv --edges string.tsv --compare genes.txt
    """
    from latentsig.analysis.enrich.inputs import labels_of
    from latentsig.analysis.network.run import place_in_network
    from latentsig.api.inputs import optional_annotation
    from latentsig.api.results.network import NetworkResult
    from latentsig.io.knowledge.gene_lists import read_gene_list
    from latentsig.io.knowledge.links import read_edges

    journal = run.journal
    genes = read_gene_list(query, journal)
    parsed = optional_annotation(annotation, journal)
    labels = labels_of(genes, parsed, journal)
    compared = None if compare is None else labels_of(read_gene_list(compare, journal), parsed, journal)
    filters = {"channels": channels, "min_score": min_score}
    stated = [name for name, value in filters.items() if value is not None]
    links = read_edges(edges, run.recipe.network, journal, stated)
    return NetworkResult.of(place_in_network(labels, compared, links, run.recipe, journal), run)
