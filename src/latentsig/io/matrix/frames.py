"""Matrices in DataFrames."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from latentsig.core.arrays import blocks
from latentsig.core.journal import Journal
from latentsig.io.matrix.columns import Columns, plan_columns
from latentsig.io.matrix.delimited import grid_of_rows
from latentsig.io.matrix.grid import TOP_ROWS, Grid, Piece
from latentsig.io.text.layout import HEAD_ROWS, Header
from latentsig.io.text.tables import as_texts, frame_as_text

FRAME_NAME = "the expression DataFrame"
PIECE_CELLS = 1 << 24
_PROBED_CELLS = 20_000


def _plan(name: str, top: pd.DataFrame, journal: Journal) -> Columns:
    rows = [as_texts(row) for row in top.to_numpy(object)]
    return plan_columns(name, as_texts(top.columns), rows, journal)


def probed_rows(width: int) -> int:
    return max(8, min(HEAD_ROWS, _PROBED_CELLS // max(1, width)))


def frame_grid(frame: pd.DataFrame, journal: Journal, name: str = FRAME_NAME) -> Grid:
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]
    # Ids are in the index, unless it only numbers the rows and a first column of text has them.
    if not isinstance(frame.index, pd.RangeIndex) or all(numeric[:1]):
        ids = pd.DataFrame({frame.index.name or "": as_texts(frame.index)})
        frame = pd.concat([ids, frame.reset_index(drop=True)], axis=1)
        numeric = [False, *numeric]
    columns = _plan(name, frame.head(probed_rows(frame.shape[1])), journal)
    names = as_texts(frame.columns)
    if not all(numeric[c] for c in columns.values):
        rows = frame_as_text(frame).to_numpy().tolist()
        return grid_of_rows(name, rows, journal, Header(-1, names))

    def pieces() -> Iterator[Piece]:
        for part in blocks(len(columns.values), len(frame), PIECE_CELLS):
            yield slice(None), part, frame.iloc[:, columns.values[part]].to_numpy(np.float64, na_value=np.nan)

    symbols = None if columns.symbol is None else as_texts(frame.iloc[:, columns.symbol])
    ids = as_texts(frame.iloc[:, columns.id])
    top = None
    if len(frame) > len(names):
        top = frame.iloc[:TOP_ROWS, columns.values].to_numpy(np.float64, na_value=np.nan)
    column_ids = [names[c] for c in columns.values]
    return Grid(name, "DataFrame", ids, column_ids, pieces, names[columns.id], symbols=symbols, top=top)
