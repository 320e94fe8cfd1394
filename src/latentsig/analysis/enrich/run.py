"""Gene sets against rankings (GSEA) and against lists (over-representation). Genes go by one label on both sides."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from latentsig.analysis.common.result import FDR_LEVEL
from latentsig.analysis.enrich.result import Enrichment, RunningSum
from latentsig.core.arrays import Array, largest
from latentsig.core.cohort import GeneSets
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.stats.association import hypergeometric_tail
from latentsig.stats.basics import false_discovery_rate
from latentsig.stats.gsea import leading_edge, running_sum, score_ranking

# Only so many of the strongest significant sets are grouped.
_MOST_GROUPED = 300
# Two sets are redundant if they share this much of the smaller one's driving genes.
_SHARED_GENES = 0.6
_CURVES = 6
_RANKING_COLUMNS = ["set", "size", "p", "q", "es", "nes", "leading_edge", "collection", "ranking", "group"]
_LIST_COLUMNS = ["set", "size", "p", "q", "overlap", "expected", "genes", "collection", "list", "group"]


@dataclass(frozen=True)
class Membership:
    """Sets x genes, for the sets of a usable size."""

    matrix: csr_array
    names: Array
    collections: Array

    @property
    def sizes(self) -> Array:
        return np.diff(self.matrix.indptr)

    @cached_property
    def by_gene(self) -> csc_array:
        """The same matrix, for taking columns."""
        return self.matrix.tocsc()


@dataclass(frozen=True)
class _GseaInputs:
    """What the GSEA of every ranking shares. `sets` is over `genes`; `most` caps the sets that are kept."""

    collections: Sequence[GeneSets]
    sets: Membership
    genes: Array
    recipe: Recipe
    most: int | None


def annotated_genes(collections: Sequence[GeneSets]) -> Array:
    """Every gene of every set: the background where the measured genes are not known."""
    genes: set[str] = set()
    for collection in collections:
        genes.update(*collection.sets.values())
    return np.array(list(genes), object)


def membership(genes: Array, collections: Sequence[GeneSets], smallest: int, most: int) -> Membership:
    place = {gene: i for i, gene in enumerate(genes)}
    sets = [(one.name, name, members) for one in collections for name, members in one.sets.items()]
    listed = chain.from_iterable(members for _, _, members in sets)
    columns = np.fromiter(map(place.get, listed, repeat(-1)), np.intp)
    rows = np.repeat(np.arange(len(sets)), [len(members) for _, _, members in sets])
    found = columns >= 0
    matrix = csr_array((np.ones(found.sum()), (rows[found], columns[found])), (len(sets), len(genes)))
    matrix.data[:] = 1
    sizes = np.diff(matrix.indptr)
    usable = np.flatnonzero((sizes >= smallest) & (sizes <= min(most, len(genes) - 1)))
    names = np.array([entry[:2] for entry in sets], object).reshape(-1, 2)[usable]
    return Membership(matrix[usable], names[:, 1], names[:, 0])


def _table(sets: Membership, p: Array, **columns: Array) -> pd.DataFrame:
    """Sorted by p, and indexed by the set's row in `sets`."""
    table = pd.DataFrame({"collection": sets.collections, "set": sets.names, "size": sets.sizes, "p": p})
    table["q"] = table.groupby("collection")["p"].transform(lambda column: false_discovery_rate(column.to_numpy()))
    return table.assign(**columns).sort_values(["p", "set"], kind="stable")


def strongest_first(table: pd.DataFrame) -> pd.DataFrame:
    """By p across all rankings or lists. The size of the normalised score breaks ties."""
    size = table["nes"].abs().to_numpy() if "nes" in table else np.zeros(len(table))
    return table.iloc[np.lexsort((-size, table["p"].to_numpy()))].reset_index(drop=True)


def _groups(table: pd.DataFrame, genes: Sequence[Iterable[str]]) -> list[str]:
    """For each significant set, the strongest set that is driven by mostly the same genes; often itself."""
    leaders: dict[str, set[str]] = {}
    groups = [""] * len(table)
    for i in np.flatnonzero(table["q"] <= FDR_LEVEL)[:_MOST_GROUPED]:
        own = set(genes[i])
        alike = (
            other
            for other, theirs in leaders.items()
            if len(own & theirs) >= _SHARED_GENES * min(len(own), len(theirs))
        )
        groups[i] = next(alike, table["set"].iat[i])
        leaders.setdefault(groups[i], own)
    return groups


