"""Matrices in AnnData objects and their files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from latentsig.core.arrays import blocks
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.io.matrix.columns import SYMBOL_NAMES
from latentsig.io.matrix.frames import PIECE_CELLS
from latentsig.io.matrix.grid import Grid, Piece
from latentsig.io.text import limits
from latentsig.io.text.tables import as_texts, frame_as_text, named_column


def _matrix_of(data: Any, name: str, journal: Journal) -> Any:
    """X or, where there is none, the only layer or the one of counts."""
    # A file that is opened without being loaded raises where an object in memory has None.
    has_x = "X" in data.file if data.isbacked else data.X is not None
    if has_x:
        return data.X
    layers = sorted(layer for layer in data.layers if layer is not None)
    if len(layers) != 1 and "counts" not in layers:
        held = f", and it has several layers ({examples(layers)})" if layers else ""
        raise InputError(f"{name}: X is empty{held}. Put the expression matrix in X.")
    layer = "counts" if "counts" in layers else layers[0]
    journal.decide(f'{Path(name).name}: X is empty, so its layer "{layer}" was read.')
    return data.layers[layer]


def anndata_grid(data: Any, journal: Journal, name: str = "the AnnData object") -> Grid:
    matrix = _matrix_of(data, name, journal)
    limits.check_shape(name, data.n_obs, data.n_vars, in_memory=False)

    def pieces() -> Iterator[Piece]:
        for part in blocks(data.n_obs, data.n_vars, PIECE_CELLS):
            values = matrix[part]
            yield part, slice(None), values.toarray() if hasattr(values, "toarray") else np.asarray(values)

    symbol = named_column(as_texts(data.var.columns), *SYMBOL_NAMES, "genesymbols", "featurename")
    return Grid(
        name,
        "AnnData",
        as_texts(data.obs_names),
        as_texts(data.var_names),
        pieces,
        genes_in_rows=False,
        symbols=None if symbol is None else as_texts(data.var.iloc[:, symbol]),
        clinical=frame_as_text(data.obs),
    )


def open_h5ad(path: Path) -> Any:
    try:
        import anndata
    except ImportError:
        raise InputError(f"{path}: reading h5ad needs the anndata package. Install latentsig[anndata].") from None
    try:
        return anndata.read_h5ad(path, backed="r")
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: this is not a readable h5ad file ({error}). Write it again.") from None
