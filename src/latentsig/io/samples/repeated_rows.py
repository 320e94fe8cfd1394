"""A sample's rows in a clinical table, which has several where it lists treatments or visits."""

from collections.abc import Sequence

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, examples
from latentsig.core.phrases import count
from latentsig.io.samples.columns import Clinical
from latentsig.io.samples.levels import spelling
from latentsig.io.text.numbers import is_missing


def rows_where(clinical: Clinical, conditions: Sequence[tuple[str, str]]) -> Array:
    """The rows to keep. A row with another value is dropped; one with no value stays if its sample has a match."""
    samples = clinical.table.index
    allowed = np.ones(len(samples), bool)
    kept = allowed
    matches = []
    for column, value in conditions:
        matches.append(clinical.matches(column, value))
        allowed = allowed & (matches[-1] | (clinical.cells(column) == ""))
        kept = allowed
        for match in matches:
            kept = kept & samples.isin(samples[match & allowed])
        clinical.journal.decide(
            f"--where {column}={value} leaves {samples[kept].nunique()} of {samples.nunique()} samples."
        )
    if not kept.any():
        raise InputError(f"{clinical.name}: no sample is left to analyse. Check the ids, and loosen any --where.")
    return kept


def merge_rows(clinical: Clinical) -> Clinical:
    """One row per sample, sorted by id. Empty cells yield to filled ones, and a column that disagrees is left out."""
    table = clinical.table
    samples = sorted(set(table.index))
    if table.index.is_unique:
        return Clinical(clinical.name, table.loc[samples], clinical.journal)
    merged = table[~table.index.duplicated()].loc[samples].copy()
    conflicts = {}
    for column in table:
        filled = table[column][[not is_missing(cell) for cell in table[column]]]
        meanings = filled.map(spelling).groupby(level=0).nunique()
        torn = list(meanings.index[meanings > 1])
        if torn:
            conflicts[column] = (
                f'{clinical.name}: column "{column}" has conflicting rows for {examples(torn)} ({torn[0]} has'
                f" {examples(sorted(set(filled[torn[0]])), 3)}). Choose a row with --where, or keep one row per"
                " sample."
            )
        else:
            cells = filled.groupby(level=0).min()
            merged.loc[cells.index, column] = cells
    several = table.index[table.index.duplicated()].nunique()
    text = f"Merged the rows of {count(several, 'sample')} with more than one row."
    if conflicts:
        text += f" Left out the columns in which they disagree: {examples(conflicts)}."
    clinical.journal.decide(text)
    return Clinical(clinical.name, merged.drop(columns=list(conflicts)), clinical.journal, conflicts)
