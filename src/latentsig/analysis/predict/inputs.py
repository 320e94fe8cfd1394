"""What is asked of a new cohort, in a signature's terms."""

from dataclasses import dataclass, replace

import numpy as np

from latentsig.analysis.common.outcomes import kind_of
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError
from latentsig.core.signature import GeneWeights, Signature
from latentsig.io.cohorts import condition_of
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.samples.outcome import read_outcome


@dataclass(frozen=True)
class Request:
    """`others` may name the patients, and `controls` marks samples known to be of the first level. With `adapt` None,
    the cohort is adapted if it plainly needs to be. With `score` None, the data choose."""

    outcome: Trait | None = None
    others: tuple[Trait, ...] = ()
    batch: Trait | None = None
    adapt: bool | None = False
    score: str | None = None
    controls: Array | None = None


def controls_for(model: Signature, clinical: Clinical, condition: str | None) -> Array | None:
    if condition is None:
        return None
    if not model.levels:
        raise InputError(
            f"--controls names samples of an outcome's first level, and a {model.kind} outcome has no levels. Leave it"
            " out, or use --adapt."
        )
    column, value = condition_of(condition, "--controls")
    if value in model.levels[1:]:
        raise InputError(f'--controls must name samples that are "{model.levels[0]}", not "{value}".')
    controls = clinical.matches(column, value)
    clinical.journal.decide(f'{controls.sum()} sample(s) with {column}={value} stand for "{model.levels[0]}".')
    return controls


def outcome_for_weights(table: GeneWeights, clinical: Clinical, column: str, levels: Names, event: str | None) -> Trait:
    """A published score has no unit, so a number is judged by rank, as a grade is."""
    if table.columns:
        asked = listed(levels) or list(table.columns)
        if len(asked) != len(table.columns):
            raise InputError(f"--levels must name one level for each of {', '.join(table.columns)}, in that order.")
        return clinical.levels(column, asked, "classes")
    outcome = read_outcome(clinical, column, levels, event)
    kind = kind_of(outcome)
    if kind.is_nominal:
        raise InputError(
            f'One score cannot tell the {len(outcome.levels)} classes of "{outcome.name}" apart. Name two in --levels.'
        )
    return replace(outcome, kind="ordered") if kind.is_quantity else outcome


def outcome_for(model: Signature, clinical: Clinical, column: str, levels: Names, event: str | None) -> Trait:
    """`levels` stand, in order, for the signature's own."""
    if (model.kind == "survival") != bool(event):
        raise InputError(
            f"The signature's outcome is {model.kind}. Give --event with a survival signature, and only then."
        )
    if not model.levels:
        return read_outcome(clinical, column, levels, event, None if event else "continuous")
    asked = listed(levels) or list(model.levels)
    if set(asked) <= set(model.levels):
        # Its own names mean what they meant in training, in any order, and a new cohort may lack some.
        trait = clinical.levels(column, model.levels, model.kind, all_present=False)
        wanted = np.isin(trait.codes, [model.levels.index(level) for level in asked])
        return replace(trait, values=np.where(wanted, trait.values, np.nan))
    if len(asked) != len(model.levels):
        raise InputError(
            f"--levels names {len(asked)} levels; the signature has {', '.join(model.levels)}. Name one for each, in"
            " that order."
        )
    return clinical.levels(column, asked, model.kind)
