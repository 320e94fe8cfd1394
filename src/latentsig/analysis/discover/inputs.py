"""What `discover` is asked, first by the names of columns and then as their values in a cohort."""

from dataclasses import dataclass, field

import numpy as np

from latentsig.analysis.common.inputs import NamedColumns, batch_of, covariates_of, traits_of
from latentsig.analysis.evidence.absolute_risk import horizon_for
from latentsig.analysis.evidence.inputs import ClinicalUse
from latentsig.analysis.predict.alignment import measured_in
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.signature import GeneWeights
from latentsig.io.samples.columns import Clinical, Names


@dataclass(frozen=True, kw_only=True)
class Brief:
    """The options, with their files read. Genes must be measured in all the `platforms`. `forests` are genes to draw
    cohort by cohort."""

    outcome: str
    named: NamedColumns
    guide: str | None = None
    traits: Names = None
    platforms: tuple[Cohort, ...] = ()
    compared: tuple[GeneWeights, ...] = ()
    forests: tuple[str, ...] = ()
    use: ClinicalUse = field(default_factory=ClinicalUse)


@dataclass(frozen=True)
class Question:
    """What is asked of a cohort; each trait follows its rows. The `others` are checked unasked.
    `measured` marks the genes that may be chosen, and `compared` are signatures to set beside ours."""

    outcome: Trait
    covariates: tuple[Trait, ...] = ()
    batch: Trait | None = None
    others: tuple[Trait, ...] = ()
    guide: Trait | None = None
    traits: tuple[Trait, ...] = ()
    measured: Array | None = None
    compared: tuple[GeneWeights, ...] = ()
    use: ClinicalUse = field(default_factory=ClinicalUse)

    def with_outcome(self, *traits: Trait | None) -> list[Trait]:
        """Those of the traits that are given, for the samples that have the outcome."""
        rows = self.outcome.known
        return [trait.take(rows) for trait in traits if trait]


def _guide_of(clinical: Clinical, name: str | None) -> Trait | None:
    """The trait that chooses the units, in place of the outcome."""
    if not name:
        return None
    guide = clinical.trait(name)
    if guide.kind == "classes":
        raise InputError(f'The guide "{name}" has unordered levels. Give a column of numbers, grades or two levels.')
    return guide


def _measured_everywhere(cohort: Cohort, platforms: tuple[Cohort, ...]) -> Array | None:
    if not platforms:
        return None
    measured = np.all([measured_in(cohort, other) for other in platforms], axis=0)
    if not measured.any():
        raise InputError(
            f"No gene is in all of {examples(other.source for other in platforms)}. Give fewer matrices with"
            " --measured-in."
        )
    return measured


def question_of(
    cohort: Cohort, clinical: Clinical, outcome: Trait, others: tuple[Trait, ...], brief: Brief
) -> Question:
    brief.use.require_fit_for(outcome)
    if outcome.event is not None:
        horizon_for(outcome, brief.use.horizon)
    return Question(
        outcome=outcome,
        covariates=covariates_of(clinical, brief.named.covariates),
        batch=batch_of(clinical, brief.named.batch),
        others=others,
        guide=_guide_of(clinical, brief.guide),
        traits=traits_of(clinical, brief.traits),
        measured=_measured_everywhere(cohort, brief.platforms),
        compared=brief.compared,
        use=brief.use,
    )
