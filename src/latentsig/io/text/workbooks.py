"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.io.text import limits
from latentsig.io.text.files import readable

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def is_workbook(path: Path) -> bool:
    """Sequencing vendors call tab-separated text `.xls`. A workbook is a zip archive or an OLE container."""
    if path.suffix.lower() not in WORKBOOKS:
        return False
    with readable(path), path.open("rb") as stream:
        return stream.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def _check_sheet(path: Path, start: bytes) -> None:
    """`start` is the beginning of a worksheet's XML, which declares its last cell."""
    corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start)
    if corner is None:
        return
    letters = corner[1].decode()
    row = corner[2].decode()
    columns = 0
    for letter in letters:
        columns = 26 * columns + ord(letter) - ord("A") + 1
    if columns * int(row) > limits.SHEET_CELLS:
        raise InputError(
            f"{path}: a sheet reaches cell {letters}{row}, beyond the limit of {limits.SHEET_CELLS:,} cells. Delete"
            " stray cells, or save it as CSV."
        )


def _check_workbook(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        limits.check_expansion(str(path), path.stat().st_size, limits.unpacked_size(archive))
        for part in archive.namelist():
            if part.startswith("xl/worksheets/sheet"):
                with archive.open(part) as sheet:
                    _check_sheet(path, sheet.read(4096))


def largest_sheet(path: Path, journal: Journal) -> list[list[Any]]:
    """Its rows of typed cells."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_workbook(path)
        with CalamineWorkbook.from_path(path) as book:
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
            name = max(sheets, key=lambda sheet: sheets[sheet].height * sheets[sheet].width)
            rows = sheets[name].to_python()
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError) as error:
        raise InputError(f"{path}: the workbook cannot be opened ({error}). Save it again, or as CSV.") from None
    if len(sheets) > 1:
        journal.note(f'{path.name}: the largest of its {len(sheets)} sheets, "{name}", was read.')
    return rows
