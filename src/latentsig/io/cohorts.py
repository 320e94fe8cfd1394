"""The one reading path: a matrix and a sample table become a cohort."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.genes.identifiers import describe_mapping, to_symbols
from latentsig.io import barcodes
from latentsig.io.annotation import read_annotation
from latentsig.io.assembly import assemble
from latentsig.io.columns import Clinical
from latentsig.io.delimited import sample_name
from latentsig.io.formats import read_grid
from latentsig.io.grid import Grid
from latentsig.io.matching import id_column, join
from latentsig.io.matrix_columns import repeated
from latentsig.io.patients import patients_of
from latentsig.io.sheets import Sheet, read_sheet, tidy
from latentsig.io.tables import fold

Where = str | Sequence[str] | Mapping[str, Any] | None

_FEWEST_SHARED = 4


@dataclass(frozen=True)
class Selection:
    """The chosen samples, sorted by id: their places on the grid's sample axis, and their clinical rows."""

    genes_in_rows: bool
    places: list[int]
    clinical: Clinical


def _genes_in_rows(grid: Grid, sheet: Sheet | None, journal: Journal, samples_in_rows: bool) -> bool:
    if grid.genes_in_rows is not None:
        return grid.genes_in_rows
    rows, columns = grid.row_ids, grid.column_ids
    votes = []
    if sheet is not None:
        shared = [
            (len(sheet.table) == len(ids)) if sheet.positional else id_column(ids, sheet)[1] for ids in (columns, rows)
        ]
        votes.append((shared[0] / len(columns) - shared[1] / len(rows), "the sample table's ids"))
    if re.match("sample|patient|subject", fold(grid.corner)) and len(rows) <= max(len(columns), 2000):
        votes.append((-1, "the first column's name"))
    if re.match("gene|probe|hugo|ensembl|idref|symbol|feature|transcript|entrez", fold(grid.corner)):
        votes.append((1, "the first column's name"))
    votes.append(
        (-1, "") if samples_in_rows else (len(rows) - len(columns) + 0.5, "there being more genes than samples")
    )
    vote, reason = next(vote for vote in votes if vote[0])
    if not samples_in_rows:
        journal.note(f"{Path(grid.name).name}: genes are in {'rows' if vote > 0 else 'columns'}, going by {reason}.")
    return vote > 0


def conditions_of(where: Where) -> list[tuple[str, str]]:
    if isinstance(where, Mapping):
        listed = {name: value if isinstance(value, list | tuple) else [value] for name, value in where.items()}
        return [(name, "|".join(map(str, values))) for name, values in listed.items()]
    conditions = [text.partition("=") for text in ([where] if isinstance(where, str) else where or [])]
    for column, sign, _ in conditions:
        if not sign:
            raise InputError(f'--where "{column}" has no "=". Write it as COLUMN=VALUE.')
    return [(column.strip(), value.lstrip("=").strip()) for column, _, value in conditions]


def select_samples(
    grid: Grid, samples: Any, id_name: str | None, where: Where, journal: Journal, samples_in_rows: bool = False
) -> Selection:
    sheet = None if samples is None else read_sheet(samples, journal)
    if sheet is None and grid.clinical is not None and grid.clinical.shape[1] > 1:
        sheet = tidy(grid.name, grid.clinical, journal)
    genes_in_rows = _genes_in_rows(grid, sheet, journal, samples_in_rows)
    ids = grid.column_ids if genes_in_rows else grid.row_ids
    if twice := [name for name in repeated(ids) if name]:
        raise InputError(f"{grid.name}: sample {examples(twice)} appears more than once. Remove or rename the repeat.")
    if sheet is None:
        places = [place for place, name in enumerate(ids) if name]
        short = [sample_name(re.split(r"[/\\]", ids[place])[-1]) for place in places]
        is_path = all(ids[place].lower().endswith((".bam", ".sam")) for place in places) and not repeated(short)
        table = pd.DataFrame(index=short if is_path else [ids[place] for place in places])
    else:
        joined = join(grid.name, ids, sheet, journal, _FEWEST_SHARED)
        places, table = joined.places, sheet.table.iloc[joined.rows].set_axis(joined.names)
    table = barcodes.describe_specimens(list(table.index), table, journal)
    clinical = Clinical(sheet.name if sheet else grid.name, table, journal)

    conditions, kept = conditions_of(where), np.ones(len(places), bool)
    if grid.selection and grid.selection[0] in table and all(name != grid.selection[0] for name, _ in conditions):
        conditions.append(grid.selection)
        journal.caution(f"The file spans several platforms. Kept {'='.join(grid.selection)}; --where chooses another.")
    for column, value in conditions:
        kept &= clinical.matches(column, value)
        journal.note(f"--where {column}={value} leaves {kept.sum()} of {len(kept)} samples.")
    if not kept.any():
        raise InputError(f"{clinical.name}: no sample is left to analyse. Check the ids, and loosen any --where.")
    chosen = sorted(np.flatnonzero(kept), key=list(table.index).__getitem__)
    return Selection(genes_in_rows, [places[i] for i in chosen], Clinical(clinical.name, table.iloc[chosen], journal))


def read_cohort(
    expression: Any,
    samples: Any,
    journal: Journal,
    *,
    id_column: str | None = None,
    where: Where = None,
    group: str | None = None,
    scale: str | None = None,
    annotation: Any = None,
    streamed: bool = False,
) -> Cohort:
    grid = read_grid(expression, journal)
    chosen = select_samples(grid, samples, id_column, where, journal)
    groups = patients_of(chosen.clinical, group, journal)
    with ThreadPoolExecutor(1) as pool:
        # The gene tables load while the values are copied, which needs no interpreter lock.
        pool.submit(to_symbols, [])
        matrix = assemble(grid, chosen.genes_in_rows, chosen.places, scale, journal, streamed)
    given = [grid.symbols[place] for place in matrix.first] if grid.symbols else None
    if annotation is not None:
        annotated = read_annotation(annotation, journal).symbols_for(matrix.genes, journal)
        given = [first or second for first, second in zip(annotated, given or annotated, strict=True)]
    symbols = to_symbols(matrix.genes, given)
    journal.note(describe_mapping(matrix.genes, symbols))
    return Cohort(
        matrix.values,
        chosen.clinical.table.index.to_numpy(object),
        matrix.genes,
        symbols,
        matrix.scale,
        chosen.clinical.table,
        groups,
        grid.name,
        chosen.clinical.name,
        grid.format,
        chosen.genes_in_rows,
        chosen.clinical.conflicts,
        chosen.clinical.find(group) if group else None,
    )
