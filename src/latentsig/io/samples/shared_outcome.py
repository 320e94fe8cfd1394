"""One outcome in the sample tables of several cohorts, which may name and spell it differently."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError, examples, naming_cohort
from latentsig.core.journal import Journal
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.samples.levels import closeness, evident_order, level_key
from latentsig.io.samples.outcome import read_outcome

_REMEDY = "Give each cohort's own names, in the order of --levels, in a levels column of the table of cohorts."


@dataclass(frozen=True)
class OutcomeColumn:
    """Where one cohort has the outcome. `levels` are its own names for the shared ones, if it has any."""

    cohort: str
    clinical: Clinical
    column: str
    event: str | None
    levels: Sequence[str]


def _stacked(columns: Sequence[OutcomeColumn], name: str, journal: Journal) -> Clinical:
    """The cohorts' columns as one, in which a level has one spelling."""
    cells = []
    for own in columns:
        with naming_cohort(own.cohort):
            samples = [f"{sample} of {own.cohort}" for sample in own.clinical.table.index]
            cells.append(pd.Series(own.clinical.cells(own.column), samples))
    return Clinical("the cohorts", pd.concat(cells).to_frame(name), journal, missing=columns[0].clinical.missing)


def _listed_trait(name: str, levels: Sequence[str], kind: str | None, journal: Journal) -> Trait:
    """The outcome that has these levels, in this order."""
    cells = [part for level in levels for part in level.split("|")]
    return read_outcome(Clinical("--levels", pd.DataFrame({name: cells}), journal), name, levels, kind=kind)


def _shared_trait(
    columns: Sequence[OutcomeColumn], name: str, levels: Sequence[str], kind: str | None, journal: Journal
) -> Trait:
    """A trait with the kind and the levels that all the cohorts are read as."""
    renaming = [own for own in columns if own.levels]
    plain = [own for own in columns if not own.levels]
    if levels or not plain:
        return _listed_trait(name, levels or renaming[0].levels, kind, journal)
    stacked = _stacked(plain, name, journal)
    if not renaming:
        return read_outcome(stacked, name, kind=kind)
    found = read_outcome(replace(stacked, journal=Journal()), name, kind=kind).levels
    for own in renaming:
        if _names_the_same(own.levels, found):
            return _listed_trait(name, own.levels, kind, journal)
    if not evident_order(found):
        raise InputError(
            f'Cohort "{renaming[0].cohort}" lists its levels as {examples(renaming[0].levels)}, and nothing says which'
            f" of {examples(found)} each stands for. Give those in the same order with --levels."
        )
    return _listed_trait(name, found, kind, journal)


def _names_the_same(own: Sequence[str], shared: Sequence[str]) -> bool:
    return sorted(map(level_key, own)) == sorted(map(level_key, shared))


def _in_cohort(own: OutcomeColumn, shared: Trait) -> Trait:
    if not shared.levels:
        return read_outcome(own.clinical, own.column, own.levels, kind="continuous")
    levels = shared.levels
    if own.levels and not _names_the_same(own.levels, levels):
        if len(own.levels) != len(levels):
            raise InputError(
                f"it lists {len(own.levels)} levels for the {len(levels)} of {examples(levels)}. {_REMEDY}"
            )
        levels = tuple(own.levels)
        pairs = (f"{ours} as {theirs}" for ours, theirs in zip(levels, shared.levels, strict=True))
        own.clinical.journal.decide(f"Read {examples(pairs, 12)}.")
    parts = [part for level in levels for part in level.split("|")]
    if not any(closeness(cell, part) for cell in set(own.clinical.cells(own.column)) for part in parts):
        census = own.clinical.census(own.column) or "no values"
        raise InputError(f'"{own.column}" has {census}, and none of {examples(levels)}. {_REMEDY}')
    return replace(own.clinical.levels(own.column, levels, shared.kind, all_present=False), levels=shared.levels)


def _require_common_levels(columns: Sequence[OutcomeColumn], traits: Sequence[Trait]) -> None:
    """Cohorts that word their levels differently would pass for one outcome of many classes."""
    shared = traits[0]
    holds = np.array([[size > 0 for size in trait.counts.values()] for trait in traits], int)
    for level, holders in zip(shared.levels, holds.T, strict=True):
        if not holders.any():
            raise InputError(f'No cohort has the level "{level}" of "{shared.name}". Check --levels.')
        if holders.sum() == 1 and shared.kind == "classes":
            raise InputError(
                f'Cohort "{columns[holders.argmax()].cohort}": no other cohort has its level "{level}" of'
                f' "{shared.name}". Name the levels to use with --levels. {_REMEDY}'
            )
    families, family_of = connected_components(holds @ holds.T, directed=False)
    if families > 1:
        first = columns[0]
        other = columns[np.flatnonzero(family_of != family_of[0])[0]]
        raise InputError(
            f'Cohort "{other.cohort}": it has {other.clinical.census(other.column)}, where "{first.cohort}" has'
            f" {first.clinical.census(first.column)}. {_REMEDY}"
        )


def read_shared_outcome(
    columns: Sequence[OutcomeColumn], name: str, levels: Names, kind: str | None, journal: Journal
) -> list[Trait]:
    """Each cohort's outcome, of one kind and with the same levels. `name` is for messages."""
    survival = any(own.event for own in columns)
    shared = None if survival else _shared_trait(columns, name, listed(levels), kind, journal)
    traits = []
    for own in columns:
        with naming_cohort(own.cohort):
            if shared is not None:
                traits.append(_in_cohort(own, shared))
            elif own.event:
                traits.append(read_outcome(own.clinical, own.column, own.levels or levels, own.event, kind))
            else:
                raise InputError("it has no event column, as other cohorts do. Give it one, or give --event.")
    if traits[0].levels:
        _require_common_levels(columns, traits)
    return traits
