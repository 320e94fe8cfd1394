"""Matrices that come typed: DataFrames, Parquet, AnnData and h5ad."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from latentsig.core.arrays import blocks
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.io.matrix.columns import SYMBOL_NAMES, Columns, plan_columns
from latentsig.io.matrix.delimited import grid_of_rows
from latentsig.io.matrix.grid import TOP_ROWS, Grid, Piece
from latentsig.io.matrix.long_tables import MOST_COLUMNS
from latentsig.io.text import limits
from latentsig.io.text.layout import HEAD_ROWS, Header
from latentsig.io.text.tables import as_text, frame_as_text, named_column

FRAME_NAME = "the expression DataFrame"
_PIECE_CELLS = 1 << 24
_PROBED_CELLS = 20_000


def _plan(name: str, top: pd.DataFrame, journal: Journal) -> Columns:
    rows = [[as_text(cell) for cell in row] for row in top.to_numpy(object)]
    return plan_columns(name, [as_text(column) for column in top.columns], rows, journal)


def _probed_rows(width: int) -> int:
    return max(8, min(HEAD_ROWS, _PROBED_CELLS // max(1, width)))


def _texts(cells: Any) -> list[str]:
    return [as_text(cell) for cell in cells]


def frame_grid(frame: pd.DataFrame, journal: Journal, name: str = FRAME_NAME) -> Grid:
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]
    # Ids are in the index, unless it only numbers the rows and a first column of text has them.
    if not isinstance(frame.index, pd.RangeIndex) or all(numeric[:1]):
        ids = pd.DataFrame({frame.index.name or "": _texts(frame.index)})
        frame, numeric = pd.concat([ids, frame.reset_index(drop=True)], axis=1), [False, *numeric]
    columns = _plan(name, frame.head(_probed_rows(frame.shape[1])), journal)
    names = _texts(frame.columns)
    if not all(numeric[c] for c in columns.values):
        rows = frame_as_text(frame).to_numpy().tolist()
        return grid_of_rows(name, rows, journal, Header(-1, names))

    def pieces() -> Iterator[Piece]:
        for part in blocks(len(columns.values), len(frame), _PIECE_CELLS):
            yield slice(None), part, frame.iloc[:, columns.values[part]].to_numpy(np.float64, na_value=np.nan)

    symbols = None if columns.symbol is None else _texts(frame.iloc[:, columns.symbol])
    ids = _texts(frame.iloc[:, columns.id])
    top = (
        frame.iloc[:TOP_ROWS, columns.values].to_numpy(np.float64, na_value=np.nan) if len(frame) > len(names) else None
    )
    column_ids = [names[c] for c in columns.values]
    return Grid(name, "DataFrame", ids, column_ids, pieces, names[columns.id], symbols=symbols, top=top)


@contextmanager
def _as_parquet(path: Path) -> Iterator[Any]:
    from pyarrow import parquet

    try:
        yield parquet.ParquetFile(path, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}). Write it again.") from None


def parquet_text(path: Path) -> pd.DataFrame:
    """A narrow Parquet file as a table of text. A wide one gives an empty table, unread."""
    with _as_parquet(path) as file:
        return frame_as_text(file.read().to_pandas()) if file.metadata.num_columns <= MOST_COLUMNS else pd.DataFrame()


def read_parquet(path: Path, journal: Journal) -> Grid:
    with _as_parquet(path) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
        limits.check_shape(str(path), rows, len(schema), in_memory=False)
        indexed = [name for name in (schema.pandas_metadata or {}).get("index_columns", []) if isinstance(name, str)]
        text = [
            field.name for field in schema if not (pa.types.is_floating(field.type) or pa.types.is_integer(field.type))
        ]
        described = list(dict.fromkeys([*indexed, *text] or schema.names[:1]))
        labels = file.read(described, use_pandas_metadata=False)
    names = [*described, *(name for name in schema.names if name not in described)]
    # The schema has told labels from values. These rows say the same, and show which labels repeat.
    numbers = ["0"] * (len(names) - len(described))
    labelled = labels.slice(0, _probed_rows(len(names))).to_pylist()
    first = [[*(f"id {cell}" for cell in row.values()), *numbers] for row in labelled]
    columns = plan_columns(str(path), names, first, journal)
    values = [names[c] for c in columns.values]

    def pieces() -> Iterator[Piece]:
        for part in blocks(len(values), rows, _PIECE_CELLS):
            try:
                table = file.read(values[part], use_threads=False)
            except (pa.ArrowException, OSError) as error:
                raise InputError(f"{path}: the Parquet file is damaged ({error}). Write it again.") from None
            yield slice(None), part, np.array([column.to_numpy() for column in table.columns]).T

    symbols = None if columns.symbol is None else _texts(labels[names[columns.symbol]].to_pylist())
    ids = _texts(labels[columns.id].to_pylist())
    return Grid(str(path), "Parquet", ids, values, pieces, names[columns.id], symbols=symbols)


def _matrix_of(data: Any, name: str, journal: Journal) -> Any:
    """X or, where there is none, the only layer or the one of counts."""
    # A file that is opened without being loaded raises where an object in memory has None.
    if ("X" in data.file) if data.isbacked else (data.X is not None):
        return data.X
    layers = sorted(layer for layer in data.layers if layer is not None)
    if len(layers) != 1 and "counts" not in layers:
        held = f", and it has several layers ({examples(layers)})" if layers else ""
        raise InputError(f"{name}: X is empty{held}. Put the expression matrix in X.")
    layer = "counts" if "counts" in layers else layers[0]
    journal.decide(f'{Path(name).name}: X is empty, so its layer "{layer}" was read.')
    return data.layers[layer]


def anndata_grid(data: Any, journal: Journal, name: str = "the AnnData object") -> Grid:
    matrix = _matrix_of(data, name, journal)
    limits.check_shape(name, data.n_obs, data.n_vars, in_memory=False)

    def pieces() -> Iterator[Piece]:
        for part in blocks(data.n_obs, data.n_vars, _PIECE_CELLS):
            values = matrix[part]
            yield part, slice(None), values.toarray() if hasattr(values, "toarray") else np.asarray(values)

    symbol = named_column(_texts(data.var.columns), *SYMBOL_NAMES, "genesymbols", "featurename")
    return Grid(
        name,
        "AnnData",
        _texts(data.obs_names),
        _texts(data.var_names),
        pieces,
        genes_in_rows=False,
        symbols=None if symbol is None else _texts(data.var.iloc[:, symbol]),
        clinical=frame_as_text(data.obs),
    )


def open_h5ad(path: Path) -> Any:
    try:
        import anndata
    except ImportError:
        raise InputError(f"{path}: reading h5ad needs an extra. Install latentsig[anndata].") from None
    try:
        return anndata.read_h5ad(path, backed="r")
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a readable h5ad file ({error}). Write it again.") from None
