"""From one cohort or several, and an outcome, to a validated signature."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from latentsig.analysis.cohorts.family import Family
from latentsig.analysis.common.performance import Diagnostics
from latentsig.analysis.discover.candidates import TrainingSet
from latentsig.analysis.discover.cross_validation import CrossValidation, cross_validate, repeated_folds
from latentsig.analysis.discover.design import Design, design_study
from latentsig.analysis.discover.final import export_model, fit_final
from latentsig.analysis.discover.formula.export import export_formula, formula_table, worked_example
from latentsig.analysis.discover.inputs import Brief, Question
from latentsig.analysis.discover.interpretation import Knowledge, interpret
from latentsig.analysis.discover.pooled.design import design_pooled
from latentsig.analysis.discover.pooled.results import cohorts_left_out, predictions_by_cohort
from latentsig.analysis.discover.programs import memberships
from latentsig.analysis.discover.published import paper_style
from latentsig.analysis.discover.result import Discovery, FormulaResult, Pooling
from latentsig.analysis.discover.scores import FittedScores
from latentsig.analysis.discover.study import FORMULA, SIGNATURE
from latentsig.analysis.discover.tables.compared import compared_table
from latentsig.analysis.discover.tables.evidence import evidence_across, mean_scores, saved_risk_curve, scored_patients
from latentsig.analysis.discover.tables.genes import (
    candidate_table,
    effect_table,
    listed_gene_values,
    signature_heatmap,
    substitute_table,
)
from latentsig.analysis.discover.tables.performance import added_value, batch_table, rival_table, size_table
from latentsig.analysis.discover.tables.predictions import diagnostics_of, prediction_table, trait_regression
from latentsig.analysis.discover.verdict import Assessment, assess
from latentsig.analysis.evidence.result import Evidence
from latentsig.analysis.evidence.run import gather_evidence
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe


@dataclass(frozen=True)
class _Search:
    """The scores fitted to all samples, and their cross-validation."""

    partitions: list[Array]
    training: TrainingSet
    scores: FittedScores
    validation: CrossValidation
    assessments: dict[str, Assessment]


@dataclass(frozen=True)
class _Headline:
    """What the held-out samples show of the headline score. Several cohorts are judged one by one, and pooled."""

    predictions: pd.DataFrame
    diagnostics: Diagnostics
    evidence: Evidence


def _search(design: Design, runner: Runner, journal: Journal) -> _Search:
    study = design.study
    partitions = repeated_folds(study)
    training, scores = fit_final(study, design.question.guide, journal)
    validation = cross_validate(study, partitions, runner)
    assessments = {name: assess(name, study, validation, design.suspects) for name in study.tested}
    return _Search(partitions, training, scores, validation, assessments)


def _formula_result(
    design: Design, search: _Search, predictions: pd.DataFrame, diagnostics: Diagnostics
) -> FormulaResult:
    validation = search.validation
    fitted = search.scores.formula
    assessment = search.assessments[FORMULA]
    rows, held_out = validation.pooled(FORMULA)
    sums = np.vstack([fold.formula_sums for fold in validation.folds])
    saved = export_formula(fitted, validation.outcome.take(rows), sums, held_out, assessment.verdict)
    if saved is not None:
        saved = replace(saved, risk=saved_risk_curve(design, validation, FORMULA))
    stability = np.mean([np.isin(fitted.columns, fold.formula_genes) for fold in validation.folds], axis=0)
    return FormulaResult(
        table=formula_table(design.cohort, fitted).assign(stability=stability),
        example=worked_example(design.cohort, fitted),
        predictions=predictions,
        verdict=assessment.verdict,
        performance=assessment.performance,
        permutation=assessment.permutation,
        random_panels=assessment.random_panels,
        diagnostics=diagnostics,
        saved=saved,
    )


def _discovery(
    design: Design,
    search: _Search,
    judged: _Headline,
    formula: FormulaResult,
    knowledge: Knowledge,
    runner: Runner,
    journal: Journal,
) -> Discovery:
    cohort = design.cohort
    question = design.question
    study = design.study
    recipe = study.recipe
    validation = search.validation
    scores = search.scores
    headline = study.tested[0]
    assessment = search.assessments[headline]
    data = search.training.data
    fit = scores.signature
    corrected = None if study.batches is None else question.batch
    model = export_model(cohort, data, fit, validation, assessment.verdict, corrected, formula.saved)
    model = replace(model, risk=saved_risk_curve(design, validation, SIGNATURE))
    candidates = candidate_table(cohort, data, fit, validation)
    genes = fit.genes if headline == SIGNATURE else scores.formula.genes
    pooled = study.outcome.cohorts is not None
    signature = candidates.head(len(fit.genes)).join(memberships(data, fit.genes))
    return Discovery(
        verdict=assessment.verdict,
        performance=assessment.performance,
        signature=signature if pooled else signature.join(effect_table(data, study.outcome, fit.genes)),
        predictions=judged.predictions,
        model=model,
        formula=formula,
        compared=compared_table(design.published, model, validation, recipe.formula),
        outcome=study.outcome,
        recipe=recipe,
        patients=len(set(cohort.groups)),
        genes_measured=data.x.shape[1],
        permutation=assessment.permutation,
        random_panels=assessment.random_panels,
        guide=question.guide.name if question.guide else None,
        batch=question.batch.name if question.batch else None,
        confounding=assessment.confounding,
        batches_left_out=batch_table(validation, SIGNATURE, question.batch),
        rivals=rival_table(validation, headline),
        added_value=added_value(validation),
        paper_style=paper_style(study, data, fit, search.partitions, runner),
        panel_sizes=size_table(validation, recipe.ranking.sizes, len(candidates)),
        candidates=candidates,
        substitutes=substitute_table(cohort, search.training, fit),
        diagnostics=judged.diagnostics,
        regression=trait_regression(validation, study.traits, cohort.samples),
        biology=interpret(design, data, fit, genes, knowledge, runner, journal),
        evidence=judged.evidence,
        heatmap=signature_heatmap(cohort, data, genes, study.outcome, mean_scores(validation, headline)),
        expression=listed_gene_values(cohort, data, [genes, scores.formula.genes], fit, study.outcome),
        pooling=None,
    )


def discover(
    everyone: Cohort, question: Question, knowledge: Knowledge, recipe: Recipe, runner: Runner, journal: Journal
) -> Discovery:
    design = design_study(everyone, question, recipe, runner.device, journal)
    search = _search(design, runner, journal)
    validation = search.validation
    samples = design.cohort.samples
    diagnostics = diagnostics_of(validation, SIGNATURE, samples)
    evidence = gather_evidence(
        scored_patients(design, validation, SIGNATURE), diagnostics.decision, design.question.use
    )
    judged = _Headline(prediction_table(validation, SIGNATURE, samples), diagnostics, evidence)
    formula = _formula_result(
        design, search, prediction_table(validation, FORMULA, samples), diagnostics_of(validation, FORMULA, samples)
    )
    return _discovery(design, search, judged, formula, knowledge, runner, journal)


def discover_across(
    family: Family, brief: Brief, knowledge: Knowledge, recipe: Recipe, runner: Runner, journal: Journal
) -> Discovery:
    """The same search, in which each fold is a cohort."""
    # The model's genes add nothing to a pooled formula, and would cost a forest in every permutation.
    recipe = recipe.changed({"evaluation.repeats": 1, "formula.from_model": 0})
    design = design_pooled(family, brief, recipe, runner, journal)
    search = _search(design, runner, journal)
    validation = search.validation
    left_out = cohorts_left_out(design, validation)
    patients = scored_patients(design, validation, FORMULA)
    evidence = evidence_across(design, patients, family.names, left_out.diagnostics.decision)
    judged = _Headline(predictions_by_cohort(design, validation), left_out.diagnostics, evidence)
    formula = _formula_result(design, search, judged.predictions, judged.diagnostics)
    found = _discovery(design, search, judged, formula, knowledge, runner, journal)
    return replace(
        found,
        model=replace(found.model, cohorts=family.names),
        pooling=Pooling(design.meta, family.overlap, brief.forests, left_out),
    )
