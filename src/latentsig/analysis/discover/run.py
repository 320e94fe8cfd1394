"""From a cohort and an outcome to a validated signature."""

from dataclasses import dataclass, replace

import numpy as np

from latentsig.analysis.common.confounders import OutOfFoldScores, Suspect, announce, check_confounding, suspects_among
from latentsig.analysis.common.covariates import counting_patients_once, covariate_matrix
from latentsig.analysis.common.diagnostics import fit_calibration
from latentsig.analysis.common.export import export_signature, panel_of
from latentsig.analysis.common.latent import fit_space, prepare, require_units
from latentsig.analysis.common.outcomes import as_trait, split
from latentsig.analysis.common.sample_qc import Screened, naming_patients, screen_samples
from latentsig.analysis.common.technical_measures import measured_columns
from latentsig.analysis.discover import metrics as tallies
from latentsig.analysis.discover.cross_validation import evaluate, repeated_folds
from latentsig.analysis.discover.fit import FittedSignature, TrainingSet, fit_signature
from latentsig.analysis.discover.gene_tables import candidate_table, substitute_table
from latentsig.analysis.discover.interpretation import Knowledge, interpret
from latentsig.analysis.discover.published import paper_style
from latentsig.analysis.discover.result import Discovery
from latentsig.analysis.discover.study import Study
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive
from latentsig.genes.identifiers import is_ribosomal
from latentsig.preprocess.levelling import LEVELLED

_FEWEST_FOR_REGRESSION = 12


@dataclass(frozen=True)
class Question:
    """What is asked of a cohort; each trait follows its rows. The `others` are checked unasked.
    `measured` marks the genes that may be chosen."""

    outcome: Trait
    covariates: tuple[Trait, ...] = ()
    batch: Trait | None = None
    others: tuple[Trait, ...] = ()
    guide: Trait | None = None
    traits: tuple[Trait, ...] = ()
    measured: Array | None = None


def _require_folds(outcome: Trait, cohort: Cohort, recipe: Recipe) -> None:
    with naming_patients(cohort):
        split(outcome, cohort.groups, recipe.evaluation.folds, np.random.default_rng(0))


def design_study(
    everyone: Cohort, question: Question, recipe: Recipe, device: str, journal: Journal
) -> tuple[Screened, Study]:
    """The samples that have the outcome, as a cohort with its patients and as a study."""
    rows = question.outcome.known
    outcome = question.outcome.take(rows)
    cohort = everyone.take(rows)
    _require_folds(outcome, cohort, recipe)
    others = [column.take(rows) for column in question.others]
    screened = screen_samples(cohort, others, outcome, recipe.preprocess, journal)
    cohort = screened.cohort
    _require_folds(outcome, cohort, recipe)
    outcome = counting_patients_once(outcome, cohort.groups)
    eligible = np.ones(len(cohort.genes), bool) if question.measured is None else question.measured
    if recipe.candidates.drop_ribosomal:
        eligible = eligible & ~is_ribosomal(cohort.symbols)
    numeric = (trait.take(rows) for trait in question.traits if trait.kind == "continuous")
    return screened, Study(
        cohort.values,
        cohort.scale,
        eligible,
        cohort.groups,
        outcome,
        recipe,
        device,
        batches=question.batch.codes[rows] if question.batch else None,
        covariates=covariate_matrix([trait.take(rows) for trait in question.covariates], outcome),
        guide=question.guide.values[rows] if question.guide else None,
        traits=tuple(t for t in numeric if len(t.known) >= _FEWEST_FOR_REGRESSION and np.ptp(t.values[t.known]) > 0),
    )


def _with_shared_space(study: Study, everyone: Cohort, batch: Trait | None) -> Study:
    """As in the paper: normalisation and autoencoder see every sample, also those without the outcome."""
    rows, seed = np.arange(len(everyone.samples)), derive(study.recipe.seed, "autoencoder")
    prepared = prepare(everyone.values, rows, everyone.scale, batch.codes if batch else None, study.recipe, seed)
    return replace(study, space=fit_space(prepared, study.recipe, study.device).space)


