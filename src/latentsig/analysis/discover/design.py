"""From a question about a cohort to a study: its samples, patients, eligible genes and possible confounders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from latentsig.analysis.common.confounders import Suspect, announce, suspects_among
from latentsig.analysis.common.covariates import covariate_matrix
from latentsig.analysis.common.outcomes import kind_of, stratified_folds
from latentsig.analysis.common.replicates import counting_patients_once
from latentsig.analysis.common.sample_qc import naming_patients, screen_samples
from latentsig.analysis.common.technical_measures import measured_columns
from latentsig.analysis.discover.formula.data import noncoding_minority
from latentsig.analysis.discover.inputs import Question
from latentsig.analysis.discover.study import Study
from latentsig.analysis.discover.tables.compared import Applied, apply_published
from latentsig.analysis.programs.latent import fit_space, prepare
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.journal import Journal
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive
from latentsig.genes.identifiers import is_ribosomal

_FEWEST_FOR_REGRESSION = 12


@dataclass(frozen=True)
class Design:
    """`cohort` holds the study's samples. `suspects` may confound it, `technical` columns describe how its samples were
    handled, and `published` are the sums of other signatures."""

    cohort: Cohort
    question: Question
    study: Study
    suspects: list[Suspect]
    technical: list[Trait]
    published: Applied


def _require_folds(outcome: Trait, cohort: Cohort, recipe: Recipe) -> None:
    with naming_patients(cohort):
        stratified_folds(outcome, cohort.groups, recipe.evaluation.folds, np.random.default_rng(0))


def _eligible_genes(cohort: Cohort, question: Question, recipe: Recipe) -> Array:
    eligible = np.ones(len(cohort.genes), bool) if question.measured is None else question.measured
    if recipe.candidates.drop_ribosomal:
        return eligible & ~is_ribosomal(cohort.symbols)
    return eligible


def _can_be_regressed(trait: Trait) -> bool:
    values = trait.values[trait.known]
    return kind_of(trait).is_quantity and len(values) >= _FEWEST_FOR_REGRESSION and np.ptp(values) > 0


def study_of(cohort: Cohort, question: Question, recipe: Recipe, device: str) -> Study:
    """`cohort` holds the samples that have the outcome."""
    rows = question.outcome.known
    outcome = counting_patients_once(question.outcome.take(rows), cohort.groups)
    return Study(
        cohort.values,
        cohort.scale,
        _eligible_genes(cohort, question, recipe),
        cohort.groups,
        outcome,
        recipe,
        device,
        batches=question.batch.codes[rows] if question.batch else None,
        covariates=covariate_matrix(question.with_outcome(*question.covariates), outcome),
        guide=question.guide.values[rows] if question.guide else None,
        traits=tuple(filter(_can_be_regressed, question.with_outcome(*question.traits))),
        noncoding=noncoding_minority(cohort.symbols),
    )


def suspects_of(named: Sequence[Trait], unasked: Sequence[Trait], study: Study) -> list[Suspect]:
    """The columns that the user named, and those of the others that follow the outcome."""
    suspects = suspects_among(named, study.outcome, study.groups, named=True)
    return suspects + suspects_among(unasked, study.outcome, study.groups)


def technical_among(named: Sequence[Trait], unasked: Sequence[Trait], question: Question) -> list[Trait]:
    batch = question.batch.name if question.batch else None
    return [column for column in (*named, *unasked) if column.role == "technical" or column.name == batch]


def _with_shared_space(study: Study, everyone: Cohort, batch: Trait | None) -> Study:
    """As in the paper: normalisation and autoencoder see every sample, also those without the outcome."""
    rows = np.arange(len(everyone.samples))
    batches = batch.codes if batch else None
    seed = derive(study.recipe.seed, "autoencoder")
    prepared = prepare(everyone.values, rows, everyone.scale, batches, study.recipe, seed)
    return replace(study, shared_space=fit_space(prepared, study.recipe, study.device).latent_space)


def design_study(everyone: Cohort, question: Question, recipe: Recipe, device: str, journal: Journal) -> Design:
    rows = question.outcome.known
    outcome = question.outcome.take(rows)
    cohort = everyone.take(rows)
    _require_folds(outcome, cohort, recipe)
    screened = screen_samples(cohort, question.with_outcome(*question.others), outcome, recipe.preprocess, journal)
    cohort = screened.cohort
    _require_folds(outcome, cohort, recipe)
    study = study_of(cohort, question, recipe, device)
    named = question.with_outcome(question.batch, *question.covariates)
    unasked = question.with_outcome(*screened.others(question.others))
    unasked += measured_columns(cohort, screened.profiles, study.outcome)
    suspects = suspects_of(named, unasked, study)
    announce(suspects, study.outcome, journal)
    published = apply_published(question.compared, [cohort], journal)
    if recipe.preprocess.fit_on_all:
        study = _with_shared_space(study, everyone, question.batch)
    return Design(cohort, question, study, suspects, technical_among(named, unasked, question), published)
