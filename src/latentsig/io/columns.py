"""Reading clinical columns as levels, numbers, outcomes and covariates."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Kind, Trait
from latentsig.core.errors import InputError, choose, did_you_mean, examples
from latentsig.core.journal import Journal
from latentsig.io.layout import is_number
from latentsig.io.levels import closeness, evident_order, spelling
from latentsig.io.numbers import is_missing, read_numbers
from latentsig.io.tables import as_text, fold

Names = str | Sequence[object] | None

_MOST_GRADES = 5
_HAPPENED = ("1", "true", "yes", "y", "t", "dead", "deceased", "died", "death", "event", "recurred", "progressed")
_CENSORED = ("0", "false", "no", "n", "f", "alive", "living", "censored", "censor")


def listed(names: Names) -> list[str]:
    """`"a,b"` or `["a", "b"]` as a list."""
    parts = names.split(",") if isinstance(names, str) else [] if names is None else list(names)
    return [text for part in parts if (text := as_text(part))]


@dataclass(frozen=True)
class Clinical:
    """A sample table in use: one row a sample, cells as text.

    `conflicts` are the columns left out because one sample's rows disagree in them, each with the message for using it.
    """

    name: str
    table: pd.DataFrame
    journal: Journal
    conflicts: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of(cohort: Cohort, journal: Journal) -> "Clinical":
        return Clinical(cohort.sheet, cohort.clinical, journal, cohort.conflicts)

    def find(self, column: str) -> str:
        """The table's own spelling of a column."""
        names = [*self.table.columns, *self.conflicts]
        found = [column] if column in names else [name for name in names if fold(name) == fold(column)]
        if len(found) == 1 and found[0] in self.conflicts:
            raise InputError(self.conflicts[found[0]])
        if len(found) == 1:
            return found[0]
        if not names:
            raise InputError(f'{self.name}: there is no sample table in which to find "{column}". Give --samples.')
        raise InputError(
            f'{self.name}: there is no column "{column}".{did_you_mean(column, names)} It has: {examples(names, 30)}.'
        )

    def cells(self, column: str) -> Array:
        """A column with "" for missing values, and each level in its most common spelling."""
        column = self.find(column)
        counts = Counter(self.table[column])
        usual = {spelling(cell): cell for cell in sorted(counts, key=lambda cell: (counts[cell], cell))}
        meant = {cell: "" if is_missing(cell) else usual[spelling(cell)] for cell in counts}
        respelt = sorted(f"{cell} = {level}" for cell, level in meant.items() if level and cell != level)
        if respelt:
            self.journal.note(f'"{column}": these spellings are one level: {examples(respelt)}.')
        return np.array([meant[cell] for cell in self.table[column]], object)

    def _census(self, column: str) -> str:
        counts = Counter(cell for cell in self.cells(column) if cell)
        return examples((f"{level} ({counts[level]})" for level in evident_order(list(counts)) or sorted(counts)), 20)

    def _codes(self, column: str, levels: Sequence[str], all_present: bool = True) -> Array:
        """Each sample's level, or NaN. A level may merge several with `|`."""
        column = self.find(column)
        distinct = sorted(set(self.table[column]))
        parts = [
            (code, part.strip())
            for code, level in enumerate(levels)
            for part in ([level] if level in distinct else level.split("|"))
        ]
        fits = np.array([[closeness(cell, part) for _, part in parts] for cell in distinct])
        for i, (_, part) in enumerate(parts):
            if not part or not (fits[:, i] if all_present else fits).any():
                raise InputError(
                    f'{self.name}: column "{column}" has no level "{part}".{did_you_mean(part, distinct)} '
                    f"It has: {self._census(column) or 'no values'}."
                )
            if any(closeness(part, other) and closeness(other, part) for _, other in parts[:i]):
                raise InputError(f'The level "{part}" is named twice. Name each level of "{column}" once.')
        chosen = {cell: parts[row.argmax()] for cell, row in zip(distinct, fits, strict=True) if row.any()}
        mapped = [f"{cell} = {part}" for cell, (_, part) in chosen.items() if cell != part]
        if mapped:
            self.journal.note(f'"{column}": read {examples(mapped, 30)}.')
        return np.array([chosen[cell][0] if cell in chosen else np.nan for cell in self.table[column]], float)

    def matches(self, column: str, value: str) -> Array:
        return self._codes(column, [value]) == 0

    def levels(self, column: str, levels: Sequence[str], kind: Kind, all_present: bool = True) -> Trait:
        trait = Trait(self.find(column), kind, self._codes(column, levels, all_present), tuple(levels))
        others = Counter(cell or "missing" for cell in self.cells(column)[np.isnan(trait.values)])
        if others:
            counted = examples((f"{cell} ({count})" for cell, count in sorted(others.items())), 12)
            self.journal.note(f'Left out of all that uses "{trait.name}": {others.total()} sample(s) with {counted}.')
        return trait

    def numbers(self, column: str) -> Trait:
        column = self.find(column)
        place = f'{self.name}, column "{column}"'
        cells = [cell.removesuffix("%") for cell in self.table[column]]
        values = read_numbers(place, cells, lambda i: f"{place}, sample {self.table.index[i]}")
        return Trait(column, "continuous", np.where(np.isfinite(values), values, np.nan))

    def trait(self, column: str, categorical: bool = False) -> Trait:
        """A column as whatever it evidently is: numbers, ordered levels, or unordered ones."""
        cells = self.cells(column)
        levels = sorted(set(cells) - {""})
        numeric = sum(is_number(level.removesuffix("%").strip()) for level in levels)
        dated = any(level.count(".") == 2 for level in levels)
        if not categorical and not dated and numeric > max(2, len(levels) / 2):
            return self.numbers(column)
        order = evident_order(levels)
        if order is None and numeric == len(levels) == 2 and not categorical and not dated:
            numbers = self.numbers(column).values
            order = sorted(levels, key=lambda level: numbers[cells == level][0])
        code = {level: i for i, level in enumerate(order or levels)}
        kind: Kind = "binary" if len(levels) == 2 else "ordered" if order and len(levels) > 2 else "classes"
        return Trait(self.find(column), kind, np.array([code.get(cell, np.nan) for cell in cells], float), tuple(code))

    def _survival(self, column: str, event: str) -> Trait:
        times, cells = self.numbers(column), self.cells(event)
        meaning = {"": np.nan}
        for cell in set(cells) - {""}:
            word = re.split(r"[:/]|[.,]0+$", spelling(cell))[0]
            if word not in _HAPPENED + _CENSORED:
                raise InputError(
                    f'{self.name}: column "{self.find(event)}" has {self._census(event)}. '
                    "Code an event as 1 and a censored time as 0."
                )
            meaning[cell] = word in _HAPPENED
        events = np.array([meaning[cell] for cell in cells], float)
        if (times.values < 0).any():
            raise InputError(
                f'{self.name}: column "{times.name}" has negative times. Correct them or leave them empty.'
            )
        return Trait(times.name, "survival", np.where(np.isnan(events), np.nan, times.values), event=events == 1)

    def outcome(self, column: str, levels: Names = None, event: str | None = None, kind: str | None = None) -> Trait:
        """The outcome that the options describe. What they leave open is inferred, and noted."""
        asked = listed(levels)
        if kind is not None:
            choose("--kind", kind, ("classes", "ordered", "continuous"))
        if asked and (event or kind == "continuous"):
            raise InputError("--levels does not go with a survival time or a continuous outcome. Leave it out.")
        if event or kind == "continuous":
            return self._with_missing_noted(self._survival(column, event) if event else self.numbers(column))
        if asked:
            stated = evident_order([level.split("|")[0] for level in asked]) is not None
            trait = self.levels(column, asked, "ordered" if stated else "classes")
        else:
            trait = self.trait(column, categorical=kind is not None)
            if trait.kind == "continuous" and len(np.unique(trait.values[trait.known])) <= _MOST_GRADES:
                graded = self.trait(column, categorical=True)
                trait = graded if graded.kind == "ordered" else trait
            if kind == "ordered" and trait.kind == "classes":
                raise InputError(f'The order of "{trait.name}" is not evident. Give it with --levels, lowest first.')
            trait = self._with_missing_noted(trait)
        if trait.kind != "continuous" and len(trait.levels) < 2:
            raise InputError(
                f'{self.name}: an outcome needs two levels or more. "{trait.name}" has:'
                f" {self._census(column) or 'none'}. Name two in --levels, or choose another column."
            )
        trait = replace(trait, kind="binary" if len(trait.levels) == 2 else cast(Kind, kind) or trait.kind)
        if not kind and not (asked and trait.kind == "binary"):
            order = f" ({examples(trait.levels, 12)}; the first is the reference)" if trait.levels else ""
            self.journal.note(f'"{trait.name}" is taken as {trait.kind}{order}. --levels and --kind override this.')
        return trait

    def _with_missing_noted(self, trait: Trait) -> Trait:
        if missing := len(trait.values) - len(trait.known):
            self.journal.note(f'Left out of all that uses "{trait.name}": {missing} sample(s) without a value.')
        return trait
