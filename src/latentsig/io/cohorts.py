"""The one reading path: a matrix and a sample table become a cohort."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.genes.identifiers import describe_mapping, note_species, to_symbols
from latentsig.io.knowledge.annotation import read_annotation
from latentsig.io.matrix.assembly import assemble
from latentsig.io.matrix.columns import repeated
from latentsig.io.matrix.delimited import sample_name
from latentsig.io.matrix.formats import read_grid
from latentsig.io.matrix.grid import Grid
from latentsig.io.matrix.measures import one_measure
from latentsig.io.matrix.transcripts import by_gene
from latentsig.io.samples import barcodes
from latentsig.io.samples.columns import Clinical
from latentsig.io.samples.ids import FEWEST_SHARED, fits, join
from latentsig.io.samples.matching import pair
from latentsig.io.samples.patients import patients_of
from latentsig.io.samples.repeated_rows import merge_rows, rows_where
from latentsig.io.samples.sheets import Sheet, read_sheet, tidy, transposed
from latentsig.io.text.tables import fold

Where = str | Sequence[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Selection:
    """The chosen samples, sorted by id: their places on the grid's sample axis, and their clinical rows."""

    genes_in_rows: bool
    places: list[int]
    clinical: Clinical


def _shared(ids: Sequence[str], sheet: Sheet, stated: str | None = None) -> int:
    return len(sheet.table) == len(ids) if sheet.positional else len(fits(ids, sheet, stated)[0].pairs)


def _genes_in_rows(
    grid: Grid, sheet: Sheet | None, stated: str | None, journal: Journal, samples_in_rows: bool
) -> bool:
    if grid.genes_in_rows is not None:
        return grid.genes_in_rows
    rows = grid.row_ids
    columns = [name for name in grid.column_ids if name] or grid.column_ids
    votes = []
    if sheet is not None:
        lead = _shared(columns, sheet, stated) / len(columns) - _shared(rows, sheet, stated) / max(1, len(rows))
        votes.append((lead, "the sample table's ids"))
    if re.match("sample|patient|subject", fold(grid.corner)) and len(rows) <= max(len(columns), 2000):
        votes.append((-1, "the first column's name"))
    if re.match("gene|probe|hugo|ensembl|idref|symbol|feature|transcript|entrez", fold(grid.corner)):
        votes.append((1, "the first column's name"))
    if len(rows) < len(columns) and not samples_in_rows and not any(vote for vote, _ in votes):
        named = [
            np.mean(to_symbols([name for name in ids if not name.isdigit()] or [""]) != "") for ids in (rows, columns)
        ]
        votes.append((named[0] > 0.8 and named[1] < 0.2, "their ids"))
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


def _upright(sheet: Sheet, grid: Grid, journal: Journal) -> Sheet:
    """The sheet with one row a sample, if it is its header that holds the ids."""
    header = list(sheet.table.columns[1:])
    axes = [ids for ids in (grid.column_ids, grid.row_ids) if ids]
    if sheet.positional or len(header) < FEWEST_SHARED or not axes:
        return sheet
    in_header = len(pair(min(axes, key=len), header))
    if in_header >= FEWEST_SHARED and all(2 * _shared(ids, sheet) < in_header for ids in axes):
        return transposed(sheet, journal)
    return sheet


def _stated_column(grid: Grid, sheet: Sheet | None, id_name: str | None, journal: Journal) -> str | None:
    if id_name is None:
        return None
    if sheet is None or sheet.positional:
        reason = f"{grid.name} comes with no sample table" if sheet is None else f"{sheet.name} has labels but no ids"
        raise InputError(
            f'{reason}, so --id-column "{id_name}" names nothing. Give a table with ids as --samples, or leave it out.'
        )
    return Clinical(sheet.name, sheet.table, journal).find(id_name)


