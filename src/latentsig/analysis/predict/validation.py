"""Judging scores where the new samples' outcomes are known."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.outcomes import (
    kind_of,
    metric_of,
)
from latentsig.analysis.common.replicates import counting_patients_once, patient_means
from latentsig.analysis.common.sample_qc import find_patients, overview
from latentsig.analysis.predict.inputs import Request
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
    """The `rows` that have an outcome and a score, and share no patient with training, as a cohort."""

    rows: Array
    cohort: Cohort
    outcome: Trait


def validation_set(
    cohort: Cohort, request: Request, scored: Array, in_training: Array, recipe: Recipe, journal: Journal
) -> ValidationSet | None:
    outcome = request.outcome
    if outcome is None:
        journal.decide(f"{scored.sum():,} sample(s) were scored.")
        return None
    training_patient = np.isin(cohort.groups, cohort.groups[in_training])
    rows = outcome.known[(scored & ~training_patient)[outcome.known]]
    if not len(rows):
        journal.caution("No performance is given: every sample with an outcome comes from a training patient.")
        return None
    cohort = cohort.take(rows)
    outcome = outcome.take(rows)
    if len(rows) < _FEWEST_TO_COMPARE:
        journal.decide(cohort.describe_patients())
    else:
        columns = [column.take(rows) for column in request.others]
        cohort = find_patients(cohort, overview(cohort, recipe.preprocess), columns, outcome, journal).cohort
    return ValidationSet(rows, cohort, outcome)


def validate(
    tested: ValidationSet,
    predictions: Array,
    caller: Signature | None,
    matches: list[list[int]],
    recipe: Recipe,
    runner: Runner,
) -> Validation:
    """`predictions` are for all samples. Each patient counts once, with the mean of their samples' scores.

    `caller` turns them into calls, if there are any. `matches` holds the cohort's columns for each of the score's
    genes.
    """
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
    calls = None if caller is None else calls_of(caller, means)
    thresholds = None if caller is None or caller.threshold is None else np.full(len(means), caller.threshold)
    outcome = counting_patients_once(outcome, cohort.groups)
    kind = kind_of(outcome)
    return Validation(
        outcome,
        kind.performance(patients, value, low, high),
        kind.diagnose(patients, means, calls, thresholds),
        random_panel_null(cohort, outcome, matches, value, recipe, runner),
    )
