"""The final model: fitted on all samples, and packed with what cross-validation learnt about it."""

import numpy as np

from latentsig.analysis.common.export import export_signature, panel_of
from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.discover.candidates import TrainingSet
from latentsig.analysis.discover.cross_validation import CrossValidation
from latentsig.analysis.discover.fit import FittedSignature
from latentsig.analysis.discover.scores import FittedScores, fit_scores
from latentsig.analysis.discover.study import SIGNATURE, Study
from latentsig.analysis.programs.latent import TrainingData, require_units
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive
from latentsig.core.signature import Formula, Signature, Verdict
from latentsig.preprocess.levelling import LEVELLED


def _require_guided_unit(fit: FittedSignature, guide: Trait, recipe: Recipe) -> None:
    best = np.abs(fit.ranked.association).max()
    least = recipe.units.min_correlation
    if best <= least:
        raise InputError(
            f'No unit follows the guide "{guide.name}" closely enough: the best |Spearman| is {best:.2f}, and'
            f" units.min_correlation is {least:g}. Lower that setting in a recipe file, or leave out --guide."
        )


def fit_final(study: Study, guide: Trait | None, journal: Journal) -> tuple[TrainingSet, FittedScores]:
    recipe = study.recipe
    seed = derive(recipe.seed, "final")
    rows = np.arange(len(study.groups))
    training = study.training(rows, seed)
    latent_space = training.data.latent_space
    if guide or not recipe.candidates.by_t:
        require_units(latent_space.latent.variances, recipe.units)
    scores = fit_scores(study.formula_data(training, rows), study.outcome, recipe, seed)
    if guide:
        _require_guided_unit(scores.signature, guide, recipe)
    if latent_space.normaliser.levels_all:
        journal.decide(LEVELLED)
    return training, scores


def export_model(
    cohort: Cohort,
    data: TrainingData,
    fit: FittedSignature,
    validation: CrossValidation,
    verdict: Verdict,
    batch: Trait | None,
    formula: Formula | None,
) -> Signature:
    outcome = validation.outcome
    kind = kind_of(outcome)
    normaliser = data.latent_space.normaliser
    dropout = float(np.mean([fold.dropout for fold in validation.folds]))
    rows, out_of_fold = validation.pooled(SIGNATURE)
    return export_signature(
        cohort,
        outcome,
        verdict,
        normaliser,
        panel_of(data.x.take(fit.genes, axis=1), fit.genes, fit.importance, dropout),
        fit.predictor,
        batches=batch.levels[: len(normaliser.batch_shift)] if batch else (),
        threshold=kind.threshold(outcome),
        calibration=kind.calibration(outcome.take(rows), out_of_fold),
        formula=formula,
        risk_cuts=tuple(kind.cut_points(outcome, out_of_fold).tolist()) if kind.risk_groups else (),
    )
