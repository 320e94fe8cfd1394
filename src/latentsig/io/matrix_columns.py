"""Which columns of a wide table hold ids, annotation and values."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.io.layout import Row, is_number
from latentsig.io.numbers import is_missing
from latentsig.io.tables import fold, named_column

ID_HEADER = re.compile(
    r"gene|probe|symbol|ensembl|entrez|feature|transcript|name|\b(id|sample|patient)s?\b|_id|id_ref", re.I
)
SYMBOL_NAMES = ("symbol", "genesymbol", "hugosymbol", "hgncsymbol", "genename", "prgenesymbol", "externalgenename")
ID_NAMES = (
    "gene",
    "genes",
    "geneid",
    "id",
    "idref",
    "probe",
    "probeid",
    "name",
    "ensembl",
    "ensemblid",
    "entrez",
    "entrezid",
    *SYMBOL_NAMES,
    "symbols",
)
_ANNOTATION = {
    *SYMBOL_NAMES,
    *("chr", "chrom", "chromosome", "start", "end", "strand", "length", "genelength", "effectivelength", "width"),
    *("entrez", "entrezid", "entrezgeneid", "geneid", "description", "identifier", "genetype", "biotype"),
}
# One sample's file from GDC's STAR, RSEM, Salmon or kallisto: the column that holds its counts.
_COUNT_NAMES = ("unstranded", "expectedcount", "numreads", "estcounts")


@dataclass(frozen=True)
class Columns:
    """Places in a row. `spare` holds an id for rows whose own is empty. `counts` marks one sample's count file."""

    id: int
    values: list[int]
    symbol: int | None
    spare: int | None
    counts: bool = False

    @property
    def text(self) -> list[int]:
        return sorted({column for column in (self.id, self.symbol, self.spare) if column is not None})


def plan_columns(name: str, names: Row, rows: Sequence[Row], journal: Journal, described: int = 0) -> Columns:
    """`rows` are the first under the header. `described` is how many annotation columns the format declares."""

    def cells(column: int) -> list[str]:
        return [row[column] for row in rows if column < len(row) and not is_missing(row[column])]

    def wordy(column: int) -> bool:
        numeric = (is_number(row[column]) for row in rows if column < len(row))
        return not any(numeric) and any(fold(cell) != "inf" for cell in cells(column))

    first = next((column for column in range(len(names)) if cells(column) or names[column]), 0)
    numbering = cells(first) in ([str(start + i) for i in range(len(rows))] for start in (0, 1))
    key = first
    if numbering and len(names) > first + 2 and wordy(first + 1):
        key = first = first + 1
    elif names[first] and not ID_HEADER.search(names[first]) and all(map(is_number, cells(first))):
        # Numbers under a name like any other are a sample's values, if the ids stand further along.
        key = next(
            (column for column in range(first, len(names)) if wordy(column) and ID_HEADER.search(names[column])), first
        )
        if key == first and not all(cell.isdigit() for cell in cells(first)):
            raise InputError(
                f"{name}: the first column holds {examples(cells(first), 3)}, which are not ids. Put the ids first."
            )
    rest = [column for column in range(first, len(names)) if column != key]
    aside = [c for c in rest if key < c <= key + described or fold(names[c]) in _ANNOTATION or wordy(c)]
    found = named_column([names[c] for c in aside], *SYMBOL_NAMES, "identifier")
    symbol = None if found is None else aside[found]
    found = named_column([names[c] for c in aside], "entrezgeneid", "entrezid", "entrez")
    spare = None if found is None else aside[found]
    counts = named_column(names, *_COUNT_NAMES)
    if counts is not None and counts != key:
        return Columns(key, [counts], symbol, spare, counts=True)

    left_out = set(aside)
    values = [c for c in rest if c not in left_out and (names[c] or cells(c))]
    unnamed = [c + 1 for c in values if not names[c]]
    if unnamed:
        raise InputError(
            f"{name}: column {examples(unnamed)} holds values but has no name. Name it; or, if the header is shifted "
            "one cell to the left, as R writes it, give it a first cell."
        )
    if not values or not rows:
        raise InputError(
            f"{name}: found no columns of numbers under the header ({examples(names)}). "
            "A matrix has ids in its first row and column, and numbers elsewhere."
        )
    if aside:
        journal.note(
            f"{Path(name).name}: these columns are annotation, not values: {examples(names[c] for c in aside)}."
        )
    return Columns(key, values, symbol, spare)


def repeated(ids: Sequence[str]) -> list[str]:
    return [name for name, count in Counter(ids).items() if count > 1]
