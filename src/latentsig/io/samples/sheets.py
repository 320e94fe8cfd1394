"""Sample tables."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.io.matrix import broad, geo, h5ad
from latentsig.io.matrix.columns import repeated
from latentsig.io.matrix.delimited import open_text
from latentsig.io.matrix.formats import read_grid
from latentsig.io.rfiles.objects import is_r_file
from latentsig.io.text.files import record
from latentsig.io.text.tables import frame_as_text, read_table
from latentsig.io.text.workbooks import is_workbook


@dataclass(frozen=True)
class Sheet:
    """Text cells. A `positional` sheet has no ids, and follows the order of the matrix."""

    name: str
    table: pd.DataFrame
    positional: bool = False


def read_sheet(source: Any, journal: Journal) -> Sheet:
    if isinstance(source, pd.Series):
        source = source.to_frame()
    if isinstance(source, pd.DataFrame):
        return tidy("the samples DataFrame", frame_as_text(source), journal)
    path = record(source, journal)
    if path.suffix.lower() == ".cls":
        return Sheet(str(path), broad.read_cls(path), positional=True)
    return tidy(str(path), _table(path, journal), journal)


def _table(path: Path, journal: Journal) -> pd.DataFrame:
    if path.suffix.lower() == ".h5ad":
        return frame_as_text(h5ad.open_h5ad(path).obs)
    if is_r_file(path):
        from latentsig.io.rfiles.containers import read_sample_table

        return frame_as_text(read_sample_table(path))
    if not is_workbook(path):
        rows = open_text(path).rows
        if geo.is_series_matrix(rows):
            return geo.series_samples(rows)
        if geo.is_soft(rows):
            return geo.soft_samples(geo.read_entities(path))
        if broad.is_gct(rows) and (clinical := read_grid(path, journal).clinical) is not None:
            return clinical
    return read_table(path, journal)


def transposed(sheet: Sheet, journal: Journal) -> Sheet:
    """A table that has its samples in columns, with one row per sample."""
    rows = [list(sheet.table.columns), *sheet.table.to_numpy().tolist()]
    names = [row[0] or f"row {i + 1}" for i, row in enumerate(rows)]
    journal.note(f"{Path(sheet.name).name}: its samples are in columns.")
    table = pd.DataFrame([row[1:] for row in rows], names, dtype=object)
    return tidy(sheet.name, table.T, journal)


def _numbered(names: list[str], clashing: list[str]) -> list[str]:
    seen = Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} ({seen[name]})" if name in clashing else name)
    return numbered


def tidy(name: str, table: pd.DataFrame, journal: Journal) -> Sheet:
    """Drop TCGA's extra header rows, and a repeated column that says the same again."""
    if table.empty:
        raise InputError(f"{name}: it has no rows under its header. A sample table has one row per sample.")
    dictionary = [i for i, cell in enumerate(table.iloc[:2, 0]) if cell.startswith("CDE_ID")]
    if dictionary:
        table = table.iloc[dictionary[0] + 1 :]
        journal.note(f"{Path(name).name}: skipped TCGA's extra header rows.")
    contents = pd.Series([(column, *table.iloc[:, i]) for i, column in enumerate(table)])
    table = table.loc[:, ~contents.duplicated().to_numpy()]
    names = list(table.columns)
    clashing = repeated(names)
    if names[0] in clashing:
        raise InputError(
            f"{name}: several different columns are called {examples(clashing)}, as happens when tables are side by"
            " side. Keep one table, with one row per sample and a name of its own for each column."
        )
    if clashing:
        journal.note(f"{Path(name).name}: different columns that share a name were numbered: {examples(clashing)}.")
        names = _numbered(names, clashing)
    return Sheet(name, table.set_axis(names, axis=1).reset_index(drop=True))
