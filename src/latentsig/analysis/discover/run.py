"""From a cohort and an outcome to a validated signature."""

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.discover.cross_validation import cross_validate, repeated_folds
from latentsig.analysis.discover.design import Question, design_study, find_suspects, with_shared_space
from latentsig.analysis.discover.final import export_model, fit_final
from latentsig.analysis.discover.formula.export import export_formula, formula_table, worked_example
from latentsig.analysis.discover.interpretation import Knowledge, interpret
from latentsig.analysis.discover.published import paper_style
from latentsig.analysis.discover.result import Discovery, FormulaResult
from latentsig.analysis.discover.scores import FORMULA, SIGNATURE
from latentsig.analysis.discover.tables.compared import apply_published, compared_table
from latentsig.analysis.discover.tables.genes import candidate_table, substitute_table
from latentsig.analysis.discover.tables.performance import added_value, batch_table, rival_table, size_table
from latentsig.analysis.discover.tables.predictions import diagnostics_of, prediction_table, trait_regression
from latentsig.analysis.discover.verdict import assess
from latentsig.core.cohort import Cohort
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe


def discover(
    everyone: Cohort, question: Question, knowledge: Knowledge, recipe: Recipe, runner: Runner, journal: Journal
) -> Discovery:
    screened, study = design_study(everyone, question, recipe, runner.device, journal)
    partitions = repeated_folds(study)
    suspects = find_suspects(screened, question, study.outcome, journal)
    published = apply_published(question.compared, screened.cohort, journal)
    if recipe.preprocess.fit_on_all:
        study = with_shared_space(study, everyone, question.batch)
    training, scores = fit_final(study, question.guide, journal)
    validation = cross_validate(study, partitions, runner)
    assessment = assess(SIGNATURE, study, validation, suspects)
    of_formula = assess(FORMULA, study, validation, suspects)

    cohort = screened.cohort
    data = training.data
    fit = scores.signature
    formula = export_formula(scores.formula, validation, of_formula.verdict)
    model = export_model(cohort, data, fit, validation, assessment.verdict, question.batch, formula)
    candidates = candidate_table(cohort, data, fit, validation)
    traits = question.with_outcome(question.guide, *question.traits)
    traits.append(kind_of(study.outcome).as_trait(study.outcome))
    return Discovery(
        verdict=assessment.verdict,
        performance=assessment.performance,
        signature=candidates.head(len(fit.genes)),
        predictions=prediction_table(validation, SIGNATURE, cohort.samples),
        model=model,
        formula=FormulaResult(
            table=formula_table(cohort, scores.formula, validation),
            example=worked_example(cohort, scores.formula),
            predictions=prediction_table(validation, FORMULA, cohort.samples),
            verdict=of_formula.verdict,
            performance=of_formula.performance,
            permutation=of_formula.permutation,
            random_panels=of_formula.random_panels,
            diagnostics=diagnostics_of(validation, FORMULA),
            saved=formula,
        ),
        compared=compared_table(published, model, validation, recipe.formula),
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
        rivals=rival_table(validation),
        added_value=added_value(validation),
        paper_style=paper_style(study, data, fit, partitions, runner),
        panel_sizes=size_table(validation, recipe.ranking.sizes, len(candidates)),
        candidates=candidates,
        substitutes=substitute_table(cohort, training, fit),
        diagnostics=diagnostics_of(validation, SIGNATURE),
        regression=trait_regression(validation, study.traits, cohort.samples),
        biology=interpret(cohort, data, fit, traits, knowledge, recipe, runner, journal),
    )
