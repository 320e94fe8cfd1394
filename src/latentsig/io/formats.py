"""Choosing the reader for a matrix."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Input, Journal
from latentsig.io import broad, frames, geo, limits
from latentsig.io.delimited import grid_of_rows, open_text, read_delimited, sample_name
from latentsig.io.grid import Grid, dense, whole
from latentsig.io.matrix_columns import repeated
from latentsig.io.tables import WORKBOOKS, read_rows
from latentsig.io.text import existing, is_path, record, sha256

_COUNT_FILES = (".txt", ".tsv", ".csv", ".tab", ".counts", ".count", ".results", ".sf", ".gz", ".out")


def read_grid(source: Any, journal: Journal) -> Grid:
    """A matrix from a path, a DataFrame or an AnnData object."""
    if isinstance(source, pd.DataFrame):
        return frames.frame_grid(source, journal)
    if hasattr(source, "obs_names"):
        return frames.anndata_grid(source)
    if not is_path(source):
        raise InputError(f"The matrix is a {type(source).__name__}. Give a path, a DataFrame or an AnnData object.")
    if existing(source).is_dir():
        return _read_folder(existing(source), journal)
    grid = _read_file(existing(source), journal)
    record(source, journal)
    return grid


def _read_file(path: Path, journal: Journal) -> Grid:
    ending = path.suffix.lower()
    if ending in WORKBOOKS:
        rows = read_rows(path, journal)
        if not rows:
            raise InputError(f"{path}: the workbook is empty. Check that it is the right file.")
        return replace(grid_of_rows(str(path), rows, journal), format="workbook")
    if ending in (".parquet", ".pq"):
        return frames.read_parquet(path, journal)
    if ending == ".h5ad":
        return replace(frames.anndata_grid(frames.open_h5ad(path), str(path)), format="h5ad")
    opening = open_text(path)
    if broad.is_gct(opening.rows):
        return broad.read_gct(opening, journal)
    if geo.is_series_matrix(opening.rows):
        return geo.read_series_matrix(opening, journal)
    if geo.is_soft(opening.rows):
        return geo.read_soft(opening, journal)
    return read_delimited(opening, journal)


def _one_sample(path: Path) -> Grid | None:
    """A file's counts, or None for the logs and manifests that tools leave beside them. A damaged count file
    refuses."""
    if path.suffix.lower() not in _COUNT_FILES or path.name.startswith(".") or "isoforms" in path.name:
        return None
    try:
        opening = open_text(path)
        first = grid_of_rows(str(path), opening.rows[:8], Journal())
    except InputError:
        if sample_name(path.name) not in (path.name, path.stem):
            raise
        return None
    if len(first.column_ids) != 1 or not (first.scale == "counts" or first.corner == "Geneid"):
        return None
    return read_delimited(opening, Journal())


def _read_folder(folder: Path, journal: Journal) -> Grid:
    """One count file a sample, named by the file or, where files share a name, by its folder."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    columns, paths, skipped, first = list[Array](), [], [], None
    for path in files:
        grid = _one_sample(path)
        if grid is None:
            skipped.append(path.name)
            continue
        first = first or grid
        limits.check_shape(str(folder), len(first.row_ids), len(columns) + 1)
        counts = dense(grid, np.empty((len(grid.row_ids), 1), np.float32))[:, 0]
        if grid.row_ids != first.row_ids:
            if sorted(grid.row_ids) != sorted(first.row_ids):
                raise InputError(
                    f"{path}: its {len(grid.row_ids):,} genes are not the {len(first.row_ids):,} of {first.name}. "
                    "Check that both files are whole, and count all samples against one annotation."
                )
            counts = counts[np.argsort(grid.row_ids)][np.argsort(np.argsort(first.row_ids))]
        columns.append(counts)
        paths.append(path)
    if first is None:
        raise InputError(f"{folder}: found no HTSeq, STAR, RSEM or Salmon file in it. Give such a folder, or a matrix.")
    if skipped:
        journal.note(f"{folder.name}: skipped files that hold no counts: {examples(skipped)}.")
    names = [sample_name(path.name) for path in paths]
    if repeated(names) or names == ["quant"]:
        names = [path.relative_to(folder).parts[0] for path in paths]
    journal.inputs.append(Input(str(folder), hashlib.sha256("".join(map(sha256, paths)).encode()).hexdigest()))
    pieces = whole(np.array(columns).T)
    return replace(
        first, name=str(folder), format="folder", column_ids=names, pieces=pieces, genes_in_rows=True, scale="counts"
    )
