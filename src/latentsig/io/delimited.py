"""Matrices in delimited text, parsed by Arrow once the first lines have shown the layout."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import csv

from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.io import limits
from latentsig.io.grid import Grid, Piece, whole
from latentsig.io.layout import Header, Row, clean, find_delimiter, find_header, head, is_number, is_remark, split
from latentsig.io.matrix_columns import Columns, plan_columns
from latentsig.io.numbers import MISSING, decimal_mark, parse_numbers
from latentsig.io.text import TextFile, readable

_NULLS = sorted({spelling for token in MISSING for spelling in (token, token.upper(), token.title())} | {"NaN"})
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
    return _FILE_ENDING.sub("", file_name) or file_name


def _header_of(name: str, rows: Sequence[Row]) -> Header:
    """HTSeq and STAR write no header: an id and whole numbers, of which the first is the count."""
    first = rows[0]
    tallies = first[0].startswith("N_") and len(first) == 4
    if (len(first) == 2 or tallies) and is_number(first[1]) and not re.match(r"(?i)gene|probe|id|symbol|$", first[0]):
        return Header(-1, ["gene", "unstranded", "first", "second"][: len(first)])
    return find_header(name, rows)


def _grid(name: str, names: Row, columns: Columns, text: Callable[[int], list[str]], pieces: Any) -> Grid:
    ids = text(columns.id)
    if columns.spare is not None:
        ids = [own or spare for own, spare in zip(ids, text(columns.spare), strict=True)]
    symbols = None if columns.symbol is None else text(columns.symbol)
    grid = Grid(name, "table", ids, [names[c] for c in columns.values], pieces, names[columns.id], symbols=symbols)
    if columns.counts:
        sample = sample_name(Path(name).name)
        return replace(grid, format="count file", column_ids=[sample], genes_in_rows=True, scale="counts")
    return replace(grid, genes_in_rows=True) if symbols else grid


def grid_of_rows(name: str, rows: Sequence[Row], journal: Journal, header: Header | None = None, **plan: int) -> Grid:
    """The general reader, for workbooks and for text that the fast one turns down. It names any cell that is wrong."""
    header = header or _header_of(name, rows)
    names, body = header.names, rows[header.index + 1 + plan.pop("skipped", 0) :]
    body = [row for row in body if not _is_aside(row) and row[: len(names)] != names]
    columns = plan_columns(name, names, body[:200], journal, **plan)
    limits.check_shape(name, len(body), len(columns.values))
    for row in body:
        if len(row) <= columns.values[-1] or any(row[len(names) :]):
            raise InputError(
                f'{name}: the row of "{row[columns.id][:40]}" has {len(row)} cells, and the header {len(names)}. '
                "Check that the file is whole, and that no cell holds the separator."
            )
    cells, width = [row[c] for row in body for c in columns.values], len(columns.values)

    def place(i: int) -> str:
        return f'{name}, row "{body[i // width][columns.id][:40]}", column "{names[columns.values[i % width]]}"'

    mark = decimal_mark(name, cells[:: max(1, len(cells) // 200_000)])
    values = parse_numbers(pa.array(cells, pa.large_string()), mark, place).reshape(-1, width)
    return _grid(name, names, columns, lambda c: ["".join(row[c : c + 1]) for row in body], whole(values))


def _is_aside(row: Row) -> bool:
    """A remark, a footnote or an id with no values."""
    return not any(row[1:]) or (is_remark(row) and not is_number(row[-1]))


def _arrow_table(opening: Opening, skip: int, width: int, columns: Columns, mark: str) -> pa.Table:
    def on_ragged(row: Any) -> str:
        parsed = [cells for _, cells in split(opening.file, [row.text], opening.delimiter)]
        return "skip" if all(map(_is_aside, parsed)) else "error"

    types = {str(c): pa.string() for c in columns.text} | {str(c): pa.float32() for c in columns.values}
    with readable(opening.file), opening.file.open() as stream:
        return csv.read_csv(
            stream,
            csv.ReadOptions(
                skip_rows=skip,
                column_names=[str(c) for c in range(width)],
                block_size=max(4 << 20, 4 * opening.characters, min(4096 * width, 64 << 20)),
                encoding=opening.file.encoding,
            ),
            csv.ParseOptions(delimiter=opening.delimiter, invalid_row_handler=on_ragged),
            csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=_NULLS, decimal_point=mark),
        )


def _check_size(opening: Opening, rows: Sequence[Row], columns: Columns) -> None:
    """Refuse from the file's size alone where that is already far past the limits."""
    line = max(sum(map(len, row)) + 3 * len(row) for row in rows)
    limits.check_shape(str(opening.file), opening.file.path.stat().st_size // (4 * line), len(columns.values))


def read_delimited(
    opening: Opening, journal: Journal, header: Header | None = None, described: int = 0, skipped: int = 0
) -> Grid:
    """`described` annotation columns follow the ids, and `skipped` rows of annotation follow the header."""
    name = str(opening.file)
    header = header or _header_of(name, opening.rows)
    if any(not is_remark(row) for row in opening.rows[: max(0, header.index)]) and not described:
        journal.note(f"{opening.file.path.name}: skipped {header.index} row(s) above the header.")
    start = header.index + 1 + skipped
    rows = [row for row in opening.rows[start:] if not _is_aside(row)]
    if rows:
        columns = plan_columns(name, header.names, rows, journal, described)
        _check_size(opening, rows, columns)
        mark = decimal_mark(name, (row[c] for row in rows for c in columns.values[:200] if c < len(row)))
        if mark == "," and any("," in cell for row in rows for cell in row[1:]):
            journal.note(f"{opening.file.path.name}: numbers have decimal commas.")
        width = max(len(header.names), len(rows[0]))
        if not any(any(row[len(header.names) :]) for row in rows):
            try:
                table = _arrow_table(opening, opening.lines[start - 1] if start else 0, width, columns, mark)
                return _grid_of_table(name, header.names, columns, table)
            except (pa.ArrowInvalid, UnicodeError):
                pass
    everything = [row for _, row in split(name, opening.file.lines(4 * limits.TABLE_CHARACTERS), opening.delimiter)]
    return grid_of_rows(name, everything, journal, header, described=described, skipped=skipped)


def _grid_of_table(name: str, names: Row, columns: Columns, table: pa.Table) -> Grid:
    limits.check_shape(name, table.num_rows, len(columns.values))
    text = {c: [clean(cell) for cell in table[str(c)].to_pylist()] for c in columns.text}
    batches = table.select([str(c) for c in columns.values]).to_batches()

    def pieces() -> Iterator[Piece]:
        start = 0
        while batches:
            values = batches.pop(0).to_tensor(null_to_nan=True, row_major=False).to_numpy()
            yield slice(start, start + len(values)), slice(None), values
            start += len(values)

    return _grid(name, names, columns, text.__getitem__, pieces)
