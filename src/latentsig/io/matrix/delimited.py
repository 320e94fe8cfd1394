"""Matrices in delimited text or in rows of cells: their layout, from the first lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.io.matrix.cells import Body, is_aside, parse_file
from latentsig.io.matrix.columns import Columns, plan_columns
from latentsig.io.matrix.grid import TOP_ROWS, Grid, Piece
from latentsig.io.matrix.header import matrix_header
from latentsig.io.matrix.strands import STRANDS
from latentsig.io.text import limits
from latentsig.io.text.files import TextFile
from latentsig.io.text.layout import Header, Row, cell_at, clean, find_delimiter, head, split
from latentsig.io.text.tables import fold

_FILE_ENDING = re.compile(
    r"([._]?ReadsPerGene|[._](htseq|rna_seq|augmented_star_gene_counts|genes|results|counts?|out|Aligned|sortedByCoord"
    r"|sorted|quant|txt|tsv|csv|tab|sf|gz|bam|sam|cram|cel))+$",
    re.IGNORECASE,
)
_PROBED_COLUMNS = 20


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
    rows = [row for _, row in numbered]
    line_numbers = [line for line, _ in numbered]
    return Opening(file, delimiter, rows, line_numbers, sum(map(len, lines)))


def sample_name(file_name: str) -> str:
    """A file's name without the endings that counting tools add."""
    return clean(_FILE_ENDING.sub("", file_name) or file_name)


def _plan(name: str, names: Row, rows: Sequence[Row], journal: Journal, described: int = 0) -> Columns:
    """All three of STAR's columns are read, since its tallies show which one to use."""
    columns = plan_columns(name, names, rows, journal, described)
    if columns.counts and set(STRANDS) <= set(names):
        return replace(columns, values=[names.index(strand) for strand in STRANDS])
    return columns


def file_sample_name(path: str) -> str:
    """As `sample_name`, for a path written on any system."""
    return sample_name(re.split(r"[/\\]", path)[-1])


def _grid(name: str, names: Row, columns: Columns, text: dict[int, list[str]], blocks: list[Array]) -> Grid:
    ids = text[columns.id]
    if columns.spare is not None:
        ids = [own or spare for own, spare in zip(ids, text[columns.spare], strict=True)]
    symbols = None if columns.symbol is None else text[columns.symbol]
    column_ids = [names[c] for c in columns.values]
    top = blocks[0][:TOP_ROWS].copy() if blocks else None
    grid = Grid(name, "table", ids, column_ids, partial(_pieces, blocks), names[columns.id], symbols=symbols, top=top)
    if not columns.counts:
        return replace(grid, genes_in_rows=True) if symbols else grid
    file_name = Path(name).name
    return replace(
        grid,
        format="count file",
        column_ids=STRANDS if column_ids == STRANDS else [sample_name(file_name)],
        genes_in_rows=True,
        scale="counts",
        transcripts=fold(column_ids[0]) in ("numreads", "estcounts") and ".genes." not in file_name,
    )


def grid_of_rows(name: str, rows: Sequence[Row], journal: Journal, header: Header | None = None) -> Grid:
    header = header or matrix_header(name, rows, sample_name(Path(name).name), journal)
    below = [row for row in rows[header.index + 1 :] if not is_aside(row)]
    columns = _plan(name, header.names, below[:TOP_ROWS], journal)
    limits.check_shape(name, len(below), len(columns.values))
    text, values = Body(name, header.names, columns).parse(below)
    return _grid(name, header.names, columns, text, [values])


def _has_commas(row: Row, columns: Sequence[int]) -> bool:
    return any("," in cell_at(row, column) for column in columns)


def read_delimited(
    opening: Opening, journal: Journal, header: Header | None = None, described: int = 0, skipped: int = 0
) -> Grid:
    """`described` annotation columns follow the ids, and `skipped` rows of annotation follow the header."""
    file = opening.file
    name = str(file)
    header = header or matrix_header(name, opening.rows, sample_name(file.path.name), journal)
    start = header.index + 1 + skipped
    rows = [row for row in opening.rows[start:] if not is_aside(row)]
    columns = _plan(name, header.names, rows, journal, described)
    # The file's size alone may be far past the limits.
    line = max(sum(map(len, row)) + 3 * len(row) for row in rows)
    limits.check_shape(name, file.path.stat().st_size // (4 * line), len(columns.values))
    if any(_has_commas(row, columns.values[:_PROBED_COLUMNS]) for row in rows):
        journal.note(f"{file.path.name}: its numbers are written with commas.")
    skip = opening.lines[start - 1] if start else 0
    body = Body(name, header.names, columns)
    text, blocks = parse_file(file, opening.delimiter, skip, 4 * opening.characters, body, rows)
    return _grid(name, header.names, columns, text, blocks)


def _pieces(blocks: list[Array]) -> Iterator[Piece]:
    """Each block is let go once it has been used."""
    start = 0
    while blocks:
        values = blocks.pop(0)
        yield slice(start, start + len(values)), slice(None), values
        start += len(values)
