"""The cohort that `embed` trains on."""

from latentsig.analysis.common.sample_qc import find_patients, overview
from latentsig.core.cohort import Cohort
from latentsig.core.recipe import Recipe
from latentsig.io.samples.columns import Clinical, Names, listed


def with_patients(cohort: Cohort, clinical: Clinical, traits: Names, recipe: Recipe) -> Cohort:
    """The cohort, grouped by the patients that its profiles and its other columns show."""
    profiles = overview(cohort, recipe.preprocess)
    others = clinical.others(*listed(traits))
    return find_patients(cohort, profiles, others, None, clinical.journal).cohort
