"""Judging scores where the new samples' outcomes are known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from latentsig.analysis.common.covariates import covariate_matrix
from latentsig.analysis.common.outcomes import (
    kind_of,
    metric_of,
)
from latentsig.analysis.common.replicates import counting_patients_once, patient_means
from latentsig.analysis.common.sample_qc import find_patients, overview
from latentsig.analysis.evidence.absolute_risk import last_reliable_time
from latentsig.analysis.evidence.inputs import ClinicalUse, ScoredPatients
from latentsig.analysis.evidence.run import gather_evidence
from latentsig.analysis.predict.inputs import Request
from latentsig.analysis.predict.nulls import random_panel_null
from latentsig.analysis.predict.result import Validation
from latentsig.analysis.predict.scoring import SampleScores, calls_of
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.phrases import agreeing, count
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.core.signature import RiskCurve, Signature
from latentsig.stats.metrics import bootstrap_interval

_FEWEST_TO_COMPARE = 6
# Follow-up that differs by this factor is probably in another unit.
_UNLIKE_FOLLOW_UP = 8


@dataclass(frozen=True)
class ValidationSet:
    """The `rows` that have an outcome and a score, and share no patient with training, as a cohort."""

    rows: Array
    cohort: Cohort
    outcome: Trait
    request: Request


def validation_set(
    cohort: Cohort, request: Request, scored: Array, in_training: Array, recipe: Recipe, journal: Journal
) -> ValidationSet | None:
    outcome = request.outcome
    if outcome is None:
        journal.decide(f"{count(scored.sum(), 'sample')} {agreeing(scored.sum(), 'was', 'were')} scored.", routine=True)
        return None
    training_patient = np.isin(cohort.groups, cohort.groups[in_training])
    rows = outcome.known[(scored & ~training_patient)[outcome.known]]
    if not len(rows):
        journal.caution("No performance is given: every sample with an outcome comes from a training patient.")
        return None
    cohort = cohort.take(rows)
    outcome = outcome.take(rows)
    if len(rows) < _FEWEST_TO_COMPARE:
        journal.decide(cohort.describe_patients(), routine=not cohort.has_repeated_patients)
    else:
        columns = [column.take(rows) for column in request.others]
        cohort = find_patients(cohort, overview(cohort, recipe.preprocess), columns, outcome, journal).cohort
    covariate_matrix([trait.take(rows) for trait in request.covariates], outcome)
    return ValidationSet(rows, cohort, outcome, request)


def _complete(scored: SampleScores, column: str, rows: Array) -> Array | None:
    """A column of the scores, if all these samples have it."""
    if column not in scored.columns or scored.columns[column].iloc[rows].isna().any():
        return None
    return scored.columns[column].to_numpy()[rows]


def _comparable_horizon(outcome: Trait, curve: RiskCurve, asked: float | None, journal: Journal) -> float | None:
    """The horizon of the signature's risks, if this cohort's times can check them."""
    horizon = asked or curve.horizon
    ratio = last_reliable_time(outcome.values) / curve.times[-1]
    if not 1 / _UNLIKE_FOLLOW_UP < ratio < _UNLIKE_FOLLOW_UP:
        journal.caution(
            f'"{outcome.name}" runs to about {ratio * curve.times[-1]:g}, and the training times to'
            f" {curve.times[-1]:g},"
            " so their units seem to differ. Predicted risks are not compared with observed ones; convert the times"
            " to do that."
        )
        return None
    if horizon >= outcome.values.max():
        journal.caution(
            f"No patient here is followed to {horizon:g}, so risks are not checked. Give a shorter --horizon."
        )
        return None
    return horizon


def _scored_patients(
    tested: ValidationSet, scored: SampleScores, caller: Signature | None, journal: Journal
) -> tuple[ScoredPatients, ClinicalUse]:
    rows = tested.rows
    request = tested.request
    use = request.use
    probabilities = _complete(scored, "probability", rows)
    horizon = None
    risks = _complete(scored, "risk", rows)
    if caller and caller.risk and risks is not None:
        horizon = _comparable_horizon(tested.outcome, caller.risk, use.horizon, journal)
        probabilities = risks if horizon else None
        use = replace(use, horizon=horizon)
    names = _complete(scored, "risk_group", rows)
    groups = None if names is None else pd.Index(kind_of(tested.outcome).risk_groups).get_indexer(names)
    covariates = [trait.take(rows) for trait in request.covariates]
    others = [trait.take(rows) for trait in request.others]
    scores = scored.predictions[rows].max(axis=1)
    return ScoredPatients.of(
        tested.cohort, tested.outcome, scores, covariates, others, probabilities, groups, horizon
    ), use


def validate(
    tested: ValidationSet,
    scored: SampleScores,
    caller: Signature | None,
    matches: list[list[int]],
    recipe: Recipe,
    runner: Runner,
    journal: Journal,
) -> Validation:
    """`scored` has all samples. Each patient counts once, with the mean of their samples' scores.

    `caller` turns them into calls, if there are any. `matches` holds the cohort's columns for each of the score's
    genes.
    """
    cohort = tested.cohort
    outcome = tested.outcome
    predictions = scored.predictions[tested.rows]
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
    judged, use = _scored_patients(tested, scored, caller, journal)
    calls = judged.risk_groups if caller is None or patients.event is not None else calls_of(caller, means)
    thresholds = None if caller is None or caller.threshold is None else np.full(len(means), caller.threshold)
    outcome = counting_patients_once(outcome, cohort.groups)
    kind = kind_of(outcome)
    diagnostics = kind.diagnose(patients, means, calls, thresholds).with_samples(judged.samples)
    return Validation(
        outcome,
        kind.performance(patients, value, low, high),
        diagnostics,
        random_panel_null(cohort, outcome, matches, value, recipe, runner),
        gather_evidence(judged, diagnostics.decision, use),
    )
