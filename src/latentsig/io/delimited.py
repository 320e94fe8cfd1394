"""Matrices in delimited text or in rows of cells: their layout, from the first lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.io import limits
from latentsig.io.cells import Body, is_aside, parse_file
from latentsig.io.grid import Grid, Piece, whole
from latentsig.io.layout import Header, Row, clean, find_delimiter, find_header, head, is_number, is_remark, split
from latentsig.io.matrix_columns import ID_NAMES, Columns, plan_columns
from latentsig.io.tables import fold
from latentsig.io.text import TextFile

_FILE_ENDING = re.compile(
    r"([._](htseq|rna_seq|augmented_star_gene_counts|genes|results|counts?|ReadsPerGene|out|Aligned|sortedByCoord"
    r"|sorted|quant|txt|tsv|csv|tab|sf|gz|bam|sam|cram|cel))+$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Opening:
    """The first rows of a file, and the line on which each ends."""

    file: TextFile
    delimiter: str
    rows: list[Row]
    lines: list[int]
    characters: int


def open_text(path: Path) -> Opening:
    file = TextFile(path)
    lines = head(file.lines())
    delimiter = find_delimiter(lines)
    numbered = list(split(file, lines, delimiter))
    if not numbered:
        raise InputError(f"{path}: the file is empty. Check that it is the right one.")
    return Opening(file, delimiter, [row for _, row in numbered], [line for line, _ in numbered], sum(map(len, lines)))


def sample_name(file_name: str) -> str:
    """A file's name without the endings that counting tools add."""
    return clean(_FILE_ENDING.sub("", file_name) or file_name)


def _header_of(name: str, rows: Sequence[Row]) -> Header:
    """HTSeq and STAR write no header: an id and whole numbers, of which the first is the count."""
    first = rows[0]
    narrow = len(first) == 2 or (len(first) == 4 and first[0].startswith("N_"))
    if narrow and is_number(first[1]) and fold(first[0]) not in ("", *ID_NAMES):
        if all(row[1].isdigit() for row in rows if row[1:] and row[1]):
            return Header(-1, ["gene", "unstranded", "first", "second"][: len(first)])
        # A whole number above decimals is a sample's id.
        if not first[1].isdigit():
            return Header(-1, ["gene", sample_name(Path(name).name)])
    return find_header(name, rows)


def _grid(name: str, names: Row, columns: Columns, text: dict[int, list[str]], pieces: Any) -> Grid:
    ids = text[columns.id]
    if columns.spare is not None:
        ids = [own or spare for own, spare in zip(ids, text[columns.spare], strict=True)]
    symbols = None if columns.symbol is None else text[columns.symbol]
    grid = Grid(name, "table", ids, [names[c] for c in columns.values], pieces, names[columns.id], symbols=symbols)
    if columns.counts:
        sample = sample_name(Path(name).name)
        return replace(grid, format="count file", column_ids=[sample], genes_in_rows=True, scale="counts")
    return replace(grid, genes_in_rows=True) if symbols else grid


def grid_of_rows(name: str, rows: Sequence[Row], journal: Journal, header: Header | None = None) -> Grid:
    header = header or _header_of(name, rows)
    below = [row for row in rows[header.index + 1 :] if not is_aside(row)]
    columns = plan_columns(name, header.names, below[:200], journal)
    limits.check_shape(name, len(below), len(columns.values))
    text, values = Body(name, header.names, columns).parse(below)
    return _grid(name, header.names, columns, text, whole(values))


def read_delimited(
    opening: Opening, journal: Journal, header: Header | None = None, described: int = 0, skipped: int = 0
) -> Grid:
    """`described` annotation columns follow the ids, and `skipped` rows of annotation follow the header."""
    name, file = str(opening.file), opening.file
    header = header or _header_of(name, opening.rows)
    if any(not is_remark(row) for row in opening.rows[: max(0, header.index)]) and not described:
        journal.note(f"{file.path.name}: skipped {header.index} row(s) above the header.")
    start = header.index + 1 + skipped
    rows = [row for row in opening.rows[start:] if not is_aside(row)]
    columns = plan_columns(name, header.names, rows, journal, described)
    # The file's size alone may be far past the limits.
    line = max(sum(map(len, row)) + 3 * len(row) for row in rows)
    limits.check_shape(name, file.path.stat().st_size // (4 * line), len(columns.values))
    if any("," in row[c] for row in rows for c in columns.values[:20] if c < len(row)):
        journal.note(f"{file.path.name}: its numbers are written with commas.")
    skip, body = opening.lines[start - 1] if start else 0, Body(name, header.names, columns)
    text, blocks = parse_file(file, opening.delimiter, skip, 4 * opening.characters, body, rows)
    return _grid(name, header.names, columns, text, partial(_pieces, blocks))


def _pieces(blocks: list[Array]) -> Iterator[Piece]:
    """Each block is let go once it has been used."""
    start = 0
    while blocks:
        values = blocks.pop(0)
        yield slice(start, start + len(values)), slice(None), values
        start += len(values)
