"""Finding the kind of a trait or a signature."""

import numpy as np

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
from latentsig.stats.basics import centred_within

KINDS = (BinaryOutcome(), ClassesOutcome(), OrderedOutcome(), ContinuousOutcome(), SurvivalOutcome())
_BY_NAME = {kind.name: kind for kind in KINDS}


def kind_of(subject: Trait | Signature) -> OutcomeKind:
    return _BY_NAME[subject.kind]


def targets_of(trait: Trait) -> Array:
    """What genes are tested against. Differences between cohorts are no part of it."""
    return centred_within(kind_of(trait).targets(trait), trait.cohorts)


def strata_of(trait: Trait) -> Array:
    return kind_of(trait).strata(trait)


def metrics_by_cohort(trait: Trait, predictions: Array) -> Array:
    """The kind's metric in each cohort, with each patient and value counted once."""
    patients, means = by_patient(trait, predictions)
    kind = kind_of(trait)
    if patients.cohorts is None:
        return np.array([kind.measure(patients, means)])
    return np.array([kind.measure(patients.take(rows), means[rows]) for rows in patients.rows_by_cohort()])


def metric_of(trait: Trait, predictions: Array) -> float:
    """The kind's metric. Where the samples span cohorts, it is the mean over those in which it is defined."""
    metrics = metrics_by_cohort(trait, predictions)
    if len(metrics) == 1:
        return float(metrics[0])
    defined = metrics[np.isfinite(metrics)]
    return float(defined.mean()) if len(defined) else np.nan
