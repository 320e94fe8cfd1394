"""The one reading path: a matrix and a sample table become a cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from latentsig.core.cohort import Cohort, ScaleHint
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.genes.identifiers import describe_mapping, note_species, to_symbols
from latentsig.io.knowledge.annotation import read_annotation
from latentsig.io.matrix.assembly import assemble
from latentsig.io.matrix.columns import repeated
from latentsig.io.matrix.delimited import file_sample_name
from latentsig.io.matrix.formats import read_grid
from latentsig.io.matrix.grid import Grid
from latentsig.io.matrix.measures import one_measure
from latentsig.io.matrix.transcripts import by_gene
from latentsig.io.samples import barcodes
from latentsig.io.samples.columns import Clinical
from latentsig.io.samples.ids import join
from latentsig.io.samples.orientation import has_genes_in_rows, upright
from latentsig.io.samples.patients import patients_of
from latentsig.io.samples.repeated_rows import merge_rows, rows_where
from latentsig.io.samples.sheets import Sheet, read_sheet, tidy

Where = str | Sequence[str] | Mapping[str, Any] | None
# For a first look at a matrix, which must not be refused for being either Ct or logs.
AS_LOGS = ScaleHint("log", "nothing says otherwise")


@dataclass(frozen=True)
class Selection:
    """The chosen samples, sorted by id: their places on the grid's sample axis, and their clinical rows."""

    genes_in_rows: bool
    places: list[int]
    clinical: Clinical


def condition_of(text: str, flag: str = "--where") -> tuple[str, str]:
    column, sign, value = text.partition("=")
    if not sign:
        raise InputError(f'{flag} "{column}" has no "=". Write it as COLUMN=VALUE.')
    return column.strip(), value.lstrip("=").strip()


def _alternatives(value: Any) -> str:
    return "|".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def conditions_of(where: Where) -> list[tuple[str, str]]:
    """Each column with the value to keep, or several joined by `|`."""
    if isinstance(where, Mapping):
        return [(column, _alternatives(value)) for column, value in where.items()]
    if isinstance(where, str):
        return [condition_of(where)]
    return [condition_of(text) for text in where or []]


def _stated_column(grid: Grid, sheet: Sheet | None, id_name: str | None, journal: Journal) -> str | None:
    if id_name is None:
        return None
    if sheet is None or sheet.positional:
        reason = f"{grid.name} comes with no sample table" if sheet is None else f"{sheet.name} has labels but no ids"
        raise InputError(
            f'{reason}, so --id-column "{id_name}" does not apply. Give a table with ids as --samples, or leave it out.'
        )
    return Clinical(sheet.name, sheet.table, journal).find(id_name)


def _own_names(ids: Sequence[str]) -> dict[str, int]:
    """Each sample's place, where no table names them. Paths of alignments are cut to the file's name."""
    places = {name: place for place, name in enumerate(ids) if name}
    if not all(name.lower().endswith((".bam", ".sam")) for name in places):
        return places
    short = {file_sample_name(name): place for name, place in places.items()}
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
        sheet = upright(sheet, grid, journal)
    stated = _stated_column(grid, sheet, id_name, journal)
    genes_in_rows = has_genes_in_rows(grid, sheet, stated, journal, samples_in_rows)
    ids = grid.sample_ids(genes_in_rows)
    if twice := [name for name in repeated(ids) if name]:
        raise InputError(f"{grid.name}: sample {examples(twice)} appears more than once. Remove or rename the repeat.")
    if sheet is None:
        places = _own_names(ids)
        table = pd.DataFrame(index=list(places))
    else:
        joined = join(grid.name, ids, sheet, stated, journal)
        places = joined.places
        table = joined.rows_of(sheet.table)
    table = barcodes.describe_specimens(list(table.index), table, journal)
    clinical = Clinical(sheet.name if sheet else grid.name, table, journal)

    conditions = conditions_of(where)
    if grid.selection and grid.selection[0] in table and all(name != grid.selection[0] for name, _ in conditions):
        conditions.append(grid.selection)
        journal.caution(
            f"The file spans several platforms. The samples with {'='.join(grid.selection)} were kept, and --where"
            " chooses another platform."
        )
    kept = table.loc[rows_where(clinical, conditions)]
    clinical = merge_rows(replace(clinical, table=kept))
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
    hint: ScaleHint | None = None,
) -> Cohort:
    grid = read_grid(expression, journal)
    chosen = select_samples(grid, samples, id_column, where, journal)
    groups, grouped_by = patients_of(chosen.clinical, group)
    known = None if annotation is None else read_annotation(annotation, journal)
    grid = by_gene(grid, known, journal)
    matrix = assemble(grid, chosen.genes_in_rows, chosen.places, scale, hint, journal, streamed)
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
    quiet = Journal(inputs=journal.inputs)
    return read_cohort(expression, None, quiet, annotation=annotation, hint=AS_LOGS)
