"""The table that `--cohorts` names: a row for each cohort, with its files and the options that are its own."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from latentsig.core.errors import InputError, did_you_mean, examples, naming_cohort
from latentsig.core.journal import Journal
from latentsig.core.phrases import count
from latentsig.io.text import limits
from latentsig.io.text.files import existing, is_path, record
from latentsig.io.text.tables import fold, frame_as_text, read_table

_FILES = ("expression", "samples", "annotation")
_OTHER_NAMES = {"cohort": "name", "study": "name", "expr": "expression", "matrix": "expression", "clinical": "samples"}
# What R and pandas write in an empty cell.
_EMPTY = ("", "NA", "NaN", "nan", "None")


@dataclass(frozen=True)
class CohortEntry:
    """What is None here is left to the command's own option."""

    name: str
    expression: Any
    samples: Any = None
    annotation: Any = None
    scale: str | None = None
    where: Any = None
    outcome: str | None = None
    event: str | None = None
    levels: Any = None
    group: str | None = None


_COLUMNS = tuple(field.name for field in fields(CohortEntry))


def _known_columns(place: str, table: pd.DataFrame, journal: Journal) -> pd.DataFrame:
    """Other columns, such as a citation, are passed over. One that nearly has a known name is a slip."""
    names = [_OTHER_NAMES.get(fold(name), fold(name)) for name in table.columns]
    for written, name in zip(table.columns, names, strict=True):
        if name in _COLUMNS:
            continue
        if hint := did_you_mean(name, [column for column in _COLUMNS if column not in names], cutoff=0.8):
            raise InputError(f'{place}: "{written}" is not a column of a table of cohorts.{hint}')
        journal.note(f'{Path(place).name}: the column "{written}" is not used.')
    for name, times in Counter(names).items():
        if times > 1 and name in _COLUMNS:
            raise InputError(f'{place}: {times} columns give the cohorts\' "{name}". Keep one.')
    if "name" not in names or "expression" not in names:
        raise InputError(
            f"{place}: a table of cohorts has the columns name, expression and samples, and this one has"
            f" {examples(table.columns)}. Give it a row for each cohort, with paths relative to its own folder."
        )
    return table.set_axis(names, axis=1)[[name for name in names if name in _COLUMNS]]


def _entry_of_row(place: str, row: dict[str, str], folder: Path) -> CohortEntry:
    given: dict[str, Any] = {column: cell for column, cell in row.items() if cell not in _EMPTY}
    if not row["name"] or "expression" not in given:
        known = row["name"] or row["expression"]
        raise InputError(f'{place}: the row of "{known}" needs both a name and an expression file. Fill them in.')
    for column in set(_FILES) & set(given):
        # The table may have been written on Windows.
        given[column] = str(folder / Path(given[column].replace("\\", os.sep)).expanduser())
    if "where" in given:
        given["where"] = re.split(r"\s*;\s*(?=[^;]*=)", given["where"])
    if "scale" in given:
        given["scale"] = given["scale"].casefold()
    return CohortEntry(**given | {"name": row["name"]})


def _entry_of_item(name: str, value: Any) -> CohortEntry:
    """A matrix that holds its samples, a matrix and its sample table, or a mapping with the table's columns."""
    if isinstance(value, tuple | list) and len(value) == 2:
        return CohortEntry(name, *value)
    if not isinstance(value, Mapping):
        return CohortEntry(name, value)
    if "expression" not in value or not set(value) <= set(_COLUMNS[1:]):
        raise InputError(
            f'Cohort "{name}" has the keys {examples(value)}. It needs "expression", and may have:'
            f" {', '.join(_COLUMNS[2:])}."
        )
    return replace(CohortEntry(name, None), **value)


def _entries(source: Any, journal: Journal) -> tuple[str, list[CohortEntry]]:
    """The source's name in messages, and its entries."""
    if isinstance(source, Mapping):
        return "--cohorts", [_entry_of_item(str(name), value) for name, value in source.items()]
    if isinstance(source, pd.DataFrame):
        place = "the cohorts DataFrame"
        table = frame_as_text(source)
        folder = Path()
    elif is_path(source):
        path = existing(source)
        path = record(path / "cohorts.tsv" if path.is_dir() else source, journal)
        place = str(path)
        table = read_table(path, journal)
        folder = path.parent
    else:
        raise InputError(f"--cohorts is a {type(source).__name__}. Give a table, or a mapping from names to data.")
    rows = _known_columns(place, table, journal).to_dict("records")
    return place, [_entry_of_row(place, row, folder) for row in rows]


def read_cohort_list(source: Any, journal: Journal) -> list[CohortEntry]:
    """In the order of their names, so that the order of the rows changes no result. All their files exist."""
    place, entries = _entries(source, journal)
    if len(entries) < 2:
        raise InputError(
            f"{place} lists {count(len(entries), 'cohort')}. List two or more, or give one as EXPR and --samples."
        )
    if len(entries) > limits.COHORTS:
        raise InputError(f"{place} lists {len(entries):,} cohorts, and the limit is {limits.COHORTS}. List fewer.")
    if twice := [name for name, times in Counter(entry.name for entry in entries).items() if times > 1]:
        raise InputError(f"{place}: more than one cohort is called {examples(twice)}. Give each a name of its own.")
    for entry in entries:
        with naming_cohort(entry.name):
            for file in filter(is_path, (entry.expression, entry.samples, entry.annotation)):
                existing(file)
    return sorted(entries, key=lambda entry: entry.name)
