"""Testing a stage score on the half of the patients that chose none of its genes."""

from itertools import pairwise

import numpy as np
import pandas as pd
import scipy

from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.common.outcomes.levels import confusion_table
from latentsig.analysis.common.performance import Diagnostics
from latentsig.analysis.common.replicates import patient_means
from latentsig.analysis.discover.formula.data import RawSamples
from latentsig.analysis.trend.formula import TestedSums, among_disease_stages, fit_stage_formula
from latentsig.analysis.trend.gene_tests import shapes_of
from latentsig.analysis.trend.result import HeldOut
from latentsig.analysis.trend.stage_score import fit_scorer, score_size
from latentsig.analysis.trend.training import GeneOrder, StagedSamples
from latentsig.core.arrays import Array
from latentsig.core.errors import InputError
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.models.ordinal import stage_features, stage_probabilities, stage_scores
from latentsig.models.vae import COLLAPSED_BELOW
from latentsig.preprocess.normalise import normalise
from latentsig.stats.association import slope_test, welch_difference
from latentsig.stats.resampling import assign_folds

SCORES = ("mean z-score", "VAE posterior mean", "formula")
_FEWEST_TO_HALVE = 4
_FEWEST_TO_TRAIN = 2


def _steps(levels: tuple[str, ...], codes: Array, scores: Array) -> pd.DataFrame:
    """Each score's difference between adjacent levels, with its 95% interval."""
    rows = []
    for name, column in zip(SCORES, scores.T, strict=True):
        for code, (lower, upper) in enumerate(pairwise(levels)):
            before = column[codes == code]
            after = column[codes == code + 1]
            if min(len(before), len(after)) > 1:
                difference, error, df = welch_difference(before, after)
                margin = error * scipy.special.stdtrit(df, 0.975)
                rows.append((name, lower, upper, difference, difference - margin, difference + margin))
    return pd.DataFrame(rows, columns=["score", "from", "to", "difference", "low", "high"])


def _halves(comparison: Comparison, seed: int) -> tuple[Comparison, Array] | None:
    """The training half, and the other half's rows. None where a level is too small to halve."""
    if min(comparison.patients_by_level().values()) < _FEWEST_TO_HALVE:
        return None
    codes = comparison.levels.codes
    held = assign_folds(codes, comparison.cohort.groups, 2, generator(seed, "halves")) == 1
    training = comparison.take(np.flatnonzero(~held))
    disease_stages = set(codes[held]) - {0}
    if min(training.patients_by_level().values()) < _FEWEST_TO_TRAIN or len(disease_stages) < 2:
        return None
    return training, np.flatnonzero(held)


def validate_held_out(comparison: Comparison, wanted: Array, recipe: Recipe, device: str) -> HeldOut | None:
    """Choose genes and train on half the patients; test the slope on stage in the other half's disease samples.
    None where the patients are too few. `wanted` marks the cohort's genes."""
    halves = _halves(comparison, recipe.seed)
    if halves is None:
        return None
    training, rows = halves
    try:
        tested = shapes_of(training, wanted, recipe)
    except InputError:
        # Half the patients can be too few for the covariates, though all of them were not.
        return None
    samples = StagedSamples.of(training, recipe)
    order = GeneOrder.of(tested, wanted)
    scorer = fit_scorer(samples, order, score_size(order, recipe.trend.score_genes), recipe, device)
    formula = fit_stage_formula(samples, order, recipe.formula)
    cohort = comparison.cohort
    x = normalise(scorer.normaliser, cohort.values, rows, columns=scorer.places)
    raw = RawSamples(cohort.values, rows, scorer.normaliser.kept, cohort.scale)
    sums = formula.centred_sums([raw])
    scores = np.hstack([stage_features(scorer.model, x)[:, : len(SCORES) - 1], sums])

    stage = comparison.levels.take(rows)
    calls = stage_probabilities(stage_scores(scorer.model, x), scorer.model.cuts).argmax(axis=1)
    codes = stage.codes
    covariates = np.empty((len(rows), 0)) if comparison.covariates is None else comparison.covariates[rows]
    first, means = patient_means(cohort.groups[rows], codes, np.hstack([scores, covariates]))
    mean_scores, mean_covariates = np.hsplit(means, [len(SCORES)])
    stages = codes[first]
    diseased = stages > 0
    slope, t, df = slope_test(mean_scores[diseased], stages[diseased], mean_covariates[diseased])
    tests = pd.DataFrame(
        {"score": SCORES, "slope": slope, "t": t, "p": scipy.special.stdtr(df, -t), "patients": diseased.sum()}
    )
    levels = comparison.levels.levels
    table = pd.DataFrame({"sample": cohort.samples[rows], "level": np.array(levels, object)[codes]})
    return HeldOut(
        passed=bool(tests["p"].iat[0] <= recipe.trend.alpha),
        tests=tests,
        steps=_steps(levels, stages, mean_scores),
        scores=table.assign(**dict(zip(SCORES, scores.T, strict=True))),
        divergence=scorer.divergence,
        collapsed=scorer.divergence < COLLAPSED_BELOW,
        classifier=Diagnostics(confusion=confusion_table(stage, calls)),
        formula_sums=TestedSums(stage, sums),
        formula_performance=among_disease_stages(stage.take(first), mean_scores[:, -1]),
    )
