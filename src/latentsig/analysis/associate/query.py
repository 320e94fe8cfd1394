"""A user's own table of units against the traits that they name."""

import pandas as pd

from latentsig.analysis.associate.result import Associations
from latentsig.analysis.associate.run import associate
from latentsig.analysis.common.inputs import traits_of
from latentsig.analysis.common.sample_qc import find_patients, profiles_of
from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError, examples
from latentsig.core.phrases import count
from latentsig.core.recipe import UnitSettings
from latentsig.io.samples.columns import Clinical, Names, listed


def associate_table(cohort: Cohort, clinical: Clinical, names: Names, settings: UnitSettings) -> Associations:
    """The cohort's genes are the units."""
    journal = clinical.journal
    units = pd.DataFrame(cohort.values, pd.Index(cohort.samples, name="sample"), list(cohort.genes))
    traits = traits_of(clinical, names)
    others = clinical.others(*listed(names))
    groups = find_patients(cohort, profiles_of(units), others, None, journal).cohort.groups
    found = associate(units, traits, groups, settings.min_correlation, settings.min_variance)

    tested = set(found.associations["trait"])
    untested = [trait.name for trait in traits if trait.name not in tested]
    if len(untested) == len(traits):
        raise InputError(
            f"{clinical.name}: no trait has at least four samples and two different values ({examples(untested)})."
            " Name others in --traits."
        )
    if untested:
        journal.caution(f"These traits have too few samples or values to be tested: {examples(untested)}.")
    if constant := units.columns.difference(found.units.columns, sort=False).tolist():
        journal.note(
            f"Left out {count(len(constant), 'unit')} with a variance below {settings.min_variance:g}:"
            f" {examples(constant)}."
        )
    return found
