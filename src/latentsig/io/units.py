"""A table of samples x units."""

from typing import Any

import numpy as np

from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.io.cohorts import Where, select_samples
from latentsig.io.matrix.columns import repeated
from latentsig.io.matrix.formats import read_grid
from latentsig.io.matrix.grid import dense
from latentsig.io.samples.patients import patients_of


def read_units(
    source: Any, samples: Any, id_column: str | None, where: Where, group: str | None, journal: Journal
) -> Cohort:
    """A cohort whose genes are the units, in their own order and in full precision."""
    grid = read_grid(source, journal)
    chosen = select_samples(grid, samples, id_column, where, journal, samples_in_rows=True)
    values = dense(grid, np.empty((len(grid.row_ids), len(grid.column_ids))))
    names = grid.gene_ids(chosen.genes_in_rows)
    if chosen.genes_in_rows:
        values = values.T
    if twice := [name for name in repeated(names) if name]:
        raise InputError(f"{grid.name}: several units are called {examples(twice)}. Give each its own name.")
    values = np.where(np.isfinite(values), values, np.nan)[chosen.places]
    named = np.array(names, object) != ""
    clinical = chosen.clinical
    groups, grouped_by = patients_of(clinical, group)
    return Cohort(
        values=values[:, named],
        samples=clinical.table.index.to_numpy(object),
        genes=np.array(names, object)[named],
        symbols=np.full(named.sum(), "", object),
        scale="log",
        clinical=clinical.table,
        groups=groups,
        source=grid.name,
        sheet=clinical.name,
        conflicts=clinical.conflicts,
        group_column=clinical.find(group) if group else None,
        grouped_by=grouped_by,
    )
