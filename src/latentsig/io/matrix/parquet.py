"""Matrices in Parquet files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from latentsig.core.arrays import blocks
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.io.matrix.columns import plan_columns
from latentsig.io.matrix.frames import PIECE_CELLS, probed_rows
from latentsig.io.matrix.grid import Grid, Piece
from latentsig.io.matrix.long_tables import MOST_COLUMNS
from latentsig.io.text import limits
from latentsig.io.text.tables import as_texts, frame_as_text


@contextmanager
def _as_parquet(
    path: Path, finding: str = "this is not a readable Parquet file", metadata: Any = None
) -> Iterator[Any]:
    """The `metadata` of an earlier opening saves parsing the footer again."""
    from pyarrow import parquet

    try:
        # Arrow takes a name that is not UTF-8 only as bytes. Its own file object is faster than Python's.
        with pa.OSFile(os.fsencode(path)) as stream:
            yield parquet.ParquetFile(stream, metadata=metadata, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: {finding} ({error}). Write it again.") from None


def parquet_text(path: Path) -> pd.DataFrame:
    """A narrow Parquet file as a table of text. A wide one gives an empty table, unread."""
    with _as_parquet(path) as file:
        if file.metadata.num_columns > MOST_COLUMNS:
            return pd.DataFrame()
        return frame_as_text(file.read().to_pandas())


def _label_columns(schema: pa.Schema) -> list[str]:
    """pandas' index and the columns that hold no numbers; failing those, the first."""
    metadata = schema.pandas_metadata or {}
    indexed = [name for name in metadata.get("index_columns", []) if isinstance(name, str)]
    text = [field.name for field in schema if not (pa.types.is_floating(field.type) or pa.types.is_integer(field.type))]
    return list(dict.fromkeys(indexed + text)) or schema.names[:1]


def read_parquet(path: Path, journal: Journal) -> Grid:
    with _as_parquet(path) as file:
        schema = file.schema_arrow
        metadata = file.metadata
        rows = metadata.num_rows
        limits.check_shape(str(path), rows, len(schema), in_memory=False)
        described = _label_columns(schema)
        labels = file.read(described, use_pandas_metadata=False)
    names = [*described, *(name for name in schema.names if name not in described)]
    # The schema has told labels from values. These rows say the same, and show which labels repeat.
    numbers = ["0"] * (len(names) - len(described))
    first = []
    for row in labels.slice(0, probed_rows(len(names))).to_pylist():
        first.append([f"id {cell}" for cell in row.values()] + numbers)
    columns = plan_columns(str(path), names, first, journal)
    values = [names[c] for c in columns.values]

    def pieces() -> Iterator[Piece]:
        with _as_parquet(path, "the Parquet file is damaged", metadata) as file:
            for part in blocks(len(values), rows, PIECE_CELLS):
                table = file.read(values[part], use_threads=False)
                yield slice(None), part, np.array([column.to_numpy() for column in table.columns]).T

    symbols = None if columns.symbol is None else as_texts(labels[names[columns.symbol]].to_pylist())
    ids = as_texts(labels[columns.id].to_pylist())
    return Grid(str(path), "Parquet", ids, values, pieces, names[columns.id], symbols=symbols)