def _curve(ranking: str, name: str, members: Array, weights: Array) -> RunningSum:
    corners = np.column_stack(running_sum(members, weights)).ravel()
    x = np.concatenate([[0], np.repeat(members, 2), [len(weights)]])
    y = np.concatenate([[0], corners, [0]])
    return RunningSum(ranking, name, x, y, members)


def _one_ranking(shared: _GseaInputs, scores: pd.Series) -> Enrichment | None:
    settings = shared.recipe.enrichment
    genes = shared.genes
    sets = shared.sets
    if scores.isna().any():
        scores = scores.dropna()
        genes = scores.index.to_numpy(object)
        sets = membership(genes, shared.collections, settings.min_size, settings.max_size)
    if not len(sets.names) or scores.nunique() < 2:
        return None
    order = largest(scores.to_numpy(), len(scores))
    weights = np.abs(scores.to_numpy(np.float64))[order]
    ranked = genes[order]
    bounds = sets.matrix.indptr
    ranks = np.argsort(order)[sets.matrix.indices]
    scored = score_ranking(weights, ranks, bounds, settings.permutations, generator(shared.recipe.seed, "gsea"))

    table = _table(sets, scored.p, es=scored.es, nes=scored.nes).head(shared.most or len(scored.p))
    members = [scored.places[bounds[i] : bounds[i + 1]].astype(np.intp) for i in table.index]
    edges = [ranked[leading_edge(places, weights, es)] for places, es in zip(members, table["es"], strict=True)]
    table = table.assign(
        leading_edge=[",".join(edge) for edge in edges], group=_groups(table, edges), ranking=scores.name
    )
    distinct = np.flatnonzero((table["group"] == table["set"]) | (table["group"] == ""))
    curves = [_curve(str(scores.name), table["set"].iat[i], members[i], weights) for i in distinct[:_CURVES]]
    return Enrichment(table, True, tuple(curves))


def merged_rankings(parts: Sequence[Enrichment]) -> Enrichment:
    """Several results of GSEA as one."""
    table = strongest_first(pd.concat([part.enrichment for part in parts]))
    curves = [curve for part in parts for curve in part.running_sums]
    return Enrichment(table[_RANKING_COLUMNS], True, tuple(curves))


def enrich_rankings(
    rankings: pd.DataFrame, collections: Sequence[GeneSets], recipe: Recipe, runner: Runner, most: int | None = None
) -> Enrichment | None:
    """GSEA of each column, keeping its `most` strongest sets. A gene on several rows gets their mean. None if no set
    has a usable size."""
    rankings = rankings.groupby(level=0).mean()
    genes = rankings.index.to_numpy(object)
    settings = recipe.enrichment
    sets = membership(genes, collections, settings.min_size, settings.max_size)
    columns = [rankings[name] for name in rankings]
    local = Runner(runner.threads, quiet=runner.quiet or len(columns) < 2)
    shared = _GseaInputs(collections, sets, genes, recipe, most)
    found = [one for one in local.map(_one_ranking, shared, columns, "Gene sets") if one]
    if not found:
        return None
    found.sort(key=lambda one: one.enrichment["p"].min())
    return merged_rankings(found)


def enrich_lists(
    lists: Mapping[str, Array], background: Array, collections: Sequence[GeneSets], recipe: Recipe
) -> Enrichment | None:
    """The hypergeometric test of each list against each set, within `background`. None if nothing can be tested."""
    genes = np.array(sorted(set(background)), object)
    settings = recipe.enrichment
    sets = membership(genes, collections, settings.min_size_for_lists, settings.max_size)
    tables = []
    for name, listed in lists.items():
        chosen = pd.Index(genes).isin(list(listed))
        if not len(sets.names) or not chosen.any():
            continue
        hits = sets.matrix[:, np.flatnonzero(chosen)]
        expected = sets.sizes * chosen.mean()
        overlap = np.diff(hits.indptr)
        p = hypergeometric_tail(overlap, sets.sizes, int(chosen.sum()), len(genes))
        table = _table(sets, p, overlap=overlap, expected=expected)
        names = genes[chosen]
        found = [sorted(names[hits.indices[hits.indptr[i] : hits.indptr[i + 1]]]) for i in table.index]
        tables.append(table.assign(genes=[",".join(row) for row in found], group=_groups(table, found), list=name))
    if not tables:
        return None
    return Enrichment(strongest_first(pd.concat(tables))[_LIST_COLUMNS], False, ())