def _own_names(ids: Sequence[str]) -> dict[str, int]:
    """Each sample's place, where no table names them. Paths of alignments are cut to the file's name."""
    places = {name: place for place, name in enumerate(ids) if name}
    if not all(name.lower().endswith((".bam", ".sam")) for name in places):
        return places
    short = {sample_name(re.split(r"[/\\]", name)[-1]): place for name, place in places.items()}
    return short if len(short) == len(places) else places


def select_samples(
    grid: Grid, samples: Any, id_name: str | None, where: Where, journal: Journal, samples_in_rows: bool = False
) -> Selection:
    sheet = None if samples is None else read_sheet(samples, journal)
    if sheet is None and grid.clinical is not None and grid.clinical.shape[1] > 1:
        sheet = tidy(grid.name, grid.clinical, journal)
    if not samples_in_rows:
        listed = set() if sheet is None else {*sheet.table.columns, *sheet.table.to_numpy().ravel()}
        grid = replace(grid, column_ids=one_measure(grid, listed, journal))
    if sheet is not None:
        sheet = _upright(sheet, grid, journal)
    stated = _stated_column(grid, sheet, id_name, journal)
    genes_in_rows = _genes_in_rows(grid, sheet, stated, journal, samples_in_rows)
    ids = grid.column_ids if genes_in_rows else grid.row_ids
    if twice := [name for name in repeated(ids) if name]:
        raise InputError(f"{grid.name}: sample {examples(twice)} appears more than once. Remove or rename the repeat.")
    if sheet is None:
        places = _own_names(ids)
        table = pd.DataFrame(index=list(places))
    else:
        joined = join(grid.name, ids, sheet, stated, journal)
        places = joined.places
        table = sheet.table.iloc[[row for rows in joined.rows.values() for row in rows]]
        table = table.set_axis([name for name, rows in joined.rows.items() for _ in rows])
    table = barcodes.describe_specimens(list(table.index), table, journal)
    clinical = Clinical(sheet.name if sheet else grid.name, table, journal)

    conditions = conditions_of(where)
    if grid.selection and grid.selection[0] in table and all(name != grid.selection[0] for name, _ in conditions):
        conditions.append(grid.selection)
        journal.caution(f"The file spans several platforms. Kept {'='.join(grid.selection)}; --where chooses another.")
    clinical = merge_rows(replace(clinical, table=table.loc[rows_where(clinical, conditions)]))
    return Selection(genes_in_rows, [places[name] for name in clinical.table.index], clinical)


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
    likely_scale: str | None = None,
) -> Cohort:
    """`likely_scale` is taken where the values could be Ct or logs, and no `scale` is stated."""
    grid = read_grid(expression, journal)
    chosen = select_samples(grid, samples, id_column, where, journal)
    groups, grouped_by = patients_of(chosen.clinical, group)
    known = None if annotation is None else read_annotation(annotation, journal)
    grid = by_gene(grid, known, journal)
    with ThreadPoolExecutor(1) as pool:
        # The gene tables load while the values are copied, which needs no interpreter lock.
        pool.submit(to_symbols, [])
        matrix = assemble(grid, chosen.genes_in_rows, chosen.places, scale, likely_scale, journal, streamed)
    given = [grid.symbols[place] for place in matrix.first] if grid.symbols else None
    if known is not None:
        annotated = known.symbols_for(matrix.genes, journal)
        given = [first or second for first, second in zip(annotated, given or annotated, strict=True)]
    symbols = to_symbols(matrix.genes, given)
    journal.note(describe_mapping(matrix.genes, symbols))
    note_species(given or matrix.genes, journal)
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
        grouped_by,
    )


def read_gene_ids(expression: Any, annotation: Any, journal: Journal) -> Cohort:
    """A matrix of which only the genes matter, so that nothing is decided or refused about its values."""
    quiet = Journal(inputs=journal.inputs, annotations=journal.annotations)
    return read_cohort(expression, None, quiet, annotation=annotation, likely_scale="log")
