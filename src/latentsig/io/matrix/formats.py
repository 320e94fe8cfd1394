"""Choosing the reader for a matrix."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.io.matrix import broad, count_files, frames, geo, h5ad, long_tables, parquet
from latentsig.io.matrix.delimited import grid_of_rows, open_text, read_delimited
from latentsig.io.matrix.grid import Grid
from latentsig.io.rfiles.objects import is_r_file
from latentsig.io.text.files import existing, is_path, record
from latentsig.io.text.tables import frame_as_text, read_rows, read_table, table_of
from latentsig.io.text.workbooks import is_workbook


def read_grid(source: Any, journal: Journal) -> Grid:
    """A matrix from a path, a DataFrame, an AnnData object, or one sample's Series."""
    if isinstance(source, pd.Series):
        source = source.to_frame("sample" if source.name is None else source.name)
    if isinstance(source, pd.DataFrame):
        return _frame_grid(source, frames.FRAME_NAME, journal)
    if hasattr(source, "obs_names"):
        return h5ad.anndata_grid(source, journal)
    if not is_path(source):
        raise InputError(f"The matrix is a {type(source).__name__}. Give a path, a DataFrame or an AnnData object.")
    path = existing(source)
    if path.is_dir():
        return count_files.read_folder(path, journal)
    grid = count_files.one_strand(_read_file(path, journal), journal)
    record(source, journal)
    return grid


def _frame_grid(frame: pd.DataFrame, name: str, journal: Journal) -> Grid:
    as_matrix = partial(frames.frame_grid, frame, name=name)
    if frame.shape[1] > long_tables.MOST_COLUMNS:
        return as_matrix(journal)
    return _wide_or_long(name, as_matrix, partial(frame_as_text, frame), journal)


def _r_grid(path: Path, journal: Journal) -> Grid:
    from latentsig.io.rfiles import containers, grids

    dataset, samples = containers.read_expression(path, journal)
    grids.require_names(path, dataset)
    if dataset.kind:
        grid = grids.container_grid(path, dataset)
    else:
        grid = replace(_frame_grid(dataset.values, str(path), journal), format="R matrix or data frame")
    return grid if samples is None else replace(grid, clinical=frame_as_text(samples))


def _read_file(path: Path, journal: Journal) -> Grid:
    name = str(path)
    ending = path.suffix.lower()
    if is_workbook(path):
        rows = read_rows(path, journal)
        if not rows:
            raise InputError(f"{path}: the workbook is empty. Check that it is the right file.")
        as_table = partial(table_of, name, rows, Journal())
        grid = _wide_or_long(name, partial(grid_of_rows, name, rows), as_table, journal)
        return replace(grid, format="workbook") if grid.format == "table" else grid
    if ending in (".parquet", ".pq"):
        return _wide_or_long(name, partial(parquet.read_parquet, path), partial(parquet.parquet_text, path), journal)
    if is_r_file(path):
        return _r_grid(path, journal)
    if ending == ".h5ad":
        return replace(h5ad.anndata_grid(h5ad.open_h5ad(path), journal, name), format="h5ad")
    opening = open_text(path)
    if broad.is_gct(opening.rows):
        return broad.read_gct(opening, journal)
    if geo.is_series_matrix(opening.rows):
        return geo.read_series_matrix(opening, journal)
    if geo.is_soft(opening.rows):
        return geo.read_soft(opening, journal)
    if len(opening.rows[-1]) > long_tables.MOST_COLUMNS:
        return read_delimited(opening, journal)
    return _wide_or_long(name, partial(read_delimited, opening), partial(read_table, path, Journal()), journal)


def _wide_or_long(
    name: str, as_matrix: Callable[[Journal], Grid], as_table: Callable[[], pd.DataFrame], journal: Journal
) -> Grid:
    """A narrow table that is no matrix, or whose ids all come again and again, may be a long one."""

    def as_long() -> Grid | None:
        table = pd.DataFrame()
        with suppress(InputError):
            table = as_table()
        return long_tables.widen(name, table, journal)

    trial = Journal()
    try:
        grid = as_matrix(trial)
    except InputError:
        if long := as_long():
            return long
        raise
    ids_recur = 3 * len(set(grid.row_ids)) <= 2 * len(grid.row_ids)
    if ids_recur and (long := as_long()):
        return long
    journal.absorb(trial)
    return grid
