"""Finding the kind of a trait or a signature."""

from latentsig.analysis.common.outcomes.base import OutcomeKind
from latentsig.analysis.common.outcomes.binary import BinaryOutcome
from latentsig.analysis.common.outcomes.classes import ClassesOutcome
from latentsig.analysis.common.outcomes.continuous import ContinuousOutcome
from latentsig.analysis.common.outcomes.ordered import OrderedOutcome
from latentsig.analysis.common.outcomes.survival import SurvivalOutcome
from latentsig.analysis.common.replicates import by_patient
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.signature import Signature

KINDS = (BinaryOutcome(), ClassesOutcome(), OrderedOutcome(), ContinuousOutcome(), SurvivalOutcome())
_BY_NAME = {kind.name: kind for kind in KINDS}


def kind_of(subject: Trait | Signature) -> OutcomeKind:
    return _BY_NAME[subject.kind]


def targets_of(trait: Trait) -> Array:
    return kind_of(trait).targets(trait)


def strata_of(trait: Trait) -> Array:
    return kind_of(trait).strata(trait)


def metric_of(trait: Trait, predictions: Array) -> float:
    """The kind's metric, with each patient and value counted once."""
    patients, means = by_patient(trait, predictions)
    return kind_of(trait).measure(patients, means)
