"""Biotypes and genomic neighbours, from a table of `symbol`, `biotype`, `chromosome`, `start` and `end` by gene id."""

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array
from latentsig.genes.identifiers import stable_id

CODING = "protein_coding"
# GENCODE merged these into "lncRNA" in release 31. Older annotation still uses them.
_LONG_NON_CODING = {
    *("lncrna", "lincrna", "antisense", "antisense_rna", "sense_intronic", "sense_overlapping", "processed_transcript"),
    *("3prime_overlapping_ncrna", "bidirectional_promoter_lncrna", "macro_lncrna", "non_coding"),
}


def describe(genes: Array, symbols: Array, table: pd.DataFrame) -> pd.DataFrame:
    """The table's row for each gene, found by id or else by symbol; empty cells for a gene that it lacks."""
    by_symbol = dict(zip(table["symbol"].tolist(), table.index.tolist(), strict=True)) | {"": ""}
    known = set(table.index.tolist())
    keys = []
    for gene, symbol in zip(genes, symbols, strict=True):
        key = stable_id(gene)
        if key not in known:
            key = by_symbol.get(symbol) or by_symbol.get(gene, "")
        keys.append(key)
    return table.reindex(keys).fillna({"symbol": "", "biotype": ""}).reset_index(drop=True)


def has_biotype(biotypes: Array, wanted: str) -> Array:
    accepted = _LONG_NON_CODING if wanted.lower() == "lncrna" else {wanted.lower()}
    return np.array([biotype.lower() in accepted for biotype in biotypes], bool)


def coding_neighbours(places: pd.DataFrame, table: pd.DataFrame, window: int) -> list[tuple[int, str, int]]:
    """(row of `places`, symbol, distance) for each protein-coding gene within `window` bases."""
    coding = dict(list(table[table["biotype"] == CODING].groupby("chromosome")))
    found = []
    for chromosome, genes in places.reset_index(drop=True).groupby("chromosome"):
        if chromosome not in coding:
            continue
        others = coding[chromosome]
        symbols = others["symbol"].to_numpy()
        after = others["start"].to_numpy() - genes[["end"]].to_numpy()
        before = genes[["start"]].to_numpy() - others["end"].to_numpy()
        gaps = np.maximum(after, before).clip(min=0)
        found += [(genes.index[i], symbols[j], int(gaps[i, j])) for i, j in np.argwhere(gaps <= window)]
    return sorted(found)
