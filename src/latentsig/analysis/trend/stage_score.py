"""Scoring samples along the stages: the held-out validation, the saved stage model, and the paper's separate VAEs."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from latentsig.analysis.common.export import export_signature, panel_of
from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.trend.gene_tests import TrendTests, shapes_of
from latentsig.analysis.trend.result import HeldOut, Reproduction
from latentsig.core.arrays import Array, largest
from latentsig.core.errors import InputError
from latentsig.core.fitted import Normaliser, StageModel
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive, generator
from latentsig.core.signature import Signature
from latentsig.models.ordinal import fit_ordinal, stage_features, stage_scores
from latentsig.models.training import train
from latentsig.models.vae import COLLAPSED_BELOW, vae_encoder, vae_job, vae_posterior
from latentsig.preprocess.normalise import fit_normaliser, normalise
from latentsig.stats.association import slope_test, welch_difference
from latentsig.stats.basics import correlation, mean_by, spearman
from latentsig.stats.resampling import assign_folds

SCORES = ("mean z-score", "VAE posterior mean")
_FEWEST_TO_HALVE = 4


@dataclass(frozen=True)
class StageScore:
    """`places` are the genes' columns after normalisation, and `x` the training samples on them."""

    normaliser: Normaliser
    places: Array
    strength: Array
    x: Array
    model: StageModel
    divergence: float


def fit_scorer(
    comparison: Comparison, tested: TrendTests, allowed: Array, count: int, recipe: Recipe, device: str
) -> StageScore:
    """One VAE and an ordinal classifier on the `count` allowed genes that progress most clearly."""
    cohort, rows = comparison.cohort, np.arange(len(comparison.cohort.samples))
    normaliser, _ = fit_normaliser(cohort.values, rows, cohort.scale, recipe.preprocess.gene_wise())
    usable = np.flatnonzero(allowed & np.isin(tested.genes, normaliser.kept))
    if not len(usable):
        raise InputError(
            "The two cohorts share none of the tested genes. Give --annotation, so that ids can be matched."
        )
    chosen = usable[largest(tested.shapes.strength[usable], count)]
    places = normaliser.kept.searchsorted(tested.genes[chosen])
    x = normalise(normaliser, cohort.values, rows, columns=places)
    directions = tested.shapes.direction[chosen] / np.maximum(x.std(axis=0), 1e-6).astype(np.float64)
    z = (x * directions).astype(np.float32)

    job = vae_job(z, recipe.vae, derive(recipe.seed, "vae"))
    trained = train(job, device)
    means, _, divergence = vae_posterior(job, trained, z)
    encoder = vae_encoder(job, trained).flipped(np.where(correlation(means, z.mean(axis=1)) < 0, -1, 1))
    model = StageModel(directions, encoder, np.empty(0), np.empty(0))
    weights, cuts = fit_ordinal(stage_features(model, x), comparison.levels.codes)
    strength = np.maximum(tested.shapes.strength[chosen], 0.1)
    return StageScore(
        normaliser,
        places,
        strength,
        x,
        replace(model, weights=weights, cuts=cuts),
        float(divergence.sum(axis=1).mean()),
    )


def _steps(levels: tuple[str, ...], codes: Array, scores: Array) -> pd.DataFrame:
    rows = []
    for name, column in zip(SCORES, scores.T, strict=True):
        for (k, lower), (_, upper) in pairwise(enumerate(levels)):
            if min((codes == k).sum(), (codes == k + 1).sum()) > 1:
                difference, error, df = welch_difference(column[codes == k], column[codes == k + 1])
                margin = error * stdtrit(df, 0.975)
                rows.append((name, lower, upper, difference, difference - margin, difference + margin))
    return pd.DataFrame(rows, columns=["score", "from", "to", "difference", "low", "high"])


