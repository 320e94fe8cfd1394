"""The clinical evidence for a signature, from out-of-fold scores."""

import numpy as np

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.performance import Decision
from latentsig.analysis.common.replicates import by_patient, without_replicates
from latentsig.analysis.discover.cross_validation import CrossValidation
from latentsig.analysis.discover.design import Design
from latentsig.analysis.discover.study import SIGNATURE
from latentsig.analysis.evidence.absolute_risk import absolute_risks, fit_risk_curve, horizon_for
from latentsig.analysis.evidence.inputs import ScoredPatients
from latentsig.analysis.evidence.result import Evidence
from latentsig.analysis.evidence.run import gather_evidence, pooled_evidence
from latentsig.core.arrays import Array
from latentsig.core.signature import RiskCurve


def _risks_out_of_fold(validation: CrossValidation, horizon: float) -> tuple[Array, Array]:
    """Each sample's absolute risk and risk group in the first repeat, by what its fold's training samples teach."""
    outcome = validation.outcome
    risks = np.empty(len(outcome.values))
    groups = np.empty(len(outcome.values))
    for fold in validation.repeats[0]:
        training, inner = by_patient(outcome.take(fold.split.train), np.asarray(fold.inner_scores)[:, None])
        scores = fold.predictions[SIGNATURE][:, 0]
        risks[fold.split.test] = absolute_risks(fit_risk_curve(training, inner[:, 0], horizon), scores)
        groups[fold.split.test] = np.searchsorted(kind_of(outcome).cut_points(training, inner), scores)
    return risks, groups


def saved_risk_curve(design: Design, validation: CrossValidation, name: str) -> RiskCurve | None:
    """For survival in one cohort. Several may not share a baseline hazard, or a unit of time."""
    outcome = validation.outcome
    if outcome.event is None or outcome.cohorts is not None:
        return None
    rows, predictions = validation.pooled(name)
    return fit_risk_curve(outcome.take(rows), predictions[:, 0], horizon_for(outcome, design.question.use.horizon))


def mean_scores(validation: CrossValidation, name: str) -> Array:
    outcome = validation.outcome
    return kind_of(outcome).score_columns(outcome.levels, np.mean(validation.by_repeat(name), axis=0))["score"]


def scored_patients(design: Design, validation: CrossValidation, name: str) -> ScoredPatients:
    """With the mean of their out-of-fold scores."""
    outcome = validation.outcome
    question = design.question
    kind = kind_of(outcome)
    scores = mean_scores(validation, name)
    probabilities = scores if kind.has_two_levels else None
    groups = None
    horizon = None
    if outcome.event is not None and outcome.cohorts is None:
        horizon = horizon_for(outcome, question.use.horizon)
        probabilities, groups = _risks_out_of_fold(validation, horizon)
    covariates = question.with_outcome(*question.covariates)
    others = question.with_outcome(*question.others)
    return ScoredPatients.of(design.cohort, outcome, scores, covariates, others, probabilities, groups, horizon)


def evidence_across(
    design: Design, patients: ScoredPatients, names: tuple[str, ...], calls: Decision | None
) -> Evidence:
    use = design.question.use
    by_cohort = {}
    for name, rows in zip(names, patients.outcome.rows_by_cohort(), strict=True):
        by_cohort[name] = gather_evidence(patients.take(rows).with_known_covariates(), None, use)
    return pooled_evidence(by_cohort, without_replicates(patients.outcome), calls, use)
