"""What every matrix reader returns, before samples and genes are told apart and put in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from latentsig.core.arrays import Array

Piece = tuple[slice, slice, Array]

TOP_ROWS = 200


@dataclass(frozen=True)
class Grid:
    """A matrix as its file has it. `pieces` yields (rows, columns, values) and may be called once.

    `genes_in_rows` and `scale` are None unless the format settles them. `symbols` follow the genes. `clinical` has the
    sample ids in its first column. `selection` is a (column, value) to keep unless the user selects on that column.
    `top` is the first rows of values. `transcripts` marks the counts of a tool that quantifies those, and
    `transcript_map` is a table of their genes that came with them.
    """

    name: str
    format: str
    row_ids: list[str]
    column_ids: list[str]
    pieces: Callable[[], Iterator[Piece]]
    corner: str = ""
    genes_in_rows: bool | None = None
    scale: str | None = None
    symbols: list[str] | None = None
    clinical: pd.DataFrame | None = None
    selection: tuple[str, str] | None = None
    top: Array | None = None
    transcripts: bool = False
    transcript_map: Path | None = None

    def gene_ids(self, genes_in_rows: bool) -> list[str]:
        return self.row_ids if genes_in_rows else self.column_ids

    def sample_ids(self, genes_in_rows: bool) -> list[str]:
        return self.column_ids if genes_in_rows else self.row_ids


def whole(values: Array) -> Callable[[], Iterator[Piece]]:
    return lambda: iter([(slice(None), slice(None), values)])


def dense(grid: Grid, out: Array) -> Array:
    """Fill `out`, which is rows x columns."""
    for rows, columns, values in grid.pieces():
        out[rows, columns] = values
    return out
