"""Several cohorts with one outcome, one list of genes, and no patient in two of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from latentsig.analysis.cohorts.genes import SharedGenes, require_shared_genes
from latentsig.analysis.cohorts.members import Member, outcome_shortage, require_outcome
from latentsig.analysis.cohorts.overlap import counted_once, find_overlap
from latentsig.analysis.common.inputs import patient_outcome
from latentsig.analysis.common.outcomes import kind_of
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError, naming_cohort
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import PreprocessSettings, Recipe

# Numbers whose SDs differ by this factor are probably in different units.
_UNLIKE_SPREAD = 5


@dataclass(frozen=True)
class Family:
    """`outcomes` follow the rows of the members' cohorts. `overlap` lists the patients who were in two."""

    members: list[Member]
    outcomes: list[Trait]
    genes: SharedGenes
    overlap: pd.DataFrame

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(member.name for member in self.members)


def require_poolable(recipe: Recipe) -> None:
    if not recipe.preprocess.standardise or recipe.preprocess.fit_on_all or recipe.evaluation.paper_style:
        raise InputError(
            "--cohorts standardises each cohort's genes and refits everything without the cohort left out, and this"
            " recipe does not. The published recipe is for one cohort; use the default one."
        )


def confounded_in_all(inseparable: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """From each cohort's columns that determine the outcome: all of them, unless some cohort has none."""
    if not all(inseparable):
        return ()
    return tuple(dict.fromkeys(column for own in inseparable for column in own))


def _caution_units(members: Sequence[Member], outcomes: Sequence[Trait], journal: Journal) -> None:
    spreads = np.array([outcome.values[outcome.known].std() for outcome in outcomes])
    if kind_of(outcomes[0]).is_quantity and spreads.max() > _UNLIKE_SPREAD * spreads.min():
        journal.caution(
            f'The SD of "{outcomes[0].name}" is {spreads.max():.3g} in {members[int(spreads.argmax())].name} and'
            f" {spreads.min():.3g} in {members[int(spreads.argmin())].name}. The cohorts are pooled as if its unit"
            " were the same in all."
        )


def gather_family(
    members: Sequence[Member], outcomes: Sequence[Trait], settings: PreprocessSettings, runner: Runner, journal: Journal
) -> Family:
    """The members' genes must have their common names."""
    described = []
    for member, outcome in zip(members, outcomes, strict=True):
        with naming_cohort(member.name):
            described.append(patient_outcome(member.cohort, member.clinical, outcome, member.named))
            require_outcome(described[-1], member.cohort)
    _caution_units(members, described, journal)
    return _family(members, described, settings, runner, journal)


def gather_samples(members: Sequence[Member], settings: PreprocessSettings, runner: Runner, journal: Journal) -> Family:
    """Where there is no outcome, each sample's row number stands for one, and so marks the samples that are kept."""
    numbers = [Trait("row", "continuous", np.arange(len(member.cohort.samples), dtype=float)) for member in members]
    for member, rows in zip(members, numbers, strict=True):
        if outcome_shortage(rows, member.cohort):
            raise InputError(
                f'Cohort "{member.name}" has too few patients to be standardised. Remove its row from the table of'
                " cohorts."
            )
    return _family(members, numbers, settings, runner, journal)


def _family(
    members: Sequence[Member], outcomes: Sequence[Trait], settings: PreprocessSettings, runner: Runner, journal: Journal
) -> Family:
    genes = SharedGenes.of([member.cohort for member in members])
    require_shared_genes(members, genes)
    overlap = find_overlap(members, [outcome.known for outcome in outcomes], genes, settings, runner, journal)
    kept = counted_once(members, outcomes, overlap, journal)
    stays = [member.name in kept for member in members]
    remaining = [member for member in members if member.name in kept]
    return Family(remaining, list(kept.values()), replace(genes, columns=genes.columns[stays]), overlap)
