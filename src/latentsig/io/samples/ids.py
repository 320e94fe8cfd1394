"""Joining a matrix's samples to the rows of a sample table, by the column that holds their ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.phrases import count
from latentsig.io.matrix.columns import counts_up, repeated
from latentsig.io.samples.barcodes import specimen_of
from latentsig.io.samples.matching import as_r_name, pair
from latentsig.io.samples.sheets import Sheet
from latentsig.io.text.tables import fold

FEWEST_SHARED = 4
_PROBED = 300
# So many ids are probably genes, and a column is paired with them only if its first cells match some.
_MANY_IDS = 5000
# Beside row numbers, a column is a rival if it matches this share of the ids that they do.
_RIVAL_SHARE = 0.8
# What R, pandas, readr and this product call a column of row labels that had no name.
_UNNAMED = re.compile(r"column1|index|unnamed0|x1?|v1|1|rownames?|")
_NAMED = re.compile("sample|^id$|accession|barcode", re.IGNORECASE)


@dataclass(frozen=True)
class IdMatch:
    """A column, and each matrix id's partner among its cells."""

    column: str
    cells: list[str]
    pairs: dict[str, str]

    @property
    def is_row_labels(self) -> bool:
        return _UNNAMED.fullmatch(fold(self.column)) is not None and all(cell.isdecimal() for cell in self.cells)

    @property
    def counts_rows(self) -> bool:
        """Unnamed numbers from 0 or 1, as R and pandas write them."""
        return self.is_row_labels and counts_up(self.cells, len(self.cells))

    def rows(self) -> dict[str, list[int]]:
        """Each matrix id's rows of the table."""
        by_cell: dict[str, list[int]] = {}
        for row, cell in enumerate(self.cells):
            by_cell.setdefault(cell, []).append(row)
        return {name: by_cell[cell] for name, cell in self.pairs.items()}


def fits(ids: Sequence[str], sheet: Sheet, stated: str | None = None) -> list[IdMatch]:
    """The columns that may hold ids, those that account for the most first. Names and order break ties."""
    if stated is not None:
        cells = list(sheet.table[stated])
        return [IdMatch(stated, cells, pair(ids, cells))]
    exact = set(ids)
    loose = {as_r_name(name) for name in ids} if len(ids) >= _MANY_IDS else set()
    # A cheap look before the full pairing: measurements cannot be ids unless the ids are numbers too.
    numeric = any(name[:1].isdigit() or name[:1] == "X" for name in ids)
    found = []
    for place, column in enumerate(sheet.table.columns):
        cells = list(sheet.table[column])
        distinct = list(dict.fromkeys(cells))
        # With several rows a sample, the ids are few among the rows, but not beside the matrix's.
        varied = 2 * len(distinct) > min(len(cells), len(ids))
        spelt_alike = numeric or any(cell[:1].isalpha() for cell in distinct[:_PROBED])
        likely = place < 2 or (varied and spelt_alike)
        if likely and loose:
            likely = any(cell in exact or as_r_name(cell) in loose for cell in distinct[:_PROBED])
        found.append(IdMatch(column, cells, pair(ids, distinct) if likely else {}))

    def merit(fit: IdMatch) -> tuple[int, int, bool, int]:
        named = _NAMED.search(fit.column) is not None
        return len(fit.pairs), len(set(fit.pairs.values())), named, len(exact.intersection(fit.cells))

    return sorted(found, key=merit, reverse=True)


def _disagreement(first: IdMatch, second: IdMatch) -> list[str]:
    """The ids to which the two columns give different rows."""
    theirs = second.rows()
    return [name for name, rows in first.rows().items() if name in theirs and set(rows).isdisjoint(theirs[name])]


def _is_named(fit: IdMatch) -> bool:
    """It is called an id, and tells most rows apart."""
    return _NAMED.search(fit.column) is not None and 2 * len(set(fit.cells)) > len(fit.cells)


def _is_rival(fit: IdMatch, best: IdMatch) -> bool:
    """Ages and patient numbers also match numeric ids, but they repeat more than ids do. Row numbers never repeat, so
    beside them a column need only match as well."""
    if 2 * len(fit.pairs) <= len(best.pairs):
        return False
    if best.is_row_labels and (_is_named(fit) or len(fit.pairs) >= _RIVAL_SHARE * len(best.pairs)):
        return True
    return len(set(fit.cells)) >= len(set(best.cells))


