"""Tables with several columns a sample, such as a signal and its detection p-value, or read counts and RPM."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.io.matrix.grid import Grid
from latentsig.io.samples.matching import pair

_SEPARATORS = " ._-:|/()[]"
_MOST_MEASURES = 12
# This many values show what kind of number a measure is.
_TELLING = 100
# A typical value above this is no probability.
_LARGE_MEDIAN = 2
# Steps through a name: forwards to find what ends it, and backwards to find what starts it.
_BOTH_WAYS = (1, -1)
_UNIT = re.compile(
    r"(?<![a-z])((read)?counts?|reads|[fr]pkm|[tcr]pm|million|signal|intensity|lfq|ibaq|raw|normali[sz]ed|scaled)(?![a-z])"
)
_QUALITY = re.compile(
    r"detection|(?<![a-z])(p.?val(ue)?|std?.?(err|dev)|n?beads|narrays|(min|max).signal|peptides)(?![a-z])"
)


@dataclass(frozen=True)
class Measure:
    """One kind of column. `samples` gives the sample in each column of that kind, by its place."""

    name: str
    samples: dict[int, str]

    @property
    def words(self) -> tuple[str, ...]:
        """What the name says of the unit."""
        name = self.name.lower()
        matches = [*_UNIT.finditer(name), *_QUALITY.finditer(name)]
        return tuple(match[0] for match in matches)

    def values(self, top: Array | None) -> Array:
        """Its values in the first rows, less zeros; none if they are too few to tell anything."""
        if top is None:
            return np.empty(0)
        values = top[:, list(self.samples)]
        values = values[np.isfinite(values) & (values != 0)]
        return values if len(values) >= _TELLING else np.empty(0)


def _are_probabilities(values: Array) -> bool:
    return len(values) > 0 and values.min() > 0 and values.max() <= 1


def _differ(measures: Sequence[Measure], top: Array | None) -> bool:
    """They name different units, or one holds probabilities beside much larger numbers."""
    words = {measure.words for measure in measures}
    # RAW is also a cell line.
    if len(words) > 1 and words != {(), ("raw",)}:
        return True
    values = [measure.values(top) for measure in measures]
    if not any(map(_are_probabilities, values)):
        return False
    return any(len(one) > 0 and np.median(one) > _LARGE_MEDIAN for one in values)


def _alternating(names: Sequence[str]) -> Iterator[list[Measure]]:
    """Each sample's column is followed by the same few, which R and pandas number on reading."""
    plain = [re.sub(r"\.+\d+$", "", name) for name in names[: 2 * _MOST_MEASURES]]
    for period in range(2, min(_MOST_MEASURES, len(plain) // 2) + 1):
        if len(names) % period or plain[1:period] != plain[period + 1 : 2 * period]:
            continue
        samples = names[::period]
        labels = ["", *plain[1:period]]
        labelled = all(name.startswith(labels[place % period]) for place, name in enumerate(names))
        if len(set(samples)) > 1 and labelled:
            measures = []
            for offset, label in enumerate(labels):
                places = range(offset, len(names), period)
                measures.append(Measure(label, dict(zip(places, samples, strict=True))))
            yield measures


def _by_ending(names: Sequence[str], sample: str) -> dict[str, dict[int, str]]:
    """The endings that follow `sample` in the names, if most names are a sample with each of those endings."""
    rests = {name[len(sample) :] for name in names if name.startswith(sample)}
    endings = sorted((rest for rest in rests if rest[:1] in _SEPARATORS), key=lambda rest: (-len(rest), rest))
    if not 2 <= len(endings) <= _MOST_MEASURES:
        return {}
    columns: dict[str, dict[int, str]] = {ending: {} for ending in endings}
    for place, name in enumerate(names):
        ending = next((ending for ending in endings if name.endswith(ending)), None)
        if ending is not None:
            columns[ending][place] = name.removesuffix(ending)
    complete = set.intersection(*(set(samples.values()) for samples in columns.values()))
    covers_most = 2 * len(complete) * len(endings) > len(names)
    return columns if len(complete) > 1 and covers_most else {}


def _turned_back(ending: str, samples: dict[int, str], step: int) -> Measure:
    name = ending[::step].strip(_SEPARATORS)
    return Measure(name, {place: sample[::step] for place, sample in samples.items()})


def _affixed(names: Sequence[str]) -> Iterator[list[Measure]]:
    """Each name is a sample with a measure after it or, read backwards, before it. Longer sample ids come first."""
    for step in _BOTH_WAYS:
        turned = [name[::step] for name in names]
        middle = turned[len(turned) // 2]
        for cut in range(len(middle), 0, -1):
            if middle[cut : cut + 1] in _SEPARATORS and (columns := _by_ending(turned, middle[:cut])):
                yield [_turned_back(ending, samples, step) for ending, samples in columns.items()]


def find_measures(grid: Grid) -> list[Measure]:
    """The kinds of column, if there are several. `P1_tumor` and `P1_normal` are samples: they hold the same kind of
    number, and name no unit."""
    names = grid.column_ids
    if grid.genes_in_rows is False or len(names) < 4:
        return []
    for layouts in (_alternating(names), _affixed(names)):
        for measures in layouts:
            if _differ(measures, grid.top):
                return measures
    return []


def _is_read_count(name: str) -> bool:
    derived = re.search("million|normali|scaled|ms/ms", name, re.IGNORECASE)
    return not derived and re.search("count|reads", name, re.IGNORECASE) is not None


def _expression(measures: Sequence[Measure], top: Array | None) -> list[Measure]:
    """The measures that may be expression: not those of quality, and read counts before what is made of them."""
    levels = [measure for measure in measures if not _QUALITY.search(measure.name.lower())]
    levels = [measure for measure in levels if not _are_probabilities(measure.values(top))] or levels
    counts = [measure for measure in levels if _is_read_count(measure.name)]
    return counts or levels


def one_measure(grid: Grid, listed: set[str], journal: Journal) -> list[str]:
    """The sample in each column, or "" for a column of another measure.

    A sample table whose cells, `listed`, hold the columns' full names has chosen among them itself.
    """
    measures = find_measures(grid)
    if not measures:
        return _as_listed(grid, listed, journal)
    uses = Counter(grid.column_ids)
    spelt_out = []
    for measure in measures:
        if measure.name:
            names = [grid.column_ids[place] for place in measure.samples]
            spelt_out += [name for name in names if name in listed and uses[name] == 1]
    if len(spelt_out) > 1:
        return grid.column_ids
    candidates = _expression(measures, grid.top)
    if len(candidates) != 1:
        kinds = examples(sorted(measure.name or "its id alone" for measure in measures), _MOST_MEASURES)
        raise InputError(
            f"{grid.name}: each sample has several columns ({kinds}), and the values do not show which to analyse. "
            f'Keep one kind, or give --samples whose ids are full column names, such as "{grid.column_ids[0]}".'
        )
    chosen = candidates[0]
    used = f'"{chosen.name}"' if chosen.name else "own"
    others = examples(sorted(f'"{measure.name}"' for measure in measures if measure is not chosen))
    journal.decide(f"{Path(grid.name).name}: each sample's {used} column was read, not {others}.")
    return [chosen.samples.get(place, "") for place in range(len(grid.column_ids))]


def _without_unit(names: list[str]) -> Iterator[list[str]]:
    """The ways to take a unit off one end of all the names, as in `S1.AVG_Signal`."""
    for step in _BOTH_WAYS:
        turned = [name[::step] for name in names]
        for cut in range(1, len(turned[0])):
            ending = turned[0][cut:]
            is_unit = ending[0] in _SEPARATORS and _UNIT.search(ending[::step].lower()) is not None
            if is_unit and all(name.endswith(ending) for name in turned):
                yield [name.removesuffix(ending)[::step] for name in turned]


def _as_listed(grid: Grid, listed: set[str], journal: Journal) -> list[str]:
    """The columns' names, less any unit that keeps them from matching the sample table."""
    names = grid.column_ids
    spellings = list(_without_unit(names)) if listed and len(names) > 1 else []
    if not spellings:
        return names
    best = max([names, *spellings], key=lambda ids: len(pair(ids, list(listed))))
    if best is not names:
        journal.note(
            f"{Path(grid.name).name}: a unit of measurement was removed from the sample ids: {names[0]} = {best[0]}."
        )
    return best
