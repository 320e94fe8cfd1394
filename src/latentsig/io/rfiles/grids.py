"""A Bioconductor container as a grid."""

from pathlib import Path

import pandas as pd

from latentsig.core.errors import InputError
from latentsig.io.matrix.columns import SYMBOL_NAMES
from latentsig.io.matrix.grid import Grid, whole
from latentsig.io.rfiles.containers import RDataset
from latentsig.io.text.tables import as_texts, named_column


def require_names(path: Path, dataset: RDataset) -> None:
    values = dataset.values
    only_numbers = all(kind.kind in "fiu" for kind in values.dtypes)
    unnamed_rows = (
        isinstance(values.index, pd.RangeIndex) and only_numbers and (dataset.genes is None or dataset.genes.empty)
    )
    if isinstance(values.columns, pd.RangeIndex) or unnamed_rows:
        raise InputError(
            f"{path}: \"{dataset.name}\" lacks row or column names. In R, give it the genes' and samples' ids."
        )


def container_grid(path: Path, dataset: RDataset) -> Grid:
    values = dataset.values
    ids = as_texts(values.index)
    symbols = None
    if (genes := dataset.genes) is not None and genes.shape[1]:
        place = named_column(as_texts(genes.columns), *SYMBOL_NAMES, "gene")
        symbols = None if place is None else as_texts(genes.iloc[:, place])
        if isinstance(values.index, pd.RangeIndex):
            ids = as_texts(genes.iloc[:, 0])
    try:
        cells = values.to_numpy(float)
    except (TypeError, ValueError):
        raise InputError(f'{path}: the matrix of "{dataset.name}" holds text. Make it numeric in R.') from None
    return Grid(
        str(path), dataset.kind, ids, as_texts(values.columns), whole(cells), genes_in_rows=True, symbols=symbols
    )
