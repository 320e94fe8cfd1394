"""From the options to the levels that a linear model compares."""

from latentsig.analysis.common.inputs import NamedColumns, batch_of, covariates_of, other_columns, patient_outcome
from latentsig.analysis.common.linear_model import Comparison, set_up
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.recipe import Recipe
from latentsig.io.samples.columns import Clinical, Names, listed


def asked_kind(levels: Names) -> str | None:
    """Two levels that the user names need no order."""
    return "classes" if listed(levels) else None


def require_two_levels(compared: Trait) -> Trait:
    if compared.kind != "binary":
        has = examples(compared.levels, 12) or "many numbers"
        raise InputError(f'differential compares two levels, and "{compared.name}" has {has}. Name two in --levels.')
    return compared


def comparison_of(cohort: Cohort, clinical: Clinical, levels: Trait, named: NamedColumns, recipe: Recipe) -> Comparison:
    levels = patient_outcome(cohort, clinical, levels, named)
    adjusted = list(covariates_of(clinical, named.covariates))
    if batch := batch_of(clinical, named.batch):
        adjusted.append(batch)
    others = other_columns(cohort, clinical, levels, named)
    return set_up(cohort, levels, adjusted, others, recipe.preprocess, clinical.journal)
