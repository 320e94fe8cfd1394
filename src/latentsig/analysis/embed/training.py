"""Training either autoencoder on a cohort, which may be too large for memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from latentsig.core.arrays import Array, LazyRows, Matrix, sample_rows
from latentsig.core.cohort import Cohort
from latentsig.core.fitted import Encoder
from latentsig.core.parallel import Runner, checkpoint
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.models.dae import denoiser_encoder, denoiser_job
from latentsig.models.encoding import encode
from latentsig.models.training import Job, Trained, train, train_together
from latentsig.models.vae import vae_encoder, vae_job
from latentsig.preprocess.normalise import MOST_FITTED, fit_normaliser, most_variable, normalise
from latentsig.stats.basics import correlation

_MOST_CELLS_IN_MEMORY = 1 << 26


@dataclass(frozen=True)
class Inputs:
    """What the network sees of some rows. `sample` is a selection of them, in memory."""

    genes: Array
    data: Matrix
    sample: Array
    held_out: Array | None
    levelled: bool


def inputs_of(cohort: Cohort, rows: Array, held_out: Array | None, recipe: Recipe) -> Inputs:
    fitted, x = fit_normaliser(cohort.values, rows, cohort.scale, recipe.preprocess)
    probe = normalise(fitted, cohort.values, rows[sample_rows(len(rows), MOST_FITTED)]) if x is None else x
    columns = most_variable(fitted, probe, recipe.autoencoder.genes)
    sample = probe.take(columns, axis=1)
    data: Matrix = LazyRows(
        (len(rows), len(columns)), lambda at: normalise(fitted, cohort.values, rows[at], columns=columns)
    )
    if len(rows) * len(columns) <= _MOST_CELLS_IN_MEMORY or x is not None:
        data = data[:] if x is None else sample
    tested = None if held_out is None else normalise(fitted, cohort.values, held_out, columns=columns)
    return Inputs(fitted.kept[columns], data, sample, tested, fitted.levels_all)


def split_inputs(cohort: Cohort, recipe: Recipe, split: int) -> Inputs:
    """A random split of the patients, with normalisation fitted on the larger part alone."""
    rows = sample_rows(len(cohort.samples), MOST_FITTED)
    patients = generator(recipe.seed, "split", split).permutation(np.unique(cohort.groups[rows]))
    held = np.isin(cohort.groups[rows], patients[: max(1, round(recipe.tuning.held_out * len(patients)))])
    return inputs_of(cohort, rows[~held], rows[held], recipe)


def job_of(model: str, data: Matrix, recipe: Recipe, seed: int, held_out: Array | None = None) -> Job:
    return (
        vae_job(data, recipe.vae, seed, held_out)
        if model == "vae"
        else denoiser_job(data, recipe.autoencoder, seed, held_out)
    )


def encoder_of(model: str, job: Job, trained: Trained, recipe: Recipe, x: Array) -> tuple[Encoder, Array]:
    """The encoder and its gene weights. A deep encoder has none of its own, and gets each gene's correlation."""
    if model == "dae":
        return denoiser_encoder(job, trained, recipe.autoencoder.activation)
    encoder = vae_encoder(job, trained)
    return encoder, correlation(x, encode(encoder, x))


def _train_one(device: str, job: Job) -> Trained:
    checkpoint()
    return train(job, device)


def train_all(jobs: Sequence[Job], runner: Runner, label: str) -> list[Trained]:
    if runner.device == "gpu" and all(isinstance(job.data, np.ndarray) for job in jobs):
        return train_together(jobs, runner.device)
    return runner.map(_train_one, runner.device, jobs, label)
