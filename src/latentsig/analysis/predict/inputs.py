"""A new cohort's outcome, in a signature's terms."""

from dataclasses import replace

import numpy as np

from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError
from latentsig.core.signature import Signature
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.samples.outcome import read_outcome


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
