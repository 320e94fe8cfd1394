"""Which columns of a wide table hold ids, annotation and values."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from pathlib import Path

from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.io.text.layout import ID_HEADER, Row, is_number
from latentsig.io.text.numbers import is_missing
from latentsig.io.text.tables import fold, named_column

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
_DESCRIPTIVE = re.compile(
    "(gene|transcript|exon|effective)?(chr|chrom|chromosome|start|end|strand|length|width|description|biotype)"
    "(name|position|bp)?|genetype"
)
_OTHER_IDS = {*SYMBOL_NAMES, "entrez", "entrezid", "entrezgeneid", "geneid", "identifier"}
_CHROMOSOME = re.compile(r"(chr)?([1-9]|1\d|2[0-2]|[XYWZ]|MT?)")
_MOST_CLASSES = 10
_MOST_FENCED = 4
# A column tells the rows apart if it has this many distinct cells a row.
_VARIED = 0.75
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


def counts_up(cells: Sequence[str], rows: int) -> bool:
    """Whether the cells number that many rows, from 0 or from 1."""
    numbers = [str(number) for number in range(rows + 1)]
    return list(cells) in (numbers[:-1], numbers[1:])


@dataclass(frozen=True)
class _Top:
    """A header and the first rows under it."""

    names: Row
    rows: Sequence[Row]

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows if column < len(row) and not is_missing(row[column])]

    def is_text(self, column: int) -> bool:
        numeric = (is_number(row[column]) for row in self.rows if column < len(row))
        return not any(numeric) and any(fold(cell) != "inf" for cell in self.cells(column))

    def is_varied(self, column: int) -> bool:
        return len(set(self.cells(column))) > _VARIED * len(self.rows)

    def is_numbering(self, column: int) -> bool:
        return counts_up(self.cells(column), len(self.rows))

    def is_positions(self, column: int) -> bool:
        cells = (row[column] for row in self.rows if column < len(row))
        if not all(cell.isdecimal() and len(cell) > 3 for cell in cells):
            return False
        long = sum(len(cell) > 4 for cell in self.cells(column))
        return len(self.rows) > 4 and 2 * long > len(self.rows)


def _likeliest_ids(top: _Top, columns: Sequence[int]) -> int:
    """Of several columns of text, one that tells the rows apart and is named as ids are."""

    def merit(column: int) -> tuple[bool, bool, bool]:
        name = top.names[column]
        return top.is_varied(column), fold(name) in ID_NAMES, ID_HEADER.search(name) is not None

    return max(columns, key=merit)


def _id_column(name: str, top: _Top, first: int, journal: Journal) -> int:
    """The first column, unless it numbers the rows, holds other numbers or only sorts the rows into classes."""
    names = top.names
    cells = top.cells(first)
    if top.is_numbering(first) and len(names) > first + 2 and top.is_text(first + 1):
        return _id_column(name, top, first + 1, journal)
    if fold(names[first]) in ID_NAMES:
        return first
    text = (column for column in range(first + 1, len(names)) if top.is_text(column))
    named_as_ids = bool(ID_HEADER.search(names[first])) and not _DESCRIPTIVE.fullmatch(fold(names[first]))
    if names[first] and not named_as_ids and all(map(is_number, cells)):
        # Whole numbers may be ids themselves, so they yield only to a column that is called so.
        whole = all(cell.isdigit() for cell in cells)
        others = [column for column in text if ID_HEADER.search(names[column]) or (not whole and top.is_varied(column))]
        if not others and not whole:
            raise InputError(
                f"{name}: the first column holds {examples(cells, 3)}, which are not ids. Put the ids first."
            )
        return _likeliest_ids(top, others) if others else first
    if len(set(cells)) > min(_MOST_CLASSES, len(cells) / 2):
        return first
    varied = list(filter(top.is_varied, text))
    if not varied:
        return first
    key = _likeliest_ids(top, varied)
    journal.decide(
        f'{Path(name).name}: the ids are in column "{names[key]}", since "{names[first]}" only holds classes.'
    )
    return key


def _coordinates(top: _Top, columns: Sequence[int]) -> set[int]:
    """Chromosomes, which are often bare numbers, and the start and end that follow them."""
    found = set()
    for column in columns:
        if not all(_CHROMOSOME.fullmatch(row[column]) for row in top.rows if column < len(row)):
            continue
        positions = list(takewhile(top.is_positions, (column + 1, column + 2)))
        if positions or {"X", "Y"}.intersection(top.cells(column)):
            found.update([column, *positions])
    return found


def _fenced_off(top: _Top, columns: Sequence[int], text: set[int]) -> set[int]:
    """Samples stand together. A few columns of numbers among the text to one side of them describe the rows."""
    runs = [list(run) for is_text, run in groupby(columns, text.__contains__) if not is_text]
    if len(runs) < 2:
        return set()
    samples = max(runs, key=len)
    found: set[int] = set()
    for side in (range(samples[0]), range(samples[-1] + 1, len(top.names))):
        fences = text.intersection(side)
        others = [run for run in runs if run[0] in side]
        short = all(len(run) <= _MOST_FENCED for run in others) and sum(map(len, others)) < len(samples) - 1
        # A failed sample may be one word throughout, and fences nothing off.
        if short and len(fences) > 1 and any(len(set(top.cells(column))) > 3 for column in fences):
            found.update(*others)
    return found


def _names_annotation(name: str) -> bool:
    folded = fold(name)
    return folded in _OTHER_IDS or _DESCRIPTIVE.fullmatch(folded) is not None


def _named_among(names: Row, columns: Sequence[int], *choices: str) -> int | None:
    found = named_column([names[column] for column in columns], *choices)
    return None if found is None else columns[found]


def plan_columns(name: str, names: Row, rows: Sequence[Row], journal: Journal, described: int = 0) -> Columns:
    """`rows` are the first under the header. `described` is how many annotation columns the format declares."""
    top = _Top(names, rows)
    first = next((column for column in range(len(names)) if top.cells(column) or names[column]), 0)
    key = _id_column(name, top, first, journal)
    if key > first and top.is_numbering(first):
        first += 1
    rest = [column for column in range(first, len(names)) if column != key]
    text = {column for column in rest if top.is_text(column)}
    annotation = text | _coordinates(top, rest) | _fenced_off(top, rest, text)
    aside = [c for c in rest if c in annotation or key < c <= key + described or _names_annotation(names[c])]
    symbol = _named_among(names, aside, *SYMBOL_NAMES, "identifier")
    spare = _named_among(names, aside, "entrezgeneid", "entrezid", "entrez")
    counts = named_column(names, *_COUNT_NAMES)
    if counts is not None and counts != key:
        return Columns(key, [counts], symbol, spare, counts=True)

    left_out = set(aside)
    values = [c for c in rest if c not in left_out and (names[c] or top.cells(c))]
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
