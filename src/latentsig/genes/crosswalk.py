"""Finding one platform's genes on another."""

from collections import defaultdict

import numpy as np

from latentsig.core.arrays import Array
from latentsig.genes.identifiers import stable_id


def crosswalk(genes: Array, symbols: Array, other_genes: Array, other_symbols: Array) -> list[list[int]]:
    """For each gene, its places among the others: by id, by id without its version, or by symbol.

    An id that both sides have never stands in for another of the same symbol, since two probes differ in level.
    """
    exact = {gene: place for place, gene in enumerate(other_genes)}
    own = set(genes)
    by_id = defaultdict(list)
    by_symbol = defaultdict(list)
    for place, (gene, symbol) in enumerate(zip(other_genes, other_symbols, strict=True)):
        if gene not in own:
            by_id[stable_id(gene).casefold()].append(place)
            by_symbol[symbol].append(place)
    by_symbol.pop("", None)

    def places(gene: str, symbol: str) -> list[int]:
        if gene in exact:
            return [exact[gene]]
        return by_id.get(stable_id(gene).casefold()) or by_symbol.get(symbol, [])

    return [places(gene, symbol) for gene, symbol in zip(genes, symbols, strict=True)]


def gathered(values: Array, places: list[list[int]], summed: bool) -> Array:
    """One column for each list of places; NaN where it is empty."""
    out = values.take([found[0] if found else 0 for found in places], axis=1)
    out[:, [not found for found in places]] = np.nan
    for column, found in enumerate(places):
        if len(found) > 1:
            merged = np.ma.masked_invalid(values[:, found])
            out[:, column] = (merged.sum(axis=1) if summed else merged.mean(axis=1)).filled(np.nan)
    return out
