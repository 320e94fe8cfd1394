"""One of several cohorts, and what is said about them all."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from latentsig.analysis.common.inputs import NamedColumns
from latentsig.analysis.common.linear_model.comparison import FEWEST_A_LEVEL
from latentsig.analysis.common.outcomes import has_metric, kind_of
from latentsig.analysis.common.replicates import first_rows
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples, naming_cohort
from latentsig.core.journal import Input, Journal
from latentsig.core.parallel import Runner
from latentsig.core.phrases import count
from latentsig.io.samples.columns import Clinical

_Result = TypeVar("_Result")

_FEWEST_PATIENTS = 4


@dataclass(frozen=True)
class Member:
    """`named` holds those of the options' columns that this cohort has. Its journal is its own."""

    name: str
    cohort: Cohort
    clinical: Clinical
    named: NamedColumns

    @property
    def journal(self) -> Journal:
        return self.clinical.journal


def _named_call(function: Callable[..., _Result], arguments: tuple[Any, ...]) -> _Result:
    with naming_cohort(arguments[0].name):
        return function(*arguments)


def for_each(function: Callable[..., _Result], *columns: Sequence[Any], runner: Runner, label: str) -> list[_Result]:
    """As `map`, on this machine's threads. The first sequence holds the cohorts, and a refusal names its own."""
    local = replace(runner, scheduler=None)
    return local.map(_named_call, function, list(zip(*columns, strict=True)), label)


def outcome_shortage(outcome: Trait, cohort: Cohort) -> str | None:
    """Why nothing can be compared within this cohort, if that is so."""
    rows = outcome.known
    known = outcome.take(rows)
    patients = known.take(first_rows(cohort.groups[rows], known.values))
    kind = kind_of(outcome)
    enough = len(patients.values) >= _FEWEST_PATIENTS and has_metric(patients)
    if kind.has_levels and not kind.is_graded:
        enough &= sum(size >= FEWEST_A_LEVEL for size in patients.counts.values()) >= 2
    if enough:
        return None
    held = kind.describe_values(patients) if len(rows) else "no values"
    return (
        f'"{outcome.name}" has {held}, in {count(len(patients.values), "patient")}, so nothing can be compared'
        " within it"
    )


def require_outcome(outcome: Trait, cohort: Cohort) -> None:
    if problem := outcome_shortage(outcome, cohort):
        raise InputError(f"{problem}. Check its levels, or remove its row from the table of cohorts.")


def stacked_outcome(outcomes: Sequence[Trait], name: str) -> Trait:
    """The cohorts' outcomes end to end."""
    first = outcomes[0]
    values = np.concatenate([outcome.values for outcome in outcomes])
    event = None if first.event is None else np.concatenate([np.asarray(outcome.event) for outcome in outcomes])
    cohorts = np.repeat(np.arange(len(outcomes)), [len(outcome.values) for outcome in outcomes])
    patients = None
    if any(outcome.patients is not None for outcome in outcomes):
        own = [np.arange(len(one.values)) if one.patients is None else one.patients for one in outcomes]
        patients = cohorts * len(values) + np.concatenate(own)
    return Trait(name, first.kind, values, first.levels, event, patients=patients, cohorts=cohorts)


def _attributed(members: Sequence[Member], texts_of: Callable[[Journal], list[str]]) -> list[str]:
    """Each text once, after the names of the cohorts that it is about."""
    about = defaultdict(list)
    for member in members:
        for text in texts_of(member.journal):
            about[text].append(member.name)
    return [
        f"{'Every cohort' if len(names) == len(members) else examples(names, 8)}: {text}"
        for text, names in about.items()
    ]


def _told_apart(entry: Input, member: Member) -> Input:
    """Matrices that were given in memory all go by one name."""
    return entry if Path(entry.name).expanduser().exists() else replace(entry, name=f"{entry.name} of {member.name}")


def gather_journals(members: Sequence[Member], journal: Journal) -> None:
    """Enter in the run's journal what the cohorts' own hold. Routine decisions are left among the notes, since
    once for each cohort they would bury the rest."""
    for member in members:
        journal.absorb(Journal([_told_apart(entry, member) for entry in member.journal.inputs]))
    for text in _attributed(members, lambda own: own.notes):
        journal.note(text)
    by_scale = defaultdict(list)
    for member in members:
        by_scale[member.cohort.scale].append(member.name)
    scales = "; ".join(f"{scale} in {examples(names, 12)}" for scale, names in by_scale.items())
    journal.decide(f"Values are taken as {scales}. A scale column in the table of cohorts overrides this.")
    for text in _attributed(members, lambda own: [one for one in own.decisions if one not in own.routine]):
        journal.decide(text)
    for text in _attributed(members, lambda own: own.cautions):
        journal.caution(text)
