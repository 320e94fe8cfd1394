"""The monotone-lncRNA paper's own steps: its filter, and one VAE for each direction and level."""

import numpy as np
import pandas as pd
import scipy

from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.trend.result import Reproduction
from latentsig.core.arrays import Array, blocks, column_deviations
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive
from latentsig.models.training import train
from latentsig.models.vae import vae_job, vae_posterior
from latentsig.stats.association import welch_difference
from latentsig.stats.monotone import Filtered, published_filter


def _depths(values: Array) -> Array:
    return np.maximum(np.nansum(values, axis=1, keepdims=True), 1)


def published_calls(comparison: Comparison, wanted: Array, recipe: Recipe) -> Filtered:
    """The paper's filter on every gene that varies: values as supplied (CPM for counts), z-scored, with no
    covariate."""
    cohort = comparison.cohort
    values = cohort.values[:]
    calls = np.zeros(len(wanted), int)
    varying = np.flatnonzero(wanted & (np.fmax.reduce(values) > np.fmin.reduce(values)))
    if not len(varying):
        return Filtered(calls, 0)
    z = values.take(varying, axis=1)
    if cohort.scale == "counts":
        z *= 1e6 / _depths(values)
    for part in blocks(z.shape[1], len(z)):
        block = z[:, part]
        block -= np.nanmean(block, axis=0)
        np.nan_to_num(block, copy=False)
        block /= np.maximum(column_deviations(block), 1e-30)
    filtered = published_filter(z, comparison.levels.codes, recipe.trend.published_q)
    calls[varying] = filtered.calls
    return Filtered(calls, filtered.shared)


def reproduce_separate_vaes(comparison: Comparison, calls: Array, recipe: Recipe, device: str) -> Reproduction | None:
    """One VAE for each direction and level, on the published calls' z-scores, and Welch tests between adjacent
    levels. None unless the recipe asks for it."""
    if not recipe.trend.published_headline or not calls.any():
        return None
    cohort = comparison.cohort
    codes = comparison.levels.codes
    levels = comparison.levels.levels
    values = cohort.values[:]
    depths = _depths(values) if cohort.scale == "counts" else 1
    latents = []
    tests = []
    for direction, sign in (("down", -1), ("up", 1)):
        if not (calls == sign).any():
            continue
        z = values[:, calls == sign] / depths
        z = np.nan_to_num((z - np.nanmean(z, axis=0)) / np.nanstd(z, axis=0))
        means = []
        for code, level in enumerate(levels):
            rows = codes == code
            job = vae_job(z[rows], recipe.vae, derive(recipe.seed, direction, code))
            mean, deviation, _ = vae_posterior(job, train(job, device), z[rows])
            means.append(mean[:, 0].astype(np.float64))
            names = {"direction": direction, "level": level, "sample": cohort.samples[rows]}
            latents.append(pd.DataFrame(names | {"mean": mean[:, 0], "sd": deviation[:, 0]}))
        for code in range(1, len(levels)):
            difference, error, df = welch_difference(means[code - 1], means[code])
            p = 2 * scipy.special.stdtr(df, -abs(difference) / error)
            tests.append((direction, levels[code - 1], levels[code], difference, p))
    return Reproduction(
        pd.concat(latents, ignore_index=True),
        pd.DataFrame(tests, columns=["direction", "from", "to", "difference", "p"]),
    )