def validate_held_out(comparison: Comparison, wanted: Array, recipe: Recipe, device: str) -> HeldOut | None:
    """Choose genes and train on half the patients; test the slope on stage in the other half's disease samples.
    None where a level is too small to halve. `wanted` marks the cohort's genes."""
    cohort, codes = comparison.cohort, comparison.levels.codes
    if min(comparison.patients_by_level().values()) < _FEWEST_TO_HALVE:
        return None
    held = assign_folds(codes, cohort.groups, 2, generator(recipe.seed, "halves")) == 1
    training, rows = comparison.take(np.flatnonzero(~held)), np.flatnonzero(held)
    if min(training.patients_by_level().values()) < 2 or len(set(codes[rows]) - {0}) < 2:
        return None
    try:
        tested = shapes_of(training, wanted, recipe)
    except InputError:
        # Half the patients can be too few for the covariates, though all of them were not.
        return None
    scorer = fit_scorer(training, tested, wanted[tested.genes], recipe.trend.score_genes, recipe, device)
    scores = stage_features(scorer.model, normalise(scorer.normaliser, cohort.values, rows, columns=scorer.places))[
        :, :2
    ]

    adjusted = np.empty((len(rows), 0)) if comparison.covariates is None else comparison.covariates[rows]
    first, merged = mean_by(np.column_stack([cohort.groups[rows], codes[rows]]), np.hstack([scores, adjusted]))
    stages = codes[rows][first]
    ill = stages > 0
    slope, t, df = slope_test(merged[ill, :2], stages[ill], merged[ill, 2:])
    tests = pd.DataFrame({"score": SCORES, "slope": slope, "t": t, "p": stdtr(df, -t), "patients": ill.sum()})
    levels = comparison.levels.levels
    table = pd.DataFrame({"sample": cohort.samples[rows], "level": np.array(levels, object)[codes[rows]]})
    return HeldOut(
        passed=bool(tests["p"].iat[0] <= recipe.trend.alpha),
        tests=tests,
        steps=_steps(levels, stages, merged[:, :2]),
        scores=table.assign(**dict(zip(SCORES, scores.T, strict=True))),
        divergence=scorer.divergence,
        collapsed=scorer.divergence < COLLAPSED_BELOW,
    )


def stage_signature(comparison: Comparison, scorer: StageScore, verdict: str, seed: int) -> Signature:
    x, stage = scorer.x, comparison.levels
    lost = generator(seed, "dropout").random((20, x.shape[1])) < 0.25
    rho = [spearman(stage.values, stage_scores(scorer.model, np.where(mask, 0, x))) for mask in (False, *lost)]
    panel = panel_of(x, scorer.places, scorer.strength, float(rho[0] - np.mean(rho[1:])) / 0.25)
    return export_signature(comparison.cohort, stage, verdict, scorer.normaliser, panel, scorer.model)


def reproduce_separate_vaes(comparison: Comparison, calls: Array, recipe: Recipe, device: str) -> Reproduction | None:
    """One VAE for each direction and level, on the published calls' z-scores, and Welch tests between adjacent
    levels."""
    cohort, codes, levels = comparison.cohort, comparison.levels.codes, comparison.levels.levels
    values, latents, tests = cohort.values[:], [], []
    depth = np.maximum(np.nansum(values, axis=1, keepdims=True), 1) if cohort.scale == "counts" else 1
    for direction, sign in (("down", -1), ("up", 1)):
        if not (calls == sign).any():
            continue
        z = values[:, calls == sign] / depth
        z = np.nan_to_num((z - np.nanmean(z, axis=0)) / np.nanstd(z, axis=0))
        means = []
        for k, level in enumerate(levels):
            job = vae_job(z[codes == k], recipe.vae, derive(recipe.seed, direction, k))
            mean, deviation, _ = vae_posterior(job, train(job, device), z[codes == k])
            means.append(mean[:, 0].astype(np.float64))
            found = {"direction": direction, "level": level, "sample": cohort.samples[codes == k]}
            latents.append(pd.DataFrame(found | {"mean": mean[:, 0], "sd": deviation[:, 0]}))
        for k in range(1, len(levels)):
            difference, error, df = welch_difference(means[k - 1], means[k])
            tests.append((direction, levels[k - 1], levels[k], difference, 2 * stdtr(df, -abs(difference) / error)))
    if not latents:
        return None
    return Reproduction(
        pd.concat(latents, ignore_index=True),
        pd.DataFrame(tests, columns=["direction", "from", "to", "difference", "p"]),
    )
