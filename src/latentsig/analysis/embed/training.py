"""Training either autoencoder on a cohort, which may be too large for memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.variable_genes import choose_variable_genes
from latentsig.analysis.programs.denoisers import AnyJob, denoiser_encoder, denoiser_job, train_in_batches, train_job
from latentsig.core.arrays import Array, Matrix, sample_rows
from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError
from latentsig.core.fitted import Encoder, Normaliser
from latentsig.core.parallel import Runner, checkpoint
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.models.encoding import encode
from latentsig.models.jobs import Job, Trained
from latentsig.preprocess.normalise import MOST_FITTED, normalise
from latentsig.stats.basics import correlation

_MOST_CELLS_IN_MEMORY = 1 << 26
_FEWEST_PATIENTS = 6


@dataclass(frozen=True)
class NetworkInputs:
    """What the network sees of some rows: these `columns` of the normaliser's genes. `sample` holds the `sampled`
    rows in memory."""

    normaliser: Normaliser
    columns: Array
    data: Matrix
    sample: Array
    sampled: Array
    held_out: Array | None

    @property
    def genes(self) -> Array:
        return self.normaliser.kept[self.columns]

    @property
    def levelled(self) -> bool:
        return self.normaliser.levels_all


def require_patients(cohort: Cohort) -> None:
    patients = len(set(cohort.groups))
    if patients < _FEWEST_PATIENTS:
        raise InputError(f"{cohort.source}: {patients} patients are too few to embed. Give {_FEWEST_PATIENTS} or more.")


def recipe_for(model: str, recipe: Recipe) -> Recipe:
    """A VAE takes standardised genes under any recipe."""
    if model != "vae":
        return recipe
    return recipe.changed({"preprocess.standardise": True, "preprocess.min_max": False, "autoencoder.loss": "squared"})


def inputs_of(cohort: Cohort, rows: Array, held_out: Array | None, recipe: Recipe) -> NetworkInputs:
    variable = choose_variable_genes(
        cohort.values, rows, cohort.scale, recipe.preprocess, recipe.autoencoder.genes, most_probed=MOST_FITTED
    )
    normaliser = variable.normaliser
    columns = variable.columns
    sample = variable.probe.take(columns, axis=1)
    data: Matrix
    if variable.probed_all:
        data = sample
    elif len(rows) * len(columns) <= _MOST_CELLS_IN_MEMORY:
        data = variable.matrix()
    else:
        data = variable.lazy
    held_out_x = None if held_out is None else normalise(normaliser, cohort.values, held_out, columns=columns)
    return NetworkInputs(normaliser, columns, data, sample, rows[sample_rows(len(rows), len(sample))], held_out_x)


def split_inputs(cohort: Cohort, recipe: Recipe, split: int) -> NetworkInputs:
    """A random split of the patients, with normalisation fitted on the larger part alone."""
    rows = sample_rows(len(cohort.samples), MOST_FITTED)
    patients = generator(recipe.seed, "split", split).permutation(np.unique(cohort.groups[rows]))
    count = max(1, round(recipe.tuning.held_out * len(patients)))
    held = np.isin(cohort.groups[rows], patients[:count])
    return inputs_of(cohort, rows[~held], rows[held], recipe)


def job_of(model: str, data: Matrix, recipe: Recipe, seed: int, held_out: Array | None = None) -> AnyJob:
    if model == "vae":
        from latentsig.models.vae import vae_job

        return vae_job(data, recipe.vae, seed, held_out)
    return denoiser_job(data, recipe.autoencoder, seed, held_out)


def encoder_of(model: str, job: AnyJob, trained: Trained, recipe: Recipe, x: Array) -> tuple[Encoder, Array]:
    """The encoder and its gene weights. A deep encoder has none of its own, and gets each gene's correlation."""
    if model == "dae" or not isinstance(job, Job):
        return denoiser_encoder(job, trained, recipe.autoencoder.activation)
    from latentsig.models.vae import vae_encoder

    encoder = vae_encoder(job, trained)
    return encoder, correlation(x, encode(encoder, x))


def _train_one(device: str, job: AnyJob) -> Trained:
    checkpoint()
    return train_job(job, device)


def train_all(jobs: Sequence[AnyJob], runner: Runner, label: str) -> list[Trained]:
    if runner.device == "gpu" and all(isinstance(job.data, np.ndarray) for job in jobs):
        return train_in_batches(jobs, runner.device)
    return runner.map(_train_one, runner.device, jobs, label)
