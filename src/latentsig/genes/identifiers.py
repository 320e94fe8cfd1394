"""Ensembl ids, Entrez ids and retired symbols, mapped to current symbols."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from latentsig.core.arrays import Array, sample_rows
from latentsig.core.errors import examples
from latentsig.core.journal import Journal
from latentsig.core.phrases import agreeing, count
from latentsig.genes import index
from latentsig.genes.bundled import gencode_genes

_ENSEMBL = re.compile(r"(ENS[A-Z]*\d{6,})(\.\d+)?(_\d+)?(_PAR_Y)?", re.IGNORECASE)
_ENSEMBL_GENE = re.compile(r"ENS[A-Z]*G\d{6,}(\.\d+)?(_PAR_Y)?")
_TRANSCRIPT = re.compile(r"(ENS[A-Z]*T\d{6,}|[NX][MR]_\d+)(\.\d+)?")
# What joins two ids of one gene. An underscore does so only beside an Ensembl id, since probes are full of them.
_JOINT = re.compile(
    r"\||\s\(|\)$|(?<=\d{11})[_:;, ]|(?<=\d{11}\.\d)[_:;, ]|(?<=\d{11}\.\d\d)[_:;, ]|[_:;, ](?=ENS[A-Z]*\d)"
)
_FEWEST_TELLING = 20
# How many ids of a long list are looked at: to test for Entrez ids, and to name the kind of id or the species.
_PROBED_NUMBERS = 5000
_PROBED_IDS = 2000
# Entrez ids are unknown less than this many times as often as the numbers that lie these steps above them.
_UNKNOWN_RATIO = 0.6
_DECOY_STEPS = (37, 101, 211)
# A list is of symbols if this share of it is current ones. In another, an alias needs this many characters.
_SYMBOL_SHARE = 0.2
_SHORTEST_LONE_ALIAS = 4
_RIBOSOMAL = re.compile(r"M?RP[LS]\d+[AXYL]?\d?L?|RPLP[012]|RPSA|FAU|UBA52|DAP3|MRPS18[ABC]")


def _some(genes: Sequence[str] | Array, most: int) -> list[str]:
    return [genes[row] for row in sample_rows(len(genes), most).tolist()]


def stable_id(gene: str) -> str:
    """An Ensembl id without its version or `_PAR_Y`. Anything else is unchanged."""
    found = _ENSEMBL.fullmatch(gene) if gene[:3].upper() == "ENS" else None
    return found[1].upper() if found else gene


def _first(gene: str) -> str:
    """The first gene of `A /// B`, and the symbol of `TP53|7157`."""
    if "/" in gene or "|" in gene:
        gene = re.split(r"///|\|", gene)[0].strip()
    return stable_id(gene)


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


def _parts(gene: str, key: str) -> list[str]:
    """The ids in a name that joins several; none for any other."""
    if "///" in gene or ("|" not in gene and (key.isalnum() or ("(" not in gene and "ENS" not in gene))):
        return []
    return [stable_id(part.strip()).upper() for part in _JOINT.split(gene)]


def _keys(genes: Sequence[str]) -> list[str]:
    """What to look up: of several ids joined into one, the first that is known."""
    keys = [(gene if gene.isalnum() else _first(gene)).upper() for gene in genes]
    joined = {place: parts for place, key in enumerate(keys) if (parts := _parts(genes[place], key))}
    if joined:
        names = [*keys, *chain.from_iterable(joined.values())]
        tables = (index.official_names().among(names), index.aliases().among(names))
        for place, parts in joined.items():
            if not any(keys[place] in table for table in tables):
                keys[place] = next((part for table in tables for part in parts if part in table), keys[place])
    return keys


def _are_entrez(numbers: Sequence[str]) -> bool:
    """Most small numbers are some gene's Entrez id, so row numbers and numeric probes match too. Real ids match far
    more often than other numbers of their size."""
    distinct = list(dict.fromkeys(numbers))
    numbers = [number for number in _some(distinct, _PROBED_NUMBERS) if len(number) < 12]
    if not numbers:
        return False
    entrez = index.entrez_ids().among(numbers)
    unknown = np.mean([number not in entrez for number in numbers])
    if unknown > 0.5 or len(numbers) < _FEWEST_TELLING:
        return bool(unknown <= 0.5)
    decoys = np.add.outer(list(map(int, numbers)), _DECOY_STEPS).ravel().tolist()
    known_decoys = index.entrez_ids().among(map(str, decoys))
    chance = np.mean([str(decoy) not in known_decoys for decoy in decoys])
    error = np.sqrt(chance * (1 - chance) / len(numbers))
    return bool(unknown == 0 or unknown < min(_UNKNOWN_RATIO * chance, chance - 2 * error))


def _map(genes: Sequence[str]) -> list[str]:
    keys = _keys(genes)
    official = index.official_names().among(keys)
    symbols = [official.get(key, "") for key in keys]
    # Row numbers and numeric probes also pass for Entrez ids, and made-up names for aliases: each table is used only
    # where the list as a whole is of that kind.
    numbers = [key for key in keys if key.isdecimal()]
    entrez = index.entrez_ids().among(numbers) if _are_entrez(numbers) else {}
    symbolic = sum(map(bool, symbols)) >= _SYMBOL_SHARE * sum(map(bool, keys))
    unknown = (key for key in keys if key not in official)
    aliases = index.aliases().among(unknown) if symbolic or len(keys) < _FEWEST_TELLING else {}
    shortest_alias = 0 if symbolic else _SHORTEST_LONE_ALIAS
    for place, key in enumerate(keys):
        if symbols[place]:
            continue
        if key in entrez:
            symbols[place] = entrez[key]
        elif len(key) >= shortest_alias:
            symbols[place] = aliases.get(key, "")
    return symbols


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


def _type_of(gene: str, symbol: str) -> str:
    if _ENSEMBL.match(gene):
        return "Ensembl"
    if not symbol:
        return "probe or other"
    return "Entrez" if gene.isdigit() else "symbol"


def id_type(genes: Sequence[str] | Array) -> str:
    """The most common kind of id."""
    probed = _some(genes, _PROBED_IDS)
    kinds = Counter(map(_type_of, probed, _map(probed)))
    return kinds.most_common(1)[0][0]


def describe_mapping(genes: Array, symbols: Array) -> str:
    shared = sorted(symbol for symbol, count in Counter(symbols).items() if symbol and count > 1)
    text = (
        f"The gene ids are of type {id_type(genes)}, and {np.mean(symbols != ''):.0%} of {len(genes):,} have a symbol."
    )
    if shared:
        text += (
            f" {count(len(shared), 'symbol')} {agreeing(len(shared), 'belongs', 'belong')} to several ids, which are"
            f" kept separate: {examples(shared)}."
        )
    return text


def note_species(genes: Sequence[str] | Array, journal: Journal) -> None:
    """Say so if the names are written as for mouse and rat (`Actb`), and so match human genes only in upper case."""
    parts = list(chain.from_iterable(gene.split("|") for gene in _some(genes, _PROBED_IDS)))
    official = index.official_names().among(map(str.upper, parts))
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
    official = index.official_names().among(gencode_genes().index)
    by_symbol = {official[id_]: id_ for id_ in gencode_genes().index[::-1]}
    return [by_symbol.get(symbol, "") for symbol in symbols]