def _final_fit(study: Study, guide: Trait | None) -> tuple[TrainingSet, FittedSignature]:
    seed, units = derive(study.recipe.seed, "final"), study.recipe.units
    training = study.training(np.arange(len(study.groups)), seed)
    if guide or not study.recipe.candidates.by_t:
        require_units(training.view.space.latent.variances, units)
    fit = fit_signature(training, study.outcome, study.recipe, seed)
    if guide and (best := np.abs(fit.ranked.association).max()) <= units.min_correlation:
        raise InputError(
            f'No unit follows the guide "{guide.name}" closely enough: the best |Spearman| is {best:.2f}, and'
            f" units.min_correlation is {units.min_correlation:g}. Lower that setting in a recipe file, or leave out"
            " --guide."
        )
    return training, fit


def _suspects(screened: Screened, question: Question, outcome: Trait, journal: Journal) -> list[Suspect]:
    cohort, rows = screened.cohort, question.outcome.known
    named = [column.take(rows) for column in (question.batch, *question.covariates) if column]
    found = [column.take(rows) for column in screened.others(question.others)]
    found += measured_columns(cohort, screened.profiles, outcome)
    suspects = suspects_among(named, outcome, cohort.groups, named=True) + suspects_among(found, outcome, cohort.groups)
    announce(suspects, outcome, journal)
    return suspects


def discover(
    everyone: Cohort, question: Question, knowledge: Knowledge, recipe: Recipe, runner: Runner, journal: Journal
) -> Discovery:
    screened, study = design_study(everyone, question, recipe, runner.device, journal)
    cohort = screened.cohort
    outcome, rows, folds = study.outcome, question.outcome.known, repeated_folds(study)
    suspects = _suspects(screened, question, outcome, journal)
    if recipe.preprocess.fit_on_all:
        study = _with_shared_space(study, everyone, question.batch)

    training, fit = _final_fit(study, question.guide)
    if training.view.space.normaliser.levels_all:
        journal.decide(LEVELLED)
    evaluation = evaluate(study, folds, runner)
    judged = evaluation.folds
    alpha = recipe.evaluation.alpha
    performance = tallies.performance_of(study, tallies.fold_scores(study, judged))
    permutation = tallies.null_of(performance, evaluation.permuted)
    panels = tallies.null_of(performance, evaluation.panels)
    observed = [OutOfFoldScores(outcome, scores) for scores in tallies.by_repeat(study, judged)]
    # Where there is no signal, there is none to explain.
    suspects = suspects if permutation.p <= alpha else []
    confounding = check_confounding(suspects, observed, evaluation.shuffled, study.groups, alpha)
    verdict = tallies.verdict_of(permutation, confounding.confounded, panels, alpha)

    view, (tested, scores) = training.view, tallies.pooled(judged)
    dropout = float(np.mean([fold.dropout for fold in judged]))
    model = export_signature(
        cohort,
        outcome,
        verdict,
        view.space.normaliser,
        panel_of(view.x[:, fit.genes], fit.genes, fit.ranked.importance[: len(fit.genes)], dropout),
        fit.predictor,
        batches=question.batch.levels[: len(view.space.normaliser.batch_shift)] if question.batch else (),
        threshold=tallies.threshold_of(outcome),
        calibration=fit_calibration(outcome.values[tested] == 1, scores[:, 0]) if outcome.kind == "binary" else None,
    )
    candidates = candidate_table(cohort, training, fit, outcome, judged)
    shown = [trait.take(rows) for trait in (question.guide, *question.traits) if trait]
    return Discovery(
        verdict=verdict,
        performance=performance,
        signature=candidates.head(len(fit.genes)),
        predictions=tallies.prediction_table(study, judged, cohort.samples),
        model=model,
        outcome=outcome,
        recipe=recipe,
        patients=len(set(cohort.groups)),
        genes_measured=view.x.shape[1],
        permutation=permutation,
        random_panels=panels,
        guide=question.guide.name if question.guide else None,
        batch=question.batch.name if question.batch else None,
        confounding=confounding,
        batches_left_out=tallies.batch_table(study, evaluation, question.batch),
        rivals=tallies.rival_table(study, judged),
        added_value=tallies.added_value(study, judged),
        paper_style=paper_style(study, view, fit, folds, runner) if recipe.evaluation.paper_style else None,
        panel_sizes=tallies.size_table(study, judged, len(candidates)),
        candidates=candidates,
        substitutes=substitute_table(cohort, training, fit),
        diagnostics=tallies.diagnostics_of(study, judged),
        regression=tallies.trait_regression(study, judged, cohort.samples),
        biology=interpret(cohort, view, fit, [*shown, as_trait(outcome)], knowledge, recipe, runner, journal),
    )
