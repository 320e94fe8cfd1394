"""The denoising autoencoder that a recipe asks for: the sparse one, or a dense one, which alone needs JAX on a CPU."""

from collections.abc import Sequence

import msgspec
import numpy as np

from latentsig.analysis.programs.recurrence import Refit
from latentsig.core.arrays import Array, Matrix, largest, sample_rows
from latentsig.core.fitted import Encoder
from latentsig.core.recipe import AutoencoderSettings, Recipe
from latentsig.core.seeds import derive
from latentsig.models.jobs import Job, Trained
from latentsig.models.sparse import SparseJob, Start, sparse_encoder, train_sparse
from latentsig.stats.basics import normal_scores
from latentsig.stats.structure import components_above_noise, principal_axes, varimax

AnyJob = Job | SparseJob

_START_SAMPLES = 1000
# Units beyond the components that stand out from noise, for programs too small to make one.
_SPARE_UNITS = 3
_SPARE_SHARE = 0.25
# A rotated component is judged by this share of the genes at each of its ends.
_END_SHARE = 0.02


def _strongest(rotated: Array, count: int) -> Array:
    end = max(1, round(_END_SHARE * len(rotated)))
    ordered = np.sort(rotated.T, axis=1)
    return rotated[:, largest(ordered[:, -end:].mean(axis=1) - ordered[:, :end].mean(axis=1), count)]


def rotated_start(data: Matrix, settings: AutoencoderSettings) -> Start:
    """Principal components, rotated until each loads on few genes. More are rotated than are kept, since a small
    program is spread over many minor components."""
    sparse = settings.sparse
    x = data[sample_rows(data.shape[0], _START_SAMPLES)].astype(np.float32)
    varies = np.ptp(x, axis=0) > 0
    inverse_sd = varies / np.maximum(x.std(axis=0), np.float32(1e-20))
    centre = x.mean(axis=0)
    z = (normal_scores(x) if sparse.normal_scores else x - centre) * inverse_sd
    axes, shares = principal_axes(z, len(z))
    units = settings.most_units(data.shape[0])
    if not len(shares):
        return Start(np.zeros((x.shape[1], 1), np.float32), centre, inverse_sd, units)
    if settings.samples_per_unit:
        plain = components_above_noise(shares, len(z), int(varies.sum()))
        units = min(units, plain + max(_SPARE_UNITS, round(_SPARE_SHARE * plain)))

    variances = (shares * varies.sum()).astype(np.float32)
    explained = axes[:, :units] ** 2 @ variances[:units]
    focus = explained ** np.float32(sparse.focus)
    rotated = int(sparse.surplus * units)
    weights = _strongest(varimax(axes[:, :rotated] * variances[:rotated] ** 0.25), units) * focus[:, None]
    return Start(weights / np.maximum(np.linalg.norm(weights, axis=0), 1e-20), centre, focus * inverse_sd, units)


def denoiser_job(data: Matrix, settings: AutoencoderSettings, seed: int, held_out: Array | None = None) -> AnyJob:
    if settings.is_sparse:
        return SparseJob(rotated_start(data, settings), data, settings.sparse, settings.corruption, seed, held_out)
    from latentsig.models.dae import dense_job

    return dense_job(data, settings, seed, held_out)


def train_job(job: AnyJob, device: str) -> Trained:
    if isinstance(job, Job):
        from latentsig.models.training import train

        return train(job, device)
    if device == "cpu":
        return train_sparse(job)
    from latentsig.models.backend import find_device

    return train_sparse(job, find_device(device))


def train_in_batches(jobs: Sequence[AnyJob], device: str) -> list[Trained]:
    """Dense networks of one shape train as one program, which keeps a GPU busy. A sparse one takes few steps."""
    dense = [job for job in jobs if isinstance(job, Job)]
    if len(dense) < len(jobs):
        return [train_job(job, device) for job in jobs]
    from latentsig.models.training import train_together

    return train_together(dense, device)


def denoiser_encoder(job: AnyJob, trained: Trained, activation: str) -> tuple[Encoder, Array]:
    """The trained encoder, and its weights as genes x units."""
    if isinstance(job, SparseJob):
        return sparse_encoder(job, trained)
    from latentsig.models.dae import dense_encoder

    return dense_encoder(job, trained, activation)


def denoiser_refit(recipe: Recipe, units: int, device: str) -> Refit:
    """Fits as many `units` to other samples."""
    settings = msgspec.structs.replace(recipe.autoencoder, units=units, samples_per_unit=0)

    def refit(x: Array, name: str) -> Array:
        job = denoiser_job(x, settings, derive(recipe.seed, "refit", name))
        return denoiser_encoder(job, train_job(job, device), settings.activation)[1]

    return refit
