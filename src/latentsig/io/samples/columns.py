"""Reading clinical columns as levels, numbers and covariates."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Kind, Trait
from latentsig.core.errors import InputError, did_you_mean, examples
from latentsig.core.journal import Journal
from latentsig.core.phrases import count
from latentsig.io.samples.levels import closeness, evident_order, level_key
from latentsig.io.samples.missing_codes import missing_codes
from latentsig.io.samples.roles import are_dates, role_of
from latentsig.io.text.layout import is_number
from latentsig.io.text.numbers import is_missing, read_numbers
from latentsig.io.text.tables import as_text, fold

Names = str | Sequence[object] | None

_MOST_CODED_LEVELS = 10
# Whole numbers are levels only if each has this many samples, on average.
_SAMPLES_A_LEVEL = 3
# They number things, such as sites, if they start at 0 or 1 and span less than this many times their count.
_NUMBERING_SPAN = 1.5


def listed(names: Names) -> list[str]:
    """`"a,b"` or `["a", "b"]` as a list."""
    if names is None:
        return []
    parts = names.split(",") if isinstance(names, str) else names
    return [text for part in parts if (text := as_text(part))]


def _closeness_to_each(cell: str, levels: Sequence[str]) -> list[int]:
    return [closeness(cell, level) for level in levels]


def _kind_of(levels: int, is_ordered: bool) -> Kind:
    if levels == 2:
        return "binary"
    return "ordered" if is_ordered and levels > 2 else "classes"


@dataclass(frozen=True)
class Clinical:
    """A sample table in use: one row per sample, cells as text.

    `conflicts` are the columns left out because one sample's rows disagree in them, each with the message for using it.
    `missing` are the codes for a missing value, if the user has said which there are.
    """

    name: str
    table: pd.DataFrame
    journal: Journal
    conflicts: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] | None = None

    @staticmethod
    def of(cohort: Cohort, journal: Journal, missing: Names = None) -> "Clinical":
        if isinstance(missing, int | float):
            missing = [missing]
        codes = None if missing is None else tuple(listed(missing))
        return Clinical(cohort.sheet, cohort.clinical, journal, cohort.conflicts, codes)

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

    def _is_code(self, cell: str) -> bool:
        if not self.missing:
            return False
        return re.sub(r"[.,]0+$", "", cell) in self.missing

    def cells(self, column: str) -> Array:
        """A column with "" for missing values, and each level in its most common spelling."""
        column = self.find(column)
        counts = Counter(self.table[column])
        rarest_first = sorted(counts, key=lambda cell: (counts[cell], cell))
        usual = {level_key(cell): cell for cell in rarest_first}
        meant = {cell: "" if is_missing(cell) or self._is_code(cell) else usual[level_key(cell)] for cell in counts}
        if "-" in meant and any(cell.endswith("+") for cell in counts):
            meant["-"] = "-"
        respelt = sorted(f"{cell} = {level}" for cell, level in meant.items() if level and cell != level)
        if respelt:
            self.journal.note(f'"{column}": these spellings are taken as the same level: {examples(respelt)}.')
        return np.array([meant[cell] for cell in self.table[column]], object)

    def census(self, column: str) -> str:
        counts = Counter(cell for cell in self.cells(column) if cell)
        order = evident_order(list(counts)) or sorted(counts)
        return examples((f"{level} ({counts[level]})" for level in order), 20)

    def _codes(self, column: str, levels: Sequence[str], all_present: bool = True) -> Array:
        """Each sample's level, or NaN. A level may merge several with `|`."""
        column = self.find(column)
        distinct = sorted(set(self.table[column]))
        parts = []
        for code, level in enumerate(levels):
            merged = [level] if level in distinct else level.split("|")
            parts += [(code, part.strip()) for part in merged]
        names = [part for _, part in parts]
        fits = np.array([_closeness_to_each(cell, names) for cell in distinct])
        for i, part in enumerate(names):
            needed = fits[:, i] if all_present else fits
            if not part or not needed.any():
                raise InputError(
                    f'{self.name}: column "{column}" has no level "{part}".{did_you_mean(part, distinct)} '
                    f"It has: {self.census(column) or 'no values'}."
                )
            if any(closeness(part, other) and closeness(other, part) for other in names[:i]):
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
            self.journal.decide(
                f'Analyses of "{trait.name}" leave out {count(others.total(), "sample")} with {counted}.'
            )
        return trait

    def numbers(self, column: str) -> Trait:
        column = self.find(column)
        place = f'{self.name}, column "{column}"'
        cells = ["" if self._is_code(cell) else cell.removesuffix("%") for cell in self.table[column]]
        values = read_numbers(place, cells, lambda i: f"{place}, sample {self.table.index[i]}")
        values = np.where(np.isfinite(values), values, np.nan)
        if self.missing is None and (codes := missing_codes(values)):
            rest = values[~np.isin(values, codes)]
            written = ",".join(f"{code:.10g}" for code in codes)
            raise InputError(
                f"{place}: {written} appears in {count(np.isin(values, codes).sum(), 'sample')}, while the others"
                f" range from {np.nanmin(rest):g} to {np.nanmax(rest):g}, so it looks like a code for a missing value."
                f" If it is, give --missing={written}; if it is measured, --missing=none."
            )
        return Trait(column, "continuous", values, role=role_of(column, []))

    def trait(self, column: str, categorical: bool = False) -> Trait:
        """A column as whatever it evidently is: numbers, ordered levels, or unordered ones."""
        column = self.find(column)
        cells = self.cells(column)
        levels = sorted(set(cells) - {""})
        numeric = sum(is_number(level.removesuffix("%").strip()) for level in levels)
        as_numbers = not categorical and not any(level.count(".") == 2 for level in levels)
        if as_numbers and numeric > max(2, len(levels) / 2):
            return self.numbers(column)
        order = evident_order(levels)
        if order is None and numeric == len(levels) == 2 and as_numbers:
            numbers = self.numbers(column).values
            order = sorted(levels, key=lambda level: numbers[cells == level][0])
        code = {level: i for i, level in enumerate(order or levels)}
        kind = _kind_of(len(levels), bool(order))
        values = np.array([code.get(cell, np.nan) for cell in cells], float)
        return Trait(column, kind, values, tuple(code), role=role_of(column, levels))

    def covariate(self, column: str) -> Trait:
        """As `trait`, but a few whole numbers are levels. They may be codes, as for sites; and if they are amounts,
        levels still fit them."""
        trait = self.trait(column)
        distinct = np.unique(trait.values[trait.known])
        if trait.kind != "continuous" or (distinct != np.round(distinct)).any():
            return trait
        if _SAMPLES_A_LEVEL * len(distinct) > len(trait.known):
            return trait
        numbered = distinct[0] <= 1 and distinct[-1] - distinct[0] < _NUMBERING_SPAN * len(distinct)
        coded = trait.role == "technical" or (numbered and trait.role == "unknown")
        if len(distinct) > _MOST_CODED_LEVELS and not coded:
            return trait
        self.journal.decide(
            f'"{trait.name}" has {len(distinct)} whole numbers, which are taken as levels, not as a slope.'
        )
        return self.trait(column, categorical=True)

    def _dates(self, column: str) -> Trait:
        """Days. Only their order matters here, so a day mistaken for a month does little harm."""
        dates = pd.to_datetime(pd.Series(self.cells(column)), format="mixed", errors="coerce", utc=True)
        days = (dates - dates.min()).dt.days.to_numpy(float)
        return Trait(column, "continuous", days, role=role_of(column, ["2000-01-01"]))

    def others(self, *used: str | None) -> tuple[Trait, ...]:
        """Every column but those `used`, read without a word or a refusal, to be checked against the expression."""
        quiet = replace(self, journal=Journal(), missing=self.missing or ())
        left_out = {self.find(name) for name in used if name}
        traits = []
        for column in self.table:
            if column in left_out:
                continue
            try:
                trait = quiet.covariate(column)
            except InputError:
                trait = quiet.trait(column, categorical=True)
            if 2 * len(trait.levels) > len(trait.known) and are_dates(trait.levels):
                trait = quiet._dates(column)
            if len(np.unique(trait.values[trait.known])) > 1:
                traits.append(trait)
        return tuple(traits)
