"""Ensembl ids, Entrez ids and retired symbols, mapped to current symbols."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.errors import examples
from latentsig.genes.bundled import gencode_genes, ncbi_genes

_ENSEMBL = re.compile(r"(ENS[A-Z]*\d{6,})(\.\d+)?(_\d+)?(_PAR_Y)?", re.IGNORECASE)
_RIBOSOMAL = re.compile(r"M?RP[LS]\d+[AXYL]?\d?L?|RPLP[012]|RPSA|FAU|UBA52|DAP3|MRPS18[ABC]")


@dataclass(frozen=True)
class _Index:
    """Keys are in upper case."""

    official: dict[str, str]
    entrez: dict[str, str]
    aliases: dict[str, str]


@cache
def _index() -> _Index:
    ncbi, gencode = ncbi_genes(), gencode_genes()
    symbols = ncbi["symbol"].tolist()
    official = {symbol.upper(): symbol for symbol in symbols}
    pairs = [(a, s) for s, cell in zip(symbols, ncbi["aliases"].tolist(), strict=True) if cell for a in cell.split("|")]
    aliases = dict(pairs)
    ensembl = dict(zip(gencode.index.tolist(), gencode["symbol"].tolist(), strict=True))
    named = {symbol.upper(): symbol for symbol in ensembl.values()}
    cells = zip(symbols, ncbi["ensembl"].tolist(), strict=True)
    ensembl |= {id_: symbol for symbol, cell in cells if cell for id_ in cell.split("|")}
    entrez = dict(zip(ncbi["entrez"].tolist(), symbols, strict=True))
    return _Index({key: aliases.get(key, name) for key, name in named.items()} | ensembl | official, entrez, aliases)


def stable_id(gene: str) -> str:
    """An Ensembl id without its version or `_PAR_Y`. Anything else is unchanged."""
    found = _ENSEMBL.fullmatch(gene) if gene[:3].upper() == "ENS" else None
    return found[1].upper() if found else gene


def _first(gene: str) -> str:
    """The first gene of `A /// B`, and the symbol of `TP53|7157`."""
    return stable_id(re.split(r"///|\|", gene)[0].strip() if "/" in gene or "|" in gene else gene)


def _map(genes: Sequence[str]) -> list[str]:
    index, keys = _index(), [_first(gene).upper() for gene in genes]
    symbols = [index.official.get(key, "") for key in keys]
    numbers = [key for key in keys if key.isdigit()]
    # Row numbers and numeric probes also pass for Entrez ids, and made-up names for aliases: each table is used only
    # where the list as a whole is of that kind.
    consecutive = len(numbers) > 20 and {str(i) for i in range(1, 21)} <= set(numbers)
    known = sum(key in index.entrez for key in numbers) >= 0.5 * len(numbers) and not consecutive
    extra = index.entrez if numbers and known else {}
    symbolic = sum(map(bool, symbols)) >= 0.2 * sum(map(bool, keys))
    retired = index.aliases if symbolic or len(keys) < 20 else {}
    return [
        symbol or extra.get(key) or (retired.get(key, "") if symbolic or len(key) > 3 else "")
        for key, symbol in zip(keys, symbols, strict=True)
    ]


def to_symbols(genes: Sequence[str] | Array, given: Sequence[str] | None = None) -> Array:
    """Each gene's current symbol, or "". A name in `given` comes first, and stays as it is if it is not known."""
    symbols = _map(list(genes))
    if given is not None:
        names = ["" if name in ("---", "NA", "na") else name for name in given]
        symbols = [new or _first(old) or own for new, old, own in zip(_map(names), names, symbols, strict=True)]
    return np.array(symbols, object)


def to_labels(genes: Sequence[str] | Array) -> Array:
    """Each gene's current symbol or, where it has none, its own id."""
    return np.array([symbol or gene for gene, symbol in zip(genes, _map(list(genes)), strict=True)], object)


def id_type(genes: Sequence[str] | Array) -> str:
    """The most common kind of id."""
    genes = list(genes)[:: max(1, len(genes) // 2000)]
    kinds = Counter(
        "Ensembl"
        if _ENSEMBL.fullmatch(gene)
        else "probe or other"
        if not symbol
        else "Entrez"
        if gene.isdigit()
        else "symbol"
        for gene, symbol in zip(genes, _map(genes), strict=True)
    )
    return kinds.most_common(1)[0][0]


def describe_mapping(genes: Array, symbols: Array) -> str:
    shared = sorted(symbol for symbol, count in Counter(symbols).items() if symbol and count > 1)
    text = f"Gene ids are of the kind {id_type(genes)}; {np.mean(symbols != ''):.0%} of {len(genes):,} have a symbol."
    return text + (
        f" {len(shared):,} symbols belong to several ids, which stay apart: {examples(shared)}." if shared else ""
    )


def is_ribosomal(symbols: Array) -> Array:
    """Cytosolic and mitochondrial ribosomal-protein genes, but not the RPS6 kinases."""
    return np.array([_RIBOSOMAL.fullmatch(symbol) is not None for symbol in symbols], bool)


def ensembl_ids(symbols: Sequence[str]) -> list[str]:
    """Each current symbol's Ensembl id in the bundled GENCODE release, or ""."""
    official = _index().official
    by_symbol = {official[id_]: id_ for id_ in gencode_genes().index[::-1]}
    return [by_symbol.get(symbol, "") for symbol in symbols]
