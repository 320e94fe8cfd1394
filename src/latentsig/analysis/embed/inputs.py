"""The samples that `embed` trains on: one cohort, or several as one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from latentsig.analysis.cohorts.family import Family
from latentsig.analysis.cohorts.members import Member, for_each
from latentsig.analysis.cohorts.stack import nested, pool_expression, stacked_cohort, stacked_measures
from latentsig.analysis.common.inputs import NamedColumns, batch_of, traits_of
from latentsig.analysis.common.sample_qc import find_patients, overview
from latentsig.analysis.common.technical_measures import measured_columns
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.io.samples.columns import Clinical, Names, listed

# The depth of more samples is not worth a second pass over a matrix on disk.
_MOST_MEASURED = 10_000


@dataclass(frozen=True)
class Subjects:
    """`technical` columns describe how the samples were handled. Of several `cohorts`, each name has its rows, and
    `overlap` lists the patients who were in two."""

    cohort: Cohort
    traits: Sequence[Trait]
    technical: Sequence[Trait]
    cohorts: dict[str, Array]
    overlap: pd.DataFrame | None = None


def _screened(cohort: Cohort, others: Sequence[Trait], recipe: Recipe, journal: Journal) -> tuple[Cohort, list[Trait]]:
    """The cohort, grouped by the patients that its profiles and its other columns show; and its depth and the like."""
    profiles = overview(cohort, recipe.preprocess)
    measured = measured_columns(cohort, profiles, None) if len(cohort.samples) <= _MOST_MEASURED else []
    return find_patients(cohort, profiles, others, None, journal).cohort, measured


def _technical(clinical: Clinical, named: NamedColumns) -> list[Trait]:
    columns = [column for column in clinical.others(named.batch, *listed(named.ignore)) if column.role == "technical"]
    batch = batch_of(clinical, named.batch)
    return [*columns, batch] if batch else columns


def subjects_of(cohort: Cohort, clinical: Clinical, traits: Names, named: NamedColumns, recipe: Recipe) -> Subjects:
    others = clinical.others(*listed(traits), *named.in_model, *listed(named.ignore))
    cohort, measured = _screened(cohort, others, recipe, clinical.journal)
    return Subjects(cohort, traits_of(clinical, traits), _technical(clinical, named) + measured, {})


def pooled_subjects(
    family: Family, traits: Names, named: NamedColumns, recipe: Recipe, runner: Runner, journal: Journal
) -> Subjects:
    """Each cohort is standardised by itself, and its genes are then given their typical spread."""
    if not recipe.preprocess.standardise:
        raise InputError("--cohorts standardises each cohort's genes, and this recipe does not. Use the default one.")

    def screen(member: Member, rows: Array) -> tuple[Member, list[Trait]]:
        others = [
            column.take(rows) for column in member.clinical.others(*member.named.in_model, *listed(member.named.ignore))
        ]
        cohort, measured = _screened(member.cohort.take(rows), others, recipe, member.journal)
        return replace(member, cohort=cohort), measured

    rows = [kept.known for kept in family.outcomes]
    members, measured = zip(
        *for_each(screen, family.members, rows, runner=runner, label="Checking cohorts"), strict=True
    )
    genes = family.genes.widely_measured()
    expression = pool_expression(members, [None] * len(members), genes, recipe.preprocess, runner)
    values = expression.x
    values *= expression.normaliser(np.arange(len(members)), np.zeros(len(genes.genes))).spread
    cohort = replace(stacked_cohort(family.names, [member.cohort for member in members], genes), values=values)
    clinical = Clinical(cohort.sheet, cohort.clinical, journal, missing=members[0].clinical.missing)
    technical = [nested(column, expression.cohort_of) for column in _technical(clinical, named)]
    technical += stacked_measures(measured, [len(own) for own in rows])
    by_name = {name: np.flatnonzero(expression.cohort_of == code) for code, name in enumerate(family.names)}
    journal.decide(f"{len(values):,} samples in {len(members)} cohorts were used, each cohort standardised by itself.")
    return Subjects(cohort, traits_of(clinical, traits), technical, by_name, family.overlap)
