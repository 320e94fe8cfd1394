"""A survival outcome from a column of times and a column of events."""

import re

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.selection import mostly_lost
from latentsig.io.samples.columns import Clinical
from latentsig.io.samples.levels import spelling
from latentsig.io.text.numbers import is_missing

_HAPPENED = re.compile(r"\b(dead|deceased|died|death|event|recurred|progressed|relapsed)\b")
_CENSORED = re.compile(
    r"\b(alive|living|censor(ed)?|no (event|death)|not (dead|recurred|progressed|relapsed))\b|free\b"
)
_FLAGS = {"1": 1, "true": 1, "yes": 1, "y": 1, "t": 1, "0": 0, "false": 0, "no": 0, "n": 0, "f": 0}
# A column with more values than this is no status.
_MOST_STATUSES = 4
# A study has ended where this many samples, and this share of all, have the longest time.
_FEWEST_AT_END = 4
_SHARE_AT_END = 0.05
# Under such a name, 1 means censored in SAS and CDISC tables, and an event in many of R's.
_MAY_FLAG_CENSORING = re.compile(
    r"cens|cnsr|alive|living|surviv(ed|ors?|ing)|(?<![a-z])(no|without|lost)(?![a-z])|free(?!.*(event|status))"
)


def _by_words(cells: Array) -> Array | None:
    """1 for an event and 0 for a censored time, if each cell says which it is."""
    meaning = {"": np.nan}
    for cell in set(cells) - {""}:
        words = spelling(cell).replace("_", " ")
        if not _CENSORED.search(words) and not _HAPPENED.search(words):
            return None
        meaning[cell] = 0.0 if _CENSORED.search(words) else 1.0
    return np.array([meaning[cell] for cell in cells])


def _by_value(clinical: Clinical, column: str, value: str) -> Array:
    return np.where(clinical.cells(column) == "", np.nan, clinical.matches(column, value))


def _by_flags(cells: Array) -> Array | None:
    meaning = {"": np.nan}
    for cell in set(cells) - {""}:
        flag = re.split(r"[:/]|[.,]0+$", spelling(cell))[0]
        if flag not in _FLAGS:
            return None
        meaning[cell] = _FLAGS[flag]
    return np.array([meaning[cell] for cell in cells], float)


def _doubt(clinical: Clinical, column: str, flags: Array, times: Array) -> str | None:
    """Why a 1 may not mean an event, if there is a reason."""
    if _MAY_FLAG_CENSORING.search(column.casefold()):
        return "under this name 1 means censored in some tables and an event in others"
    longest = times == np.nanmax(times)
    if longest.sum() >= max(_FEWEST_AT_END, _SHARE_AT_END * len(times)) and (flags[longest] == 1).all():
        return f"all {longest.sum()} samples with the longest time have 1, as at the end of a study"
    for other in clinical.table.columns[clinical.table.nunique() <= _MOST_STATUSES]:
        cells = np.array(["" if is_missing(cell) else cell for cell in clinical.table[other]], object)
        said = _by_words(cells)
        if said is None:
            continue
        both = ~np.isnan(flags) & ~np.isnan(said)
        if len(set(said[both])) == 2 and (said[both] != flags[both]).all():
            return f'the samples with 1 are those that "{other}" gives as censored'
    return None


def _events(clinical: Clinical, event: str, times: Array) -> Array:
    """`event` is a column, or `COLUMN=VALUE` with the value that is the event."""
    if event in clinical.table:
        name = event
        sign = value = ""
    else:
        name, sign, value = event.partition("=")
    column = clinical.find(name.strip())
    cells = clinical.cells(column)
    events = _by_value(clinical, column, value.strip()) if sign else _by_words(cells)
    if events is None:
        events = _by_flags(cells)
        doubt = "it is not coded 1 and 0" if events is None else _doubt(clinical, column, events, times)
        if events is None or doubt:
            choices = " or ".join(f'--event "{column}={cell}"' for cell in sorted(set(cells) - {""})[:3])
            raise InputError(
                f'{clinical.name}: column "{column}" has {clinical.census(column)}, and {doubt}. Say which value is the'
                f" event: {choices}."
            )
    happened = examples(sorted(set(cells[events == 1]))) or "none"
    censored = examples(sorted(set(cells[events == 0]))) or "none"
    clinical.journal.decide(
        f'In "{column}", the event is {happened}, and censored is {censored}. --event COLUMN=VALUE overrides this.'
    )
    return events


def _times(clinical: Clinical, columns: str) -> Trait:
    """`columns` is one, or several joined by `|`, of which each sample takes the first that it has."""
    names = [columns] if columns in clinical.table else columns.split("|")
    traits = [clinical.numbers(name.strip()) for name in names]
    times = traits[0].values
    for trait in traits[1:]:
        times = np.where(np.isnan(times), trait.values, times)
    name = "|".join(trait.name for trait in traits)
    if (times < 0).any():
        raise InputError(f'{clinical.name}: column "{name}" has negative times. Correct them or leave them empty.')
    if np.isnan(times).all():
        raise InputError(f'{clinical.name}: column "{name}" is empty. Name the column of times with --outcome.')
    return Trait(name, "survival", times)


def _filling_column(clinical: Clinical, lacking: Array) -> str | None:
    """Another column of times that the `lacking` samples have."""
    for trait in clinical.others():
        if trait.kind != "continuous" or not re.search("follow|contact|last|death", trait.name, re.IGNORECASE):
            continue
        if np.isnan(trait.values[lacking]).mean() < 0.5:
            return trait.name
    return None


def _require_both_kinds(clinical: Clinical, times: Trait, events: Array, event: str) -> None:
    """Leaving out most of the censored, or most of the events, would make it another study."""
    untimed = np.isnan(times.values)
    for flag, who in ((0, "censored samples"), (1, "samples with the event")):
        own = events == flag
        rest = events == 1 - flag
        if mostly_lost(untimed[own], untimed[rest]):
            other = _filling_column(clinical, own & untimed) or "OTHER_COLUMN"
            raise InputError(
                f'{clinical.name}: {(own & untimed).sum()} of the {own.sum()} {who} have no "{times.name}", against'
                f" {(rest & untimed).sum()} of the other {rest.sum()}, so leaving them out would bias the study. Give"
                f' each sample the first time that it has with --outcome "{times.name}|{other}", or choose the samples'
                " with --where."
            )
    unstated = np.isnan(events) & ~untimed
    if unstated.sum() >= 3 and not (events == 0).any():
        raise InputError(
            f'{clinical.name}: "{event}" is empty for {unstated.sum()} samples that have a time, and none is censored.'
            " If an empty cell means censored, write 0 there; if not, leave those samples out with --where."
        )


def read_survival(clinical: Clinical, time: str, event: str) -> Trait:
    times = _times(clinical, time)
    events = _events(clinical, event, times.values)
    _require_both_kinds(clinical, times, events, event)
    return Trait(times.name, "survival", np.where(np.isnan(events), np.nan, times.values), event=events == 1)
