"""The stage score as a formula, which scores one patient in any laboratory."""

from dataclasses import dataclass, replace

import numpy as np

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.performance import Performance
from latentsig.analysis.discover.candidates import TrainingSet, moderated_tests
from latentsig.analysis.discover.formula.data import formula_data, noncoding_minority
from latentsig.analysis.discover.formula.effects import gene_effects
from latentsig.analysis.discover.formula.export import export_formula
from latentsig.analysis.discover.formula.fit import FittedFormula, formula_for, training_logs
from latentsig.analysis.programs.latent import without_units
from latentsig.analysis.trend.training import GeneOrder, StagedSamples
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.fitted import Linear
from latentsig.core.recipe import FormulaSettings
from latentsig.core.signature import Formula
from latentsig.models.formula import sums_at
from latentsig.models.linear import predict_linear
from latentsig.models.ordinal import call_boundaries
from latentsig.stats.basics import basis_of, spearman
from latentsig.stats.conditional import without


@dataclass(frozen=True)
class TestedSums:
    """Samples' sums by formulas that never saw them, each measured from its formula's mean training sample."""

    stage: Trait
    sums: Array


def fit_stage_formula(samples: StagedSamples, order: GeneOrder, settings: FormulaSettings) -> FittedFormula:
    """Its effects are slopes among the disease stages, of genes that do not turn back. Slopes over all stages would
    give a formula that only tells baseline from disease."""
    kept = samples.normaliser.kept
    allowed = order.allowed[kept]
    training = TrainingSet(without_units(samples.normaliser, samples.x), allowed, samples.cohort.groups, None)
    noncoding = np.zeros(len(kept), bool)
    minority = noncoding_minority(samples.cohort.symbols[kept[allowed]])
    if minority is not None:
        noncoding[allowed] = minority
    data = formula_data(training, samples.raw, samples.qualities, noncoding, settings)

    stage = samples.stage.values[:, None]
    held_fixed = [stage == 0] if samples.covariates is None else [stage == 0, samples.covariates]
    targets = without(basis_of(np.hstack(held_fixed).astype(float)), stage - stage.mean())
    basis = basis_of(np.hstack([targets, *held_fixed]))
    effects = gene_effects(data, targets, moderated_tests(training.data, basis), settings)
    progresses = ((order.strength[kept] > 0) & (order.direction[kept] * effects.sizes[:, 0] > 0))[:, None]
    effects = replace(effects, sizes=effects.sizes * progresses, z=effects.z * progresses)
    return formula_for(effects, data, samples.stage, basis, settings, np.empty(0, np.intp), 1.0)


def among_disease_stages(stage: Trait, scores: Array) -> Performance:
    """Spearman's rho without the baseline, which any marker of disease would put in its place."""
    rows = np.flatnonzero(stage.codes > 0)
    rho = float(spearman(stage.values[rows], scores[rows]))
    return kind_of(stage).performance(stage.take(rows), rho, rho, rho)


def saved_formula(
    fitted: FittedFormula, tested: TestedSums, verdict: str, model_scores: Array, model_cuts: Array
) -> Formula | None:
    """Its scores are put on the scale of the stage model's, so that the same cuts call both."""
    sums = np.nan_to_num(training_logs(fitted.data, fitted.genes, fitted.outcome) - fitted.means) @ fitted.weights
    predictions = predict_linear(fitted.link, tested.sums + fitted.means @ fitted.weights)
    saved = export_formula(fitted, tested.stage, tested.sums, predictions, verdict)
    if saved is None:
        return None
    slope = max(model_scores.std(), 1e-6) / max(sums.std(), 1e-6)
    link = Linear(np.array([[slope]]), model_scores.mean() - slope * saved.centre, logistic=False)
    return replace(saved, link=link, cuts=sums_at(link, call_boundaries(model_cuts)))
