"""Small tables of text, from delimited files, workbooks or DataFrames."""

import datetime
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.io.text.files import TextFile
from latentsig.io.text.layout import (
    Row,
    clean,
    find_delimiter,
    find_header,
    head,
    note_titles,
    padded,
    reach,
    split,
)
from latentsig.io.text.workbooks import is_workbook, largest_sheet

TOTALS = ("total", "totals", "sum")


def as_text(cell: Any) -> str:
    """A typed cell as a person would write it: 3.0 is "3", and a date at midnight has no time."""
    if isinstance(cell, str):
        return clean(cell)
    if isinstance(cell, datetime.datetime) and not pd.isna(cell):
        return cell.isoformat().removesuffix("T00:00:00")
    if pd.api.types.is_float(cell):
        is_nan = cell != cell
        return "" if is_nan else str(cell).removesuffix(".0")
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    return str(cell)


def as_texts(cells: Iterable[Any]) -> list[str]:
    return [as_text(cell) for cell in cells]


def read_rows(path: Path, journal: Journal) -> list[Row]:
    """Every row that holds something."""
    if is_workbook(path):
        rows = map(as_texts, largest_sheet(path, journal))
        return [row for row in rows if any(row)]
    lines = list(TextFile(path).lines())
    delimiter = find_delimiter(head(lines))
    return [row for _, row in split(path, lines, delimiter)]


def table_of(name: str, rows: Sequence[Row], journal: Journal) -> pd.DataFrame:
    """The rows under the header. A column without a name is called by its number."""
    header = find_header(name, rows)
    width = len(header.names)
    note_titles(name, rows, header, journal)
    body = [row for row in rows[header.index + 1 :] if row != rows[header.index] and row[0][:1] != "!"]
    if body and body[-1][0].lower() in TOTALS:
        journal.note(f"{Path(name).name}: left out the row of totals.")
        body.pop()
    long = next((row for row in body if reach(row) > width), None)
    if long:
        raise InputError(
            f'{name}: the row of "{long[0][:40]}" has {reach(long)} cells, and the header {width}. '
            "Put a cell that holds the separator in quotation marks."
        )
    names = [cell or f"column {i + 1}" for i, cell in enumerate(header.names)]
    table = pd.DataFrame([padded(row[:width], width) for row in body], columns=names, dtype=object)
    in_use = [bool(cell) or (table.iloc[:, i] != "").any() for i, cell in enumerate(header.names)]
    return table.loc[:, in_use]


def frame_as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame's cells as text, with its index as a first column unless it only numbers the rows."""
    names = as_texts(frame.columns)
    columns = [as_texts(frame.iloc[:, i]) for i in range(len(names))]
    if not isinstance(frame.index, pd.RangeIndex):
        names.insert(0, as_text(frame.index.name or "index"))
        columns.insert(0, as_texts(frame.index))
    table = pd.DataFrame(dict(enumerate(columns)), dtype=object)
    return table.set_axis(names, axis=1)


def read_table(path: Path, journal: Journal) -> pd.DataFrame:
    return table_of(str(path), read_rows(path, journal), journal)


def fold(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def named_column(names: Sequence[str], *choices: str) -> int | None:
    """The place of the first of `choices`, already folded, that is among `names`."""
    folded = [fold(name) for name in names]
    return next((folded.index(choice) for choice in choices if choice in folded), None)
