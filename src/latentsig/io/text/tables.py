"""Small tables of text, from delimited files, workbooks or DataFrames."""

import datetime
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.io.text import limits
from latentsig.io.text.files import TextFile, readable
from latentsig.io.text.layout import Row, clean, find_delimiter, find_header, head, is_remark, reach, split

TOTALS = ("total", "totals", "sum")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def as_text(cell: Any) -> str:
    """A typed cell as a person would write it: 3.0 is "3", and a date at midnight has no time."""
    if isinstance(cell, str):
        return clean(cell)
    if isinstance(cell, datetime.datetime) and not pd.isna(cell):
        return cell.isoformat().removesuffix("T00:00:00")
    if pd.api.types.is_float(cell):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return "" if cell is None or cell is pd.NA or cell is pd.NaT else str(cell)


def is_workbook(path: Path) -> bool:
    """Sequencing vendors call tab-separated text `.xls`. A workbook is a zip archive or an OLE container."""
    if path.suffix.lower() not in WORKBOOKS:
        return False
    with readable(path), path.open("rb") as stream:
        return stream.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def _check_workbook(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        limits.check_expansion(str(path), path.stat().st_size, sum(item.file_size for item in archive.infolist()))
        for part in (name for name in archive.namelist() if name.startswith("xl/worksheets/sheet")):
            with archive.open(part) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            columns = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1])) if corner else 0
            if corner and columns * int(corner[2]) > limits.SHEET_CELLS:
                raise InputError(
                    f"{path}: a sheet reaches cell {(corner[1] + corner[2]).decode()}, past the limit of "
                    f"{limits.SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
                )


def _workbook_rows(path: Path, journal: Journal) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_workbook(path)
        with CalamineWorkbook.from_path(path) as book:
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
            name = max(sheets, key=lambda sheet: sheets[sheet].height * sheets[sheet].width)
            rows = [[as_text(cell) for cell in row] for row in sheets[name].to_python()]
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError) as error:
        raise InputError(f"{path}: the workbook cannot be opened ({error}). Save it again, or as CSV.") from None
    if len(sheets) > 1:
        journal.note(f'{path.name}: read the largest of {len(sheets)} sheets, "{name}".')
    return [row for row in rows if any(row)]


def read_rows(path: Path, journal: Journal) -> list[Row]:
    """Every row that holds something."""
    if is_workbook(path):
        return _workbook_rows(path, journal)
    lines = list(TextFile(path).lines())
    return [row for _, row in split(path, lines, find_delimiter(head(lines)))]


def table_of(name: str, rows: Sequence[Row], journal: Journal) -> pd.DataFrame:
    """The rows under the header. A column without a name is called by its number."""
    header = find_header(name, rows)
    width = len(header.names)
    if any(not is_remark(row) for row in rows[: header.index]):
        journal.note(f"{Path(name).name}: skipped {header.index} row(s) above the header.")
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
    table = pd.DataFrame([row[:width] + [""] * (width - len(row)) for row in body], columns=names, dtype=object)
    return table.loc[:, [bool(cell) or (table.iloc[:, i] != "").any() for i, cell in enumerate(header.names)]]


def frame_as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame's cells as text, with its index as a first column unless it only numbers the rows."""
    columns = [] if isinstance(frame.index, pd.RangeIndex) else [(frame.index.name or "index", frame.index)]
    columns += [(name, frame.iloc[:, i]) for i, name in enumerate(frame.columns)]
    table = pd.DataFrame({i: [as_text(cell) for cell in cells] for i, (_, cells) in enumerate(columns)}, dtype=object)
    return table.set_axis([as_text(name) for name, _ in columns], axis=1)


def read_table(path: Path, journal: Journal) -> pd.DataFrame:
    return table_of(str(path), read_rows(path, journal), journal)


def fold(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def named_column(names: Sequence[str], *choices: str) -> int | None:
    """The place of the first of `choices`, already folded, that is among `names`."""
    folded = [fold(name) for name in names]
    return next((folded.index(choice) for choice in choices if choice in folded), None)
