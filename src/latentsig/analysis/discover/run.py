"""From one cohort or several, and an outcome, to a validated signature."""

from dataclasses import replace

import numpy as np

from latentsig.analysis.cohorts.family import Family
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
from latentsig.analysis.discover.verdict import assess
from latentsig.analysis.evidence.run import gather_evidence
from latentsig.core.cohort import Cohort
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe


def _search(
    design: Design, knowledge: Knowledge, runner: Runner, journal: Journal
) -> tuple[Discovery, CrossValidation]:
    cohort = design.cohort
    question = design.question
    study = design.study
    recipe = study.recipe
    partitions = repeated_folds(study)
    training, scores = fit_final(study, question.guide, journal)
    validation = cross_validate(study, partitions, runner)
    assessments = {name: assess(name, study, validation, design.suspects) for name in study.tested}

    headline = study.tested[0]
    assessment = assessments[headline]
    of_formula = assessments[FORMULA]
    data = training.data
    fit = scores.signature
    rows, predictions = validation.pooled(FORMULA)
    sums = np.vstack([fold.formula_sums for fold in validation.folds])
    formula = export_formula(scores.formula, validation.outcome.take(rows), sums, predictions, of_formula.verdict)
    stability = np.mean([np.isin(scores.formula.columns, fold.formula_genes) for fold in validation.folds], axis=0)
    if formula is not None:
        formula = replace(formula, risk=saved_risk_curve(design, validation, FORMULA))
    corrected = None if study.batches is None else question.batch
    model = export_model(cohort, data, fit, validation, assessment.verdict, corrected, formula)
    model = replace(model, risk=saved_risk_curve(design, validation, SIGNATURE))
    candidates = candidate_table(cohort, data, fit, validation)
    genes = fit.genes if headline == SIGNATURE else scores.formula.genes
    diagnostics = diagnostics_of(validation, headline, cohort.samples)
    patients = scored_patients(design, validation, headline)
    pooled = study.outcome.cohorts is not None
    signature = candidates.head(len(fit.genes)).join(memberships(data, fit.genes))
    found = Discovery(
        verdict=assessment.verdict,
        performance=assessment.performance,
        signature=signature if pooled else signature.join(effect_table(data, study.outcome, fit.genes)),
        predictions=prediction_table(validation, headline, cohort.samples),
        model=model,
        formula=FormulaResult(
            table=formula_table(cohort, scores.formula).assign(stability=stability),
            example=worked_example(cohort, scores.formula),
            predictions=prediction_table(validation, FORMULA, cohort.samples),
            verdict=of_formula.verdict,
            performance=of_formula.performance,
            permutation=of_formula.permutation,
            random_panels=of_formula.random_panels,
            diagnostics=diagnostics_of(validation, FORMULA, cohort.samples),
            saved=formula,
        ),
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
        paper_style=paper_style(study, data, fit, partitions, runner),
        panel_sizes=size_table(validation, recipe.ranking.sizes, len(candidates)),
        candidates=candidates,
        substitutes=substitute_table(cohort, training, fit),
        diagnostics=diagnostics,
        regression=trait_regression(validation, study.traits, cohort.samples),
        biology=interpret(design, data, fit, genes, knowledge, runner, journal),
        evidence=gather_evidence(patients, diagnostics.decision, question.use),
        heatmap=signature_heatmap(cohort, data, genes, study.outcome, mean_scores(validation, headline)),
        expression=listed_gene_values(cohort, data, [genes, scores.formula.genes], fit, study.outcome),
        pooling=None,
    )
    return found, validation


def discover(
    everyone: Cohort, question: Question, knowledge: Knowledge, recipe: Recipe, runner: Runner, journal: Journal
) -> Discovery:
    design = design_study(everyone, question, recipe, runner.device, journal)
    return _search(design, knowledge, runner, journal)[0]


def discover_across(
    family: Family, brief: Brief, knowledge: Knowledge, recipe: Recipe, runner: Runner, journal: Journal
) -> Discovery:
    """The same search, in which each fold is a cohort."""
    # The model's genes add nothing to a pooled formula, and would cost a forest in every permutation.
    recipe = recipe.changed({"evaluation.repeats": 1, "formula.from_model": 0})
    design = design_pooled(family, brief, recipe, runner, journal)
    found, validation = _search(design, knowledge, runner, journal)
    left_out = cohorts_left_out(design, validation)
    predictions = predictions_by_cohort(design, validation)
    patients = scored_patients(design, validation, FORMULA)
    return replace(
        found,
        evidence=evidence_across(design, patients, family.names, left_out.diagnostics.decision),
        model=replace(found.model, cohorts=family.names),
        predictions=predictions,
        diagnostics=left_out.diagnostics,
        formula=replace(found.formula, predictions=predictions, diagnostics=left_out.diagnostics),
        pooling=Pooling(design.meta, family.overlap, brief.forests, left_out),
    )
