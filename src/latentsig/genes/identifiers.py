"""Ensembl ids, Entrez ids and retired symbols, mapped to current symbols."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.errors import examples
from latentsig.core.journal import Journal
from latentsig.genes.bundled import gencode_genes, ncbi_genes

_ENSEMBL = re.compile(r"(ENS[A-Z]*\d{6,})(\.\d+)?(_\d+)?(_PAR_Y)?", re.IGNORECASE)
_ENSEMBL_GENE = re.compile(r"ENS[A-Z]*G\d{6,}(\.\d+)?(_PAR_Y)?")
_TRANSCRIPT = re.compile(r"(ENS[A-Z]*T\d{6,}|[NX][MR]_\d+)(\.\d+)?")
# What joins two ids of one gene. An underscore does so only beside an Ensembl id, since probes are full of them.
_JOINT = re.compile(
    r"\||\s\(|\)$|(?<=\d{11})[_:;, ]|(?<=\d{11}\.\d)[_:;, ]|(?<=\d{11}\.\d\d)[_:;, ]|[_:;, ](?=ENS[A-Z]*\d)"
)
_FEWEST_TELLING = 20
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


def is_transcript(id_: str) -> bool:
    return _TRANSCRIPT.match(id_) is not None


def transcript_id(id_: str) -> str:
    """An Ensembl or RefSeq transcript without its version, or whatever was joined to it. Others are unchanged."""
    found = _TRANSCRIPT.match(id_)
    return found[1] if found else id_


def gene_within(id_: str) -> str:
    """The Ensembl gene in an id such as GENCODE's `ENST...|ENSG...|...`, or ""."""
    found = _ENSEMBL_GENE.search(id_)
    return found[0] if found else ""


def _key(gene: str, index: _Index) -> str:
    """What to look up: of several ids joined into one, the first that is known."""
    key = _first(gene).upper()
    if "|" not in gene and (key.isalnum() or ("(" not in gene and "ENS" not in gene)):
        return key
    if key in index.official or key in index.aliases or "///" in gene:
        return key
    parts = [stable_id(part.strip()).upper() for part in _JOINT.split(gene)]
    known = (part for table in (index.official, index.aliases) for part in parts if part in table)
    return next(known, key)


def _are_entrez(numbers: Sequence[str], entrez: dict[str, str]) -> bool:
    """Most small numbers are some gene's Entrez id, so row numbers and numeric probes match too. Real ids match far
    more often than other numbers of their size."""
    numbers = [number for number in list(dict.fromkeys(numbers))[:: 1 + len(numbers) // 5000] if len(number) < 12]
    if not numbers:
        return False
    unknown = np.mean([number not in entrez for number in numbers])
    if unknown > 0.5 or len(numbers) < _FEWEST_TELLING:
        return bool(unknown <= 0.5)
    chance = np.mean([str(int(number) + step) not in entrez for number in numbers for step in (37, 101, 211)])
    error = np.sqrt(chance * (1 - chance) / len(numbers))
    return bool(unknown == 0 or unknown < min(0.6 * chance, chance - 2 * error))


def _map(genes: Sequence[str]) -> list[str]:
    index = _index()
    keys = [_key(gene, index) for gene in genes]
    symbols = [index.official.get(key, "") for key in keys]
    # Row numbers and numeric probes also pass for Entrez ids, and made-up names for aliases: each table is used only
    # where the list as a whole is of that kind.
    extra = index.entrez if _are_entrez([key for key in keys if key.isdecimal()], index.entrez) else {}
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
        if _ENSEMBL.match(gene)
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


def note_species(genes: Sequence[str] | Array, journal: Journal) -> None:
    """Say so if the names are written as for mouse and rat (`Actb`), and so match human genes only in upper case."""
    official = _index().official
    parts = [part for gene in genes[:: 1 + len(genes) // 2000] for part in gene.split("|")]
    matched = [part for part in parts if part.upper() in official and not part.startswith("ENS")]
    capitalised = [
        part for part in matched if part == part.capitalize() and part not in (part.upper(), official[part.upper()])
    ]
    if 2 * len(capitalised) > len(matched):
        example = capitalised[0]
        journal.decide(
            f"Gene symbols are written as for mouse or rat, and were matched to human genes by name alone ({example} = "
            f"{official[example.upper()]}), not by orthology. The bundled annotation and gene sets are human."
        )


def is_ribosomal(symbols: Array) -> Array:
    """Cytosolic and mitochondrial ribosomal-protein genes, but not the RPS6 kinases."""
    return np.array([_RIBOSOMAL.fullmatch(symbol) is not None for symbol in symbols], bool)


def ensembl_ids(symbols: Sequence[str]) -> list[str]:
    """Each current symbol's Ensembl id in the bundled GENCODE release, or ""."""
    official = _index().official
    by_symbol = {official[id_]: id_ for id_ in gencode_genes().index[::-1]}
    return [by_symbol.get(symbol, "") for symbol in symbols]
