"""The table of participants' characteristics that opens a clinical paper."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from latentsig.analysis.evidence.inputs import ScoredPatients
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait

# A column with more levels than this holds names or dates.
_MOST_LEVELS = 12
_MOST_COLUMNS = 30
# What pandas and R call the row numbers that they save.
_ROW_NUMBERS = re.compile(r"index|X|Unnamed: \d+|column \d+|")
_OWN_COLUMNS = ("cohort", "characteristic", "level", "all")


def _groups(outcome: Trait) -> dict[str, Array]:
    groups = {"all": np.ones(len(outcome.values), bool)}
    if outcome.event is not None:
        return groups | {"event": outcome.event, "no event": ~outcome.event}
    if len(outcome.levels) <= _MOST_LEVELS:
        for code, level in enumerate(outcome.levels):
            groups[f"{outcome.name}: {level}" if level in _OWN_COLUMNS else level] = outcome.codes == code
    return groups


def _share(marked: Array) -> str:
    return f"{marked.sum():,} ({marked.mean():.0%})" if len(marked) else ""


def _quartiles(values: Array) -> str:
    if not len(values):
        return ""
    median, low, high = np.quantile(values, [0.5, 0.25, 0.75])
    return f"{median:.4g} ({low:.4g} to {high:.4g})"


def _rows(trait: Trait, groups: list[Array]) -> Iterator[list[str]]:
    known = ~np.isnan(trait.values)
    if trait.levels:
        for code in np.unique(trait.codes[known]):
            yield [trait.name, trait.levels[code], *(_share(trait.codes[own & known] == code) for own in groups)]
    else:
        yield [trait.name, "median (quartiles)", *(_quartiles(trait.values[own & known]) for own in groups)]
    if not known.all():
        yield [trait.name, "missing", *(f"{(own & ~known).sum():,}" for own in groups)]


def _describes_patients(trait: Trait) -> bool:
    distinct = len(np.unique(trait.values[trait.known]))
    if trait.levels and (distinct > _MOST_LEVELS or distinct == len(trait.known)):
        return False
    return distinct > 0 and trait.role != "technical" and not _ROW_NUMBERS.fullmatch(trait.name)


def participant_table(patients: ScoredPatients) -> pd.DataFrame:
    """Covariates first, then the other clinical columns. Shares are of the patients who have a value."""
    outcome = patients.outcome
    groups = _groups(outcome)
    members = list(groups.values())
    others = list(filter(_describes_patients, patients.others))
    traits = [*([] if outcome.levels else [outcome]), *patients.covariates, *others[:_MOST_COLUMNS]]
    rows = [["patients", "", *(f"{own.sum():,}" for own in members)]]
    for trait in traits:
        rows += _rows(trait, members)
    return pd.DataFrame(rows, columns=["characteristic", "level", *groups])
