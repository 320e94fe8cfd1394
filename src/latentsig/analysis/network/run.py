"""Gene lists in a protein network."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from latentsig.analysis.network.result import MEASURES, Interconnection, Neighbourhood
from latentsig.analysis.network.sketch import sketch
from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.io.knowledge.links import EDGE_FILTER
from latentsig.stats.basics import exceedance
from latentsig.stats.graphs import adjacency, centralities, edges_at_degrees, edges_within
from latentsig.stats.resampling import matched_panels

SHELL = "first shell"


def _interconnection(
    graph: csr_array, genes: Array, pool: Array, draws: int, random: np.random.Generator
) -> Interconnection:
    # The jitter breaks ties at random; otherwise all genes of one degree would be matched to the same few.
    degree = np.diff(graph.indptr)[pool] + random.random(len(pool))
    panels = pool[matched_panels(degree, degree, pool.searchsorted(genes), draws, random)]
    observed = edges_within(graph, genes[None])[0]
    null = edges_at_degrees(graph, panels, genes)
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


def _members(lists: Mapping[str, Array], names: pd.Index, connected: Array) -> dict[str, Array]:
    """Each list's nodes, for the lists that have a gene with an edge."""
    members = {}
    for name, genes in lists.items():
        places = names.get_indexer(list(dict.fromkeys(genes)))
        places = places[(places >= 0) & connected[places]]
        if len(places):
            members[name] = places
    return members


def _role(node: int, members: Mapping[str, Array]) -> str:
    return ", ".join(name for name, genes in members.items() if node in genes) or SHELL


def _listed_first(nodes: pd.DataFrame) -> pd.DataFrame:
    by_degree = nodes.sort_values("degree", ascending=False, kind="stable")
    return by_degree.sort_values("role", key=lambda role: role == SHELL, kind="stable", ignore_index=True)


def explore_network(
    lists: Mapping[str, Array], edges: pd.DataFrame, recipe: Recipe, background: Array | None = None
) -> Neighbourhood | None:
    """The first list is the query, and a second is compared with it. Random genes come from `background`, if given.
    None if no gene of the query is in the network."""
    codes, found = pd.factorize(edges.iloc[:, :2].to_numpy(object).ravel(), sort=True)
    names = pd.Index(found)
    labels = names.to_numpy(object)
    graph = adjacency(codes.reshape(-1, 2), len(found))
    degree = np.diff(graph.indptr)
    connected = degree > 0
    members = _members(lists, names, connected)
    query = next(iter(lists))
    if query not in members:
        return None

    listed = np.unique(np.concatenate(list(members.values())))
    shown = np.union1d(listed, graph[listed].indices)
    around = graph[shown][:, shown]
    roles = [_role(node, members) for node in shown]
    nodes = pd.DataFrame({"gene": names[shown], "role": roles, "degree": degree[shown]}, shown)
    nodes["betweenness"], nodes["closeness"] = centralities(around)
    pairs = np.column_stack(around.nonzero())
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]

    if background is None:
        pool = np.flatnonzero(connected)
    else:
        pool = np.union1d(np.flatnonzero(names.isin(background) & connected), listed)
    interconnection = {
        name: _interconnection(graph, np.sort(genes), pool, recipe.network.random_sets, generator(recipe.seed, name))
        for name, genes in members.items()
    }
    drawn_nodes, drawn_edges = sketch(graph, members[query], labels, recipe.seed)
    return Neighbourhood(
        nodes=_listed_first(nodes),
        edges=pd.DataFrame(labels[shown][pairs], columns=["gene1", "gene2"]),
        interconnection=interconnection,
        comparison=_comparison(nodes, members),
        absent=tuple(sorted(set(lists[query]) - set(names[members[query]]))),
        sketch=drawn_nodes,
        sketch_edges=drawn_edges,
        edge_filter=edges.attrs.get(EDGE_FILTER),
    )


def place_in_network(
    genes: Array, compared: Array | None, edges: pd.DataFrame, recipe: Recipe, journal: Journal
) -> Neighbourhood:
    """`explore_network` for a user's own lists, of which the first must meet the network."""
    lists = {"genes": genes}
    if compared is not None:
        lists["compared genes"] = compared
    found = explore_network(lists, edges, recipe)
    if found is None:
        raise InputError(
            f"None of the genes ({examples(genes)}) is in the network, which has {examples(edges['gene1'].unique())}."
            " Give --annotation if they are probes. STRING covers only protein-coding genes."
        )
    if compared is not None and found.comparison.empty:
        journal.caution("None of the genes in --compare is in the network, so nothing was compared.")
    return found
