"""Judging scores where the new samples' outcomes are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.outcomes import (
    kind_of,
    metric_of,
)
from latentsig.analysis.common.replicates import counting_patients_once, patient_means
from latentsig.analysis.common.sample_qc import find_patients, overview
from latentsig.analysis.predict.alignment import Aligned
from latentsig.analysis.predict.nulls import random_panel_null
from latentsig.analysis.predict.result import Validation
from latentsig.analysis.predict.scoring import calls_of
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.core.signature import Signature
from latentsig.stats.metrics import bootstrap_interval

_FEWEST_TO_COMPARE = 6


@dataclass(frozen=True)
class ValidationSet:
    """The `rows` that have an outcome and share no patient with training, as a cohort with its patients."""

    rows: Array
    cohort: Cohort
    outcome: Trait


def validation_set(
    cohort: Cohort, outcome: Trait | None, others: Sequence[Trait], in_training: Array, recipe: Recipe, journal: Journal
) -> ValidationSet | None:
    if outcome is None:
        return None
    training_patient = np.isin(cohort.groups, cohort.groups[in_training])
    rows = outcome.known[~training_patient[outcome.known]]
    if not len(rows):
        journal.caution("No performance is given: every sample with an outcome comes from a training patient.")
        return None
    cohort = cohort.take(rows)
    outcome = outcome.take(rows)
    if len(rows) < _FEWEST_TO_COMPARE:
        journal.decide(cohort.describe_patients())
    else:
        columns = [column.take(rows) for column in others]
        cohort = find_patients(cohort, overview(cohort, recipe.preprocess), columns, outcome, journal).cohort
    return ValidationSet(rows, cohort, outcome)


def validate(
    signature: Signature, aligned: Aligned, tested: ValidationSet, predictions: Array, recipe: Recipe, runner: Runner
) -> Validation:
    """`predictions` are for all samples. Each patient counts once, with the mean of their samples' scores."""
    cohort = tested.cohort
    outcome = tested.outcome
    predictions = predictions[tested.rows]
    if np.ptp(outcome.values) == 0 or not np.isfinite(metric_of(outcome, predictions)):
        raise InputError(
            f'{cohort.sheet}: "{outcome.name}" does not vary among the {len(outcome.values)} samples that have it and'
            " were not in the training set, so performance is undefined. Leave out --outcome to get scores only."
        )
    first, means = patient_means(cohort.groups, outcome.values, predictions)
    patients = outcome.take(first)
    value = metric_of(patients, means)

    def resampled(rows: Array) -> float:
        return metric_of(patients.take(rows), means[rows])

    low, high = bootstrap_interval(resampled, cohort.groups[first], generator(recipe.seed, "bootstrap"))
    thresholds = None if signature.threshold is None else np.full(len(means), signature.threshold)
    matches = [aligned.places[place] for place in signature.panel.places]
    outcome = counting_patients_once(outcome, cohort.groups)
    kind = kind_of(outcome)
    return Validation(
        outcome,
        kind.performance(patients, value, low, high),
        kind.diagnose(patients, means, calls_of(signature, means), thresholds),
        random_panel_null(cohort, outcome, matches, value, recipe, runner),
    )