def _id_column(ids: Sequence[str], sheet: Sheet) -> IdMatch:
    """The column that fits best. Row numbers yield to ids, and two columns that pair the samples differently refuse."""
    ranked = fits(ids, sheet)
    rivals = [fit for fit in ranked if _is_rival(fit, ranked[0])]
    if not rivals:
        return ranked[0]
    if any(map(_is_named, rivals)):
        rivals = [fit for fit in rivals if not fit.is_row_labels]
    elif any(not fit.counts_rows and not repeated(fit.cells) for fit in rivals):
        rivals = [fit for fit in rivals if not fit.counts_rows]
    best = rivals[0]
    if best.counts_rows and (named := next(filter(_is_named, ranked), None)):
        raise InputError(
            f"{sheet.name}: the matrix's ids ({examples(ids, 3)}) match only its row numbers, and not its column "
            f'"{named.column}". Use the same ids in both files or, if the row numbers are the ids, give --id-column '
            f'"{best.column}".'
        )
    # Beside a column that is plainly the samples', the same names again refer to others, such as the matched normal.
    numbers = all(cell.isdecimal() for cell in best.pairs.values())
    if not numbers and re.fullmatch("sample(id|name)?", fold(best.column)):
        return best
    for rival in rivals[1:]:
        if differing := _disagreement(best, rival):
            raise InputError(
                f'{sheet.name}: the columns "{best.column}" and "{rival.column}" both hold the matrix\'s ids, and give '
                f"different rows to {examples(differing)}. Name the right one with --id-column."
            )
    return best


@dataclass(frozen=True)
class Join:
    """The shared samples by id: each one's place in the matrix, and its rows of the table."""

    places: dict[str, int]
    rows: dict[str, list[int]]

    def rows_of(self, table: pd.DataFrame) -> pd.DataFrame:
        """The shared samples' rows, indexed by sample."""
        places = []
        samples = []
        for sample, rows in self.rows.items():
            places += rows
            samples += [sample] * len(rows)
        return table.iloc[places].set_axis(samples)


def _by_position(source: str, ids: Sequence[str], sheet: Sheet, journal: Journal) -> Join:
    places = {name: place for place, name in enumerate(ids) if name}
    if len(sheet.table) != len(places):
        raise InputError(
            f"{sheet.name} has {len(sheet.table)} labels, and {source} {len(places)} samples. Give one label per"
            " sample."
        )
    journal.decide("A CLS file has no ids, so its labels follow the order of the matrix's samples.")
    return Join(places, {name: [row] for row, name in enumerate(places)})


def _record(ids: Sequence[str], fit: IdMatch, sheet: Sheet, journal: Journal) -> None:
    journal.decide(f'{Path(sheet.name).name}: samples are matched on column "{fit.column}".', routine=True)
    repairs = [f"{name} = {partner}" for name, partner in fit.pairs.items() if name != partner]
    if repairs:
        journal.note(
            f'{len(repairs)} sample ids matched column "{fit.column}" only after repair: {examples(repairs, 3)}.'
        )
    alone = {
        "the matrix": sorted(set(ids) - fit.pairs.keys()),
        "the sample table": sorted(set(fit.cells) - {"", *fit.pairs.values()}),
    }
    for side, names in alone.items():
        if names:
            journal.decide(f"Left out {count(len(names), 'sample')} found only in {side}.")
            journal.note(f"These samples were found only in {side}: {examples(names, 200)}.")


def join(source: str, ids: Sequence[str], sheet: Sheet, stated: str | None, journal: Journal) -> Join:
    """`ids` has "" where the matrix has no sample. `stated` is the id column, if the user named it."""
    if sheet.positional:
        return _by_position(source, ids, sheet, journal)
    present = [name for name in ids if name]
    fit = _id_column(present, sheet) if stated is None else fits(present, sheet, stated)[0]
    pairs = fit.pairs
    if len(pairs) < min(FEWEST_SHARED, len(present), len(set(fit.cells))) or not pairs:
        raise InputError(
            f"{source} and {sheet.name} share {len(pairs)} sample ids. The matrix has {examples(present)}; the table's "
            f'column "{fit.column}" has {examples(fit.cells)}. Use the same ids in both files.'
        )
    renamed = [name for name in ids if name not in pairs and re.fullmatch(r".+\.[1-3]", name) and name[:-2] in pairs]
    if renamed:
        raise InputError(
            f"{source}: {examples(renamed)} looks like a repeated sample id that pandas or R renamed. "
            "Remove the repeat, or give it a row of its own in the sample table."
        )
    _record(present, fit, sheet, journal)
    places = [place for place, name in enumerate(ids) if name in pairs]
    # A sample goes by the table's spelling, so that a mangled header changes no result. A barcode says more, and stays.
    names = [ids[p].replace(".", "-") if specimen_of(ids[p]) else pairs[ids[p]] for p in places]
    if twice := repeated(names):
        raise InputError(f"{source}: several samples are {examples(twice)}. Give each its own id.")
    rows = fit.rows()
    place_of = dict(zip(names, places, strict=True))
    return Join(place_of, {name: rows[ids[place]] for name, place in place_of.items()})
