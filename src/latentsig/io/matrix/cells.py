"""The cells under a matrix's header. Arrow parses the usual ones; whatever it turns down is parsed cell by cell."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError
from latentsig.core.parallel import in_background
from latentsig.io.matrix.columns import Columns
from latentsig.io.text import limits
from latentsig.io.text.files import TextFile, readable
from latentsig.io.text.layout import HEAD_ROWS, Row, cell_at, clean, is_number, is_remark, split
from latentsig.io.text.numbers import TELLING, decimal_mark, is_missing, parse_numbers

Parsed = tuple[dict[int, list[str]], Array]

# Arrow pays for each spelling in each column, so it gets only these and the ones that the first rows show.
_NULLS = {"", "NA"}
_PROBED_ROWS = 2000
_PROBED_COLUMNS = 200
_SMALLEST_CHUNK = 4 << 20
_LARGEST_CHUNK = 64 << 20
_CHUNK_BYTES_A_COLUMN = 4096


def is_aside(row: Row) -> bool:
    """A remark, a footnote or an id with no values."""
    return not any(row[1:]) or (is_remark(row) and not is_number(row[-1]))


@dataclass(frozen=True)
class Body:
    name: str
    names: Row
    columns: Columns

    def sample(self, rows: Sequence[Row]) -> list[str]:
        """Enough cells to show how numbers are written."""
        columns = self.columns.values[:_PROBED_COLUMNS]
        cells = []
        for row in rows[:_PROBED_ROWS]:
            cells += [row[column] for column in columns if column < len(row)]
        return cells

    def parse(self, rows: Sequence[Row], mark: str | None = None) -> Parsed:
        """The text columns and the values. Names any cell that is wrong."""
        names = self.names
        columns = self.columns
        width = len(columns.values)
        rows = [row for row in rows if not is_aside(row) and row[: len(names)] != names]
        for row in rows:
            if len(row) <= max(columns.id, columns.values[-1]) or any(row[len(names) :]):
                raise InputError(
                    f'{self.name}: the row of "{row[0][:40]}" has {len(row)} cells, and the header {len(names)}. Check'
                    " that the file is complete, and that no cell holds the separator."
                )

        def place(cell: int) -> str:
            row, column = divmod(cell, width)
            return f'{self.name}, row "{rows[row][columns.id][:40]}", column "{names[columns.values[column]]}"'

        cells = [row[c] for row in rows for c in columns.values]
        mark = mark or decimal_mark(self.name, cells)
        values = parse_numbers(pa.array(cells, pa.large_string()), mark, place)
        text = {}
        for column in columns.text:
            text[column] = [cell_at(row, column) for row in rows]
        return text, values.reshape(-1, width)


def _chunks(file: TextFile, skip: int, size: int) -> Iterator[bytes]:
    """Whole lines after the first `skip`, as UTF-8, about `size` bytes at a time."""
    with readable(file), file.open() as raw:
        stream = raw
        if not file.encoding.startswith("utf-8"):
            stream = pa.transcoding_input_stream(pa.input_stream(raw, compression=None), file.encoding, "utf-8")
        rest = b""
        while data := stream.read(size):
            line_ending = b"\n" if b"\n" in data else b"\r"
            end = data.rfind(line_ending) + 1
            if not end and len(data) == size:
                raise InputError(
                    f"{file}: one line is far longer than the first ones. Check that the file is complete."
                )
            if not end:
                rest += data
                continue
            chunk = rest + memoryview(data)[:end]
            rest = data[end:]
            if skip:
                lines = chunk.splitlines(keepends=True)
                chunk = b"".join(lines[skip:])
                skip = max(0, skip - len(lines))
            if chunk:
                yield chunk
        if rest and not skip:
            yield rest


class _ChunkParser:
    """Parses chunks of about `size` bytes, expecting numbers to be written as in the `first` rows."""

    def __init__(self, file: TextFile, delimiter: str, body: Body, first: Sequence[Row], least: int) -> None:
        self._file = file
        self._delimiter = delimiter
        self._body = body
        self._seen = body.sample(first)
        self._mark = decimal_mark(body.name, self._seen)
        self._mark_is_settled = sum("." in cell or "," in cell for cell in self._seen) >= TELLING
        self._overflows_header = any(first[0][len(body.names) :])
        width = max(len(body.names), len(first[0]))
        self.size = max(least, _SMALLEST_CHUNK, min(_CHUNK_BYTES_A_COLUMN * width, _LARGEST_CHUNK))

        names = [str(column) for column in range(width)]
        types = {names[column]: pa.string() for column in body.columns.text}
        types |= {names[column]: pa.float32() for column in body.columns.values}
        nulls = sorted(_NULLS.union(filter(is_missing, set(self._seen))))
        self._reading = csv.ReadOptions(column_names=names, block_size=2 * self.size + 1, use_threads=False)
        self._converting = csv.ConvertOptions(
            column_types=types, include_columns=list(types), null_values=nulls, decimal_point=self._mark
        )

    def _rows(self, lines: Iterable[str]) -> list[Row]:
        return [row for _, row in split(self._file, lines, self._delimiter)]

    def _on_ragged(self, row: Any) -> str:
        return "skip" if all(map(is_aside, self._rows([row.text]))) else "error"

    def _by_arrow(self, chunk: bytes) -> Parsed | None:
        columns = self._body.columns
        parsing = csv.ParseOptions(delimiter=self._delimiter, invalid_row_handler=self._on_ragged)
        with suppress(pa.ArrowInvalid):
            table = csv.read_csv(pa.BufferReader(chunk), self._reading, parsing, self._converting)
            for batch in table.combine_chunks().to_batches():
                text = {c: list(map(clean, batch[str(c)].to_pylist())) for c in columns.text}
                numbers = batch.select(range(len(text), batch.num_columns))
                values = numbers.to_tensor(null_to_nan=True, row_major=False)
                if not any("\n" in cell for cell in text[columns.id]):
                    return text, np.array(values)
        return None

    def _mark_holds(self, chunk: bytes, values: Array) -> bool:
        """Where the first rows were whole numbers, a mark further down may separate thousands."""
        if self._mark_is_settled:
            return True
        fractional = (values != np.trunc(values)) & np.isfinite(values)
        if not fractional.any():
            return True
        lines = chunk.decode().splitlines()
        marked = (line for line in lines if self._mark in line.partition(self._delimiter)[2])
        cells = self._body.sample(self._rows(islice(marked, HEAD_ROWS)))
        return decimal_mark(self._body.name, self._seen + cells) == self._mark

    def parse(self, chunk: bytes) -> Parsed:
        if not chunk.isascii():
            # Arrow's handler of ragged rows cannot pass on an error in decoding.
            with readable(self._file):
                chunk.decode()
        parsed = None if self._overflows_header else self._by_arrow(chunk)
        if parsed is not None and self._mark_holds(chunk, parsed[1]):
            return parsed
        rows = self._rows(io.StringIO(chunk.decode(), newline=None))
        return self._body.parse(rows, self._mark if self._mark_is_settled else None)


def parse_file(
    file: TextFile, delimiter: str, skip: int, least: int, body: Body, first: Sequence[Row]
) -> tuple[dict[int, list[str]], list[Array]]:
    """The text columns, and the values in blocks of rows. `first` are the rows after the `skip` lines at the top.

    Chunks of at least `least` bytes become arrays one by one: Arrow's own reader would hold several times the matrix.
    """
    columns = body.columns
    parser = _ChunkParser(file, delimiter, body, first, least)
    text: dict[int, list[str]] = {column: [] for column in columns.text}
    blocks = []
    for cells, values in in_background(parser.parse, _chunks(file, skip, parser.size)):
        blocks.append(values)
        for column in text:
            text[column] += cells[column]
        limits.check_shape(body.name, len(text[columns.id]), len(columns.values))
    pa.default_memory_pool().release_unused()
    return text, blocks
