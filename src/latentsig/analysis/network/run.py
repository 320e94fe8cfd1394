"""Gene lists in a protein network."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from latentsig.analysis.network.result import MEASURES, Interconnection, Neighbourhood
from latentsig.core.arrays import Array, largest
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.io.knowledge.links import EDGE_FILTER
from latentsig.stats.basics import exceedance
from latentsig.stats.graphs import adjacency, centralities, edges_within, grid_layout
from latentsig.stats.resampling import matched_panels

SHELL = "first shell"
_DRAWN_GENES, _DRAWN_LINKS, _EDGES_A_NODE = 50, 15, 3


def _interconnection(
    graph: csr_array, genes: Array, pool: Array, draws: int, random: np.random.Generator
) -> Interconnection:
    # The jitter breaks ties at random; otherwise all genes of one degree would be matched to the same few.
    degree = np.diff(graph.indptr)[pool] + random.random(len(pool))
    panels = pool[matched_panels(degree, degree, pool.searchsorted(genes), draws, random)]
    observed, null = edges_within(graph, genes[None])[0], edges_within(graph, panels)
    return Interconnection(len(genes), int(observed), float(null.mean()), exceedance(observed, null), null)


def _comparison(nodes: pd.DataFrame, members: Mapping[str, Array]) -> pd.DataFrame:
    """Two-sided Wilcoxon rank-sum tests of the first list against the second."""
    rows = []
    if len(members) > 1:
        from scipy.stats import mannwhitneyu

        for measure in MEASURES:
            first, second = (nodes.loc[genes, measure] for genes in members.values())
            p = mannwhitneyu(first, second).pvalue if pd.concat([first, second]).nunique() > 1 else 1.0
            rows.append((measure, first.median(), second.median(), p))
    return pd.DataFrame(rows, columns=["measure", "median", "compared_median", "p"])


def _sketch(graph: csr_array, genes: Array, names: Array, seed: int) -> tuple[pd.DataFrame, Array]:
    """The list's first genes and the partners that link most of them, with each node's most specific edges."""
    genes = genes[:_DRAWN_GENES]
    degree, partners, shown = np.diff(graph.indptr), graph[genes], genes
    # A gene counts for less each time it gets a partner, so that one dense module does not take them all.
    need = np.ones(len(genes))
    for _ in range(_DRAWN_LINKS):
        worth = (need @ partners) * (1 + 0.1 / (1 + degree))
        worth[shown] = 0
        if worth.any():
            shown = np.append(shown, worth.argmax())
            need /= 1 + 3 * partners[:, [worth.argmax()]].toarray()[:, 0]
    near = graph[shown][:, shown].toarray() > 0
    near[len(genes) :, len(genes) :] = False
    drawn = np.zeros_like(near)
    for node, row in enumerate(near):
        drawn[node, largest(row / degree[shown], min(_EDGES_A_NODE, row.sum()))] = True
    edges = np.argwhere(np.triu(drawn | drawn.T))
    x, y = grid_layout(len(shown), edges, seed).T
    return pd.DataFrame({"gene": names[shown], "x": x, "y": y, "listed": np.arange(len(shown)) < len(genes)}), edges


def explore_network(
    lists: Mapping[str, Array], edges: pd.DataFrame, recipe: Recipe, background: Array | None = None
) -> Neighbourhood | None:
    """The first list is the query, and a second is compared with it. Random genes come from `background`, if given.
    None if no gene of the query is in the network."""
    codes, found = pd.factorize(edges.iloc[:, :2].to_numpy(object).ravel(), sort=True)
    names, graph, query = pd.Index(found), adjacency(codes.reshape(-1, 2), len(found)), next(iter(lists))
    connected = np.diff(graph.indptr) > 0
    places = {name: names.get_indexer(list(dict.fromkeys(genes))) for name, genes in lists.items()}
    members = {name: at[(at >= 0) & connected[at]] for name, at in places.items()}
    members = {name: genes for name, genes in members.items() if len(genes)}
    if query not in members:
        return None

    listed = np.unique(np.concatenate(list(members.values())))
    shown = np.union1d(listed, graph[listed].indices)
    around = graph[shown][:, shown]
    roles = [", ".join(name for name, genes in members.items() if node in genes) or SHELL for node in shown]
    nodes = pd.DataFrame({"gene": names[shown], "role": roles, "degree": np.diff(graph.indptr)[shown]}, shown)
    nodes["betweenness"], nodes["closeness"] = centralities(around)
    pairs = np.column_stack(around.nonzero())
    pool = (
        np.flatnonzero(connected)
        if background is None
        else np.union1d(np.flatnonzero(names.isin(background) & connected), listed)
    )
    draws = recipe.network.random_sets
    return Neighbourhood(
        nodes.sort_values("degree", ascending=False, kind="stable").sort_values(
            "role", key=lambda role: role == SHELL, kind="stable", ignore_index=True
        ),
        pd.DataFrame(names.to_numpy(object)[shown][pairs[pairs[:, 0] < pairs[:, 1]]], columns=["gene1", "gene2"]),
        {
            name: _interconnection(graph, np.sort(genes), pool, draws, generator(recipe.seed, name))
            for name, genes in members.items()
        },
        _comparison(nodes, members),
        tuple(sorted(set(lists[query]) - set(names[members[query]]))),
        *_sketch(graph, members[query], names.to_numpy(object), recipe.seed),
        edges.attrs.get(EDGE_FILTER),
    )
