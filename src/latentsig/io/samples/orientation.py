"""Which axis of a matrix, and of a sample table, holds the samples."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from latentsig.core.journal import Journal
from latentsig.genes.identifiers import to_symbols
from latentsig.io.matrix.grid import Grid
from latentsig.io.samples.ids import FEWEST_SHARED, fits
from latentsig.io.samples.matching import pair
from latentsig.io.samples.sheets import Sheet, transposed
from latentsig.io.text.tables import fold

# A longer first column holds genes, even if it is called "sample".
_MOST_NAMED_SAMPLES = 2000
# An axis holds genes if more than the first share of its ids are known, and less than the second of the other's.
_MANY_KNOWN = 0.8
_FEW_KNOWN = 0.2


def _shared(ids: Sequence[str], sheet: Sheet, stated: str | None = None) -> int:
    """How many ids the sheet has. Labels without ids count as one, if there are as many."""
    if sheet.positional:
        return int(len(sheet.table) == len(ids))
    return len(fits(ids, sheet, stated)[0].pairs)


def _known_share(ids: Sequence[str]) -> float:
    names = [name for name in ids if not name.isdigit()]
    return float(np.mean(to_symbols(names) != "")) if names else 0.0


def _evidence(grid: Grid, sheet: Sheet | None, stated: str | None, samples_in_rows: bool) -> tuple[bool, str]:
    """Whether genes are in rows, and the first thing that shows it."""
    rows = grid.row_ids
    columns = [name for name in grid.column_ids if name] or grid.column_ids
    if sheet is not None:
        of_columns = _shared(columns, sheet, stated) / len(columns)
        of_rows = _shared(rows, sheet, stated) / max(1, len(rows))
        if of_columns != of_rows:
            return of_columns > of_rows, "the sample table's ids"
    corner = fold(grid.corner)
    if re.match("sample|patient|subject", corner) and len(rows) <= max(len(columns), _MOST_NAMED_SAMPLES):
        return False, "the first column's name"
    if re.match("gene|probe|hugo|ensembl|idref|symbol|feature|transcript|entrez", corner):
        return True, "the first column's name"
    if samples_in_rows:
        return False, ""
    if len(rows) < len(columns) and _known_share(rows) > _MANY_KNOWN and _known_share(columns) < _FEW_KNOWN:
        return True, "their ids"
    return len(rows) >= len(columns), "there being more genes than samples"


def has_genes_in_rows(
    grid: Grid, sheet: Sheet | None, stated: str | None, journal: Journal, samples_in_rows: bool
) -> bool:
    """`samples_in_rows` is the usual layout of this kind of table, which is taken unless the file shows another."""
    if grid.genes_in_rows is not None:
        return grid.genes_in_rows
    in_rows, reason = _evidence(grid, sheet, stated, samples_in_rows)
    if not samples_in_rows:
        axis = "rows" if in_rows else "columns"
        journal.note(f"{Path(grid.name).name}: genes are taken to be in {axis}, going by {reason}.")
    return in_rows


def upright(sheet: Sheet, grid: Grid, journal: Journal) -> Sheet:
    """The sheet with one row per sample, if it is its header that holds the ids."""
    header = list(sheet.table.columns[1:])
    axes = [ids for ids in (grid.column_ids, grid.row_ids) if ids]
    if sheet.positional or len(header) < FEWEST_SHARED or not axes:
        return sheet
    in_header = len(pair(min(axes, key=len), header))
    if in_header >= FEWEST_SHARED and all(2 * _shared(ids, sheet) < in_header for ids in axes):
        return transposed(sheet, journal)
    return sheet
