"""Long tables, which have one row for each sample and gene."""

import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.io.matrix.columns import SYMBOL_NAMES
from latentsig.io.matrix.grid import Grid, whole
from latentsig.io.text import limits
from latentsig.io.text.layout import is_number
from latentsig.io.text.numbers import is_missing, read_numbers
from latentsig.io.text.tables import named_column

MOST_COLUMNS = 40
_MOST_MEASURED = 8
# The share of all pairs of a sample and a gene that have a row.
_FILLED = 0.75


def _pair_count(first: Array, second: Array) -> int:
    return len(pd.unique(first * (second.max() + 1) + second))


def _crossed(codes: list[Array]) -> tuple[int, int] | None:
    """The two columns in which nearly every value of one meets every value of the other, and that tell most rows
    apart."""
    rows = len(codes[0])
    sizes = [int(column.max()) + 1 for column in codes]
    found = {}
    for first, second in combinations([i for i, size in enumerate(sizes) if size > 1], 2):
        possible = sizes[first] * sizes[second]
        if rows / 4 <= possible <= rows / _FILLED:
            pairs = _pair_count(codes[first], codes[second])
            if pairs >= _FILLED * possible:
                found[first, second] = pairs
    return max(found, key=found.__getitem__, default=None)


def _follows(cells: pd.Series, key: Array) -> bool:
    """Each value of `key` has one value among `cells`, missing ones aside."""
    present = ~cells.isin(list(filter(is_missing, cells.unique()))).to_numpy()
    variety = cells[present].groupby(key[present]).nunique()
    return bool((variety <= 1).all())


def _is_numeric(cells: pd.Series) -> bool:
    present = [cell for cell in cells.unique()[:200] if not is_missing(cell)]
    return 2 * sum(map(is_number, present)) > len(present)


def widen(name: str, table: pd.DataFrame, journal: Journal) -> Grid | None:
    """A table of text as a matrix, or None if it is not long. The values are the numbers that belong to neither the
    sample nor the gene alone."""
    if not 3 <= table.shape[1] <= MOST_COLUMNS:
        return None
    # A row of one cell is a footnote.
    table = table[(table != "").sum(axis=1) > 1]
    if len(table) < 4:
        return None
    names = list(table.columns)
    columns = [table.iloc[:, i] for i in range(len(names))]
    codes = [pd.factorize(column)[0] for column in columns]
    keys = _crossed(codes)
    if keys is None:
        return None
    row, column = keys
    if re.search("sample|patient|subject", names[column], re.IGNORECASE):
        column, row = keys
    row_ids = list(columns[row].unique())
    column_ids = list(columns[column].unique())
    numeric = [i for i, cells in enumerate(columns) if names[i] != "column 1" and _is_numeric(cells)]
    measured = [i for i in numeric if not _follows(columns[i], codes[row]) and not _follows(columns[i], codes[column])]
    # A matrix with two rows a gene, such as duplicate spots, is crossed as well.
    most = _MOST_MEASURED if min(len(row_ids), len(column_ids)) > 2 else 1
    if not 1 <= len(measured) <= most:
        return None
    layout = f'a long table, with a row for each "{names[row]}" and "{names[column]}"'
    if len(measured) > 1:
        raise InputError(
            f"{name}: this is {layout}, and several columns of values ({examples(names[i] for i in measured)}). Keep"
            " one of those, or make the table wide, with one column per sample."
        )
    twice = np.flatnonzero(table.iloc[:, [row, column]].duplicated())
    if len(twice):
        pairs = dict.fromkeys(f"{columns[row].iat[i]} with {columns[column].iat[i]}" for i in twice)
        raise InputError(
            f"{name}: this is {layout}, but some pairs have several rows: {examples(pairs, 3)}. Keep or average one"
            " row for each, or make the table wide, with one column per sample."
        )
    limits.check_shape(name, len(row_ids), len(column_ids))
    values = np.full((len(row_ids), len(column_ids)), np.nan)

    def place(i: int) -> str:
        return f'{name}, "{columns[row].iat[i]}" with "{columns[column].iat[i]}"'

    values[codes[row], codes[column]] = read_numbers(name, list(columns[measured[0]]), place)
    journal.decide(f'{Path(name).name}: it was read as {layout}, with the values in "{names[measured[0]]}".')
    grid = Grid(name, "long table", row_ids, column_ids, whole(values), names[row])
    symbol = named_column(names, *SYMBOL_NAMES, "assay")
    if symbol is None or symbol in keys or not _follows(columns[symbol], codes[column]):
        return grid
    symbols = dict(zip(columns[column], columns[symbol], strict=True))
    return replace(grid, genes_in_rows=False, symbols=list(symbols.values()))
