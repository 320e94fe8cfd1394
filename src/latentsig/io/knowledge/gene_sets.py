"""Collections of gene sets."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from latentsig.core.cohort import GeneSets
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.genes.bundled import DATA, GO_BRANCHES
from latentsig.genes.dates import repair_dates
from latentsig.genes.identifiers import to_labels
from latentsig.io.text.files import TextFile, is_path, record
from latentsig.io.text.layout import clean
from latentsig.io.text.tables import as_texts


def _gmt_delimiter(lines: list[str]) -> str:
    """Rows are ragged, so the separator is whichever is most common. Tabs count threefold."""
    top = "".join(lines[:200])
    punctuation = max(";,", key=top.count)
    return "\t" if 3 * top.count("\t") > top.count(punctuation) else punctuation


def _gmt(path: Path, journal: Journal) -> dict[str, list[str]]:
    """Name, description, genes."""
    lines = [line for line in TextFile(path).lines() if line.strip()]
    delimiter = _gmt_delimiter(lines)
    sets: dict[str, list[str]] = {}
    for line in lines:
        try:
            name, *cells = [clean(cell) for cell in next(csv.reader([line], delimiter=delimiter))]
        except csv.Error as error:
            raise InputError(f'{path}: cannot read the line that starts "{line[:30]}" ({error}). Correct it.') from None
        # Enrichr writes "GENE,1.0".
        genes = [cell.partition(",")[0] for cell in cells[1:] if cell]
        if genes and not name.startswith("#"):
            if name in sets and set(sets[name]) != set(genes):
                journal.note(f'{path.name}: several different sets are called "{name}"; later ones are numbered.')
                name = f"{name} ({len(sets) + 1})"
            sets[name] = genes
    if not sets:
        raise InputError(
            f"{path}: found no gene sets. A GMT line has a name, a description and then genes, separated by tabs."
        )
    return sets


def _bundled(key: str) -> GeneSets:
    rows = (line.rstrip("\n").split("\t") for line in TextFile(DATA / f"{key}.gmt.gz").lines())
    return GeneSets(GO_BRANCHES[key], {row[0]: tuple(row[2:]) for row in rows})


def _read_sets(source: Any, journal: Journal) -> tuple[str, dict[str, list[str]]]:
    """A collection's name, and its sets as they are written."""
    if isinstance(source, Mapping):
        return "sets", {str(key): as_texts(genes) for key, genes in source.items()}
    name = Path(source).name.removesuffix(".gz").removesuffix(".gmt")
    return name, _gmt(record(source, journal), journal)


def _collection(name: str, sets: dict[str, list[str]], as_written: frozenset[str], journal: Journal) -> GeneSets:
    members = sorted(set[str]().union(*sets.values()))
    repaired = repair_dates(members, journal)
    shared = len(as_written.intersection(repaired))
    literal = 2 * shared > min(len(members), len(as_written))
    labels = repaired if literal else to_labels(repaired)
    label_of = dict(zip(members, labels, strict=True))
    labelled = {key: tuple(map(label_of.__getitem__, genes)) for key, genes in sets.items()}
    return GeneSets(name, labelled, literal)


def read_collections(sources: Any, journal: Journal, as_written: frozenset[str] = frozenset()) -> list[GeneSets]:
    """GMT files, mappings of name to genes, or `go_bp`, `go_cc`, `go_mf`; by default those three.

    Members become current symbols, unless most of them are already among the ids in `as_written`.
    """
    if is_path(sources) or isinstance(sources, Mapping):
        sources = [sources]
    collections: list[GeneSets] = []
    for source in sources or GO_BRANCHES:
        if isinstance(source, str) and source in GO_BRANCHES:
            collections.append(_bundled(source))
            continue
        name, sets = _read_sets(source, journal)
        if any(other.name == name for other in collections):
            name += f" ({len(collections) + 1})"
        collections.append(_collection(name, sets, as_written, journal))
    return collections
