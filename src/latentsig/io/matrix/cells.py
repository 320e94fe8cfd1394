"""The cells under a matrix's header. Arrow parses the usual ones; whatever it turns down is parsed cell by cell."""

import io
from collections.abc import Iterator, Sequence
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
from latentsig.io.text.layout import HEAD_ROWS, Row, clean, is_number, is_remark, split
from latentsig.io.text.numbers import TELLING, decimal_mark, is_missing, parse_numbers

Parsed = tuple[dict[int, list[str]], Array]

# Arrow pays for each spelling in each column, so it gets only these and the ones that the first rows show.
_NULLS = {"", "NA"}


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
        return [row[c] for row in rows[:2000] for c in self.columns.values[:200] if c < len(row)]

    def parse(self, rows: Sequence[Row], mark: str | None = None) -> Parsed:
        """The text columns and the values. Names any cell that is wrong."""
        names, columns, width = self.names, self.columns, len(self.columns.values)
        rows = [row for row in rows if not is_aside(row) and row[: len(names)] != names]
        for row in rows:
            if len(row) <= max(columns.id, columns.values[-1]) or any(row[len(names) :]):
                raise InputError(
                    f'{self.name}: the row of "{row[0][:40]}" has {len(row)} cells, and the header '
                    f"{len(names)}. Check that the file is whole, and that no cell holds the separator."
                )

        def place(i: int) -> str:
            return (
                f'{self.name}, row "{rows[i // width][columns.id][:40]}", column "{names[columns.values[i % width]]}"'
            )

        cells = [row[c] for row in rows for c in columns.values]
        values = parse_numbers(pa.array(cells, pa.large_string()), mark or decimal_mark(self.name, cells), place)
        return {c: ["".join(row[c : c + 1]) for row in rows] for c in columns.text}, values.reshape(-1, width)


def _chunks(file: TextFile, skip: int, size: int) -> Iterator[bytes]:
    """Whole lines after the first `skip`, as UTF-8, about `size` bytes at a time."""
    with readable(file), file.open() as raw:
        stream, rest = raw, b""
        if file.encoding != "utf_8":
            stream = pa.transcoding_input_stream(pa.input_stream(raw, compression=None), file.encoding, "utf-8")
        while data := stream.read(size):
            end = (data.rfind(b"\n") if b"\n" in data else data.rfind(b"\r")) + 1
            if not end and len(data) == size:
                raise InputError(f"{file}: one line is far longer than the first ones. Check that the file is whole.")
            chunk, rest = (rest + memoryview(data)[:end], data[end:]) if end else (b"", rest + data)
            lines = chunk.splitlines(keepends=True) if skip else []
            yield b"".join(lines[skip:]) if skip else chunk
            skip = max(0, skip - len(lines))
        yield b"" if skip else rest


def parse_file(
    file: TextFile, delimiter: str, skip: int, least: int, body: Body, first: Sequence[Row]
) -> tuple[dict[int, list[str]], list[Array]]:
    """The text columns, and the values in blocks of rows. `first` are the rows after the `skip` lines at the top.

    Chunks of at least `least` bytes become arrays one by one: Arrow's own reader would hold several times the matrix.
    """
    columns, width, seen = body.columns, max(len(body.names), len(first[0])), body.sample(first)
    mark, settled = decimal_mark(body.name, seen), sum("." in cell or "," in cell for cell in seen) >= TELLING
    size = max(least, 4 << 20, min(4096 * width, 64 << 20))
    types = {str(c): pa.string() for c in columns.text} | {str(c): pa.float32() for c in columns.values}
    nulls = sorted(_NULLS.union(filter(is_missing, set(seen))))

    def rows_of(lines: Any) -> list[Row]:
        return [row for _, row in split(file, lines, delimiter)]

    def on_ragged(row: Any) -> str:
        return "skip" if all(map(is_aside, rows_of([row.text]))) else "error"

    options = (
        csv.ReadOptions(column_names=[str(c) for c in range(width)], block_size=2 * size + 1, use_threads=False),
        csv.ParseOptions(delimiter=delimiter, invalid_row_handler=on_ragged),
        csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=nulls, decimal_point=mark),
    )

    def by_arrow(chunk: bytes) -> Parsed | None:
        with suppress(pa.ArrowInvalid):
            for batch in csv.read_csv(pa.BufferReader(chunk), *options).combine_chunks().to_batches():
                text = {c: list(map(clean, batch[str(c)].to_pylist())) for c in columns.text}
                numbers = batch.select(range(len(text), len(types))).to_tensor(null_to_nan=True, row_major=False)
                if not any("\n" in cell for cell in text[columns.id]):
                    return text, np.array(numbers)
        return None

    def parse(chunk: bytes) -> Parsed:
        with readable(file):
            # Arrow's handler of ragged rows cannot pass on an error in decoding.
            lines = None if chunk.isascii() else chunk.decode()
        parsed = None if any(first[0][len(body.names) :]) else by_arrow(chunk)
        if parsed and not settled and (parsed[1] != np.trunc(parsed[1]))[np.isfinite(parsed[1])].any():
            # The first rows were whole numbers, so a mark further down may separate thousands.
            marked = (line for line in chunk.decode().splitlines() if mark in line.partition(delimiter)[2])
            parsed = (
                parsed
                if decimal_mark(body.name, seen + body.sample(rows_of(islice(marked, HEAD_ROWS)))) == mark
                else None
            )
        return parsed or body.parse(
            rows_of(io.StringIO(lines or chunk.decode(), newline=None)), mark if settled else None
        )

    text, blocks = {c: list[str]() for c in columns.text}, []
    for cells, values in in_background(parse, filter(None, _chunks(file, skip, size))):
        blocks.append(values)
        for column in text:
            text[column] += cells[column]
        limits.check_shape(body.name, len(text[columns.id]), len(columns.values))
    pa.default_memory_pool().release_unused()
    return text, blocks
