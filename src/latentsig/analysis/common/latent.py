"""The label-free half of a signature: normalisation and latent units, fitted on training samples alone."""

from dataclasses import dataclass, replace

import numpy as np

from latentsig.core.arrays import Array, Matrix, column_deviations, largest
from latentsig.core.errors import InputError
from latentsig.core.fitted import Encoder, Normaliser
from latentsig.core.recipe import Recipe, UnitSettings
from latentsig.models.dae import denoiser_encoder, denoiser_job
from latentsig.models.encoding import encode
from latentsig.models.training import Job, Trained, train
from latentsig.preprocess.normalise import fit_and_normalise, most_variable
from latentsig.stats.basics import correlation
from latentsig.stats.structure import principal_axes


@dataclass(frozen=True)
class LatentUnits:
    """Units over `columns` of the normalised matrix. `weights` is columns x units; `usable` are the units that vary
    and repeat no earlier one."""

    columns: Array
    encoder: Encoder
    weights: Array
    variances: Array
    usable: Array

    @property
    def names(self) -> Array:
        return np.array([f"H{unit + 1}" for unit in range(len(self.variances))], object)

    def units(self, x: Array) -> Array:
        return encode(self.encoder, x.take(self.columns, axis=1))


@dataclass(frozen=True)
class LatentSpace:
    normaliser: Normaliser
    latent: LatentUnits


@dataclass(frozen=True)
class TrainingData:
    """Training samples in a space. `squares` is each gene's sum of squares about its mean."""

    space: LatentSpace
    x: Array
    units: Array
    squares: Array

    def take(self, rows: Array) -> "TrainingData":
        return view_of(self.space, self.x[rows])


def view_of(space: LatentSpace, x: Array) -> TrainingData:
    return TrainingData(space, x, space.latent.units(x), column_deviations(x).astype(np.float64) ** 2 * len(x))


def _distinct(units: Array, variances: Array, settings: UnitSettings) -> Array:
    """Each set of near copies is represented by its most variable member."""
    alike, kept = np.abs(correlation(units, units)) > settings.merge_above, list[int]()
    for unit in largest(variances, int((variances >= max(settings.min_variance, 1e-30)).sum())):
        if not alike[unit, kept].any():
            kept.append(unit)
    return np.sort(np.array(kept, np.intp))


def latent_of(columns: Array, encoder: Encoder, weights: Array, x: Array, settings: UnitSettings) -> LatentUnits:
    """Tidy a trained encoder, given rows `x` of its inputs."""
    if settings.fix_signs and encoder.activation != "sigmoid":
        signs = np.where((weights**3).sum(axis=0) < 0, -1, 1).astype(np.float32)
        encoder, weights = encoder.flipped(signs), weights * signs
    units = encode(encoder, x).astype(np.float64)
    variances = units.var(axis=0, ddof=1)
    return LatentUnits(columns, encoder, weights, variances, _distinct(units, variances, settings))


@dataclass(frozen=True)
class Prepared:
    """Normalised training samples, and the autoencoder that is still to be trained on their `columns`."""

    normaliser: Normaliser
    x: Array
    columns: Array
    job: Job


def prepare(values: Matrix, rows: Array, scale: str, batches: Array | None, recipe: Recipe, seed: int) -> Prepared:
    normaliser, x = fit_and_normalise(values, rows, scale, recipe.preprocess, batches)
    columns = most_variable(normaliser, x, recipe.autoencoder.genes)
    return Prepared(normaliser, x, columns, denoiser_job(x.take(columns, axis=1), recipe.autoencoder, seed))


def fit_space(prepared: Prepared, recipe: Recipe, device: str, trained: Trained | None = None) -> TrainingData:
    """Train the autoencoder, unless it was `trained` in a batch with others."""
    job = prepared.job
    encoder, weights = denoiser_encoder(job, trained or train(job, device), recipe.autoencoder.activation)
    latent = latent_of(prepared.columns, encoder, weights, job.data[:], recipe.units)
    return view_of(LatentSpace(prepared.normaliser, latent), prepared.x)


def with_components(view: TrainingData, settings: UnitSettings) -> TrainingData:
    """The same samples with principal components in the autoencoder's place."""
    columns = view.space.latent.columns
    x = view.x.take(columns, axis=1)
    axes, _ = principal_axes(x, view.units.shape[1])
    latent = latent_of(columns, Encoder(((axes, np.zeros(axes.shape[1], np.float32)),), "linear"), axes, x, settings)
    return replace(view, space=LatentSpace(view.space.normaliser, latent), units=latent.units(view.x))


def require_units(variances: Array, settings: UnitSettings) -> None:
    if variances.max() < max(settings.min_variance, 1e-30):
        raise InputError(
            f"No unit varies: the largest variance is {variances.max():.2g}, and units.min_variance is"
            f" {settings.min_variance:g}. Lower that setting in a recipe file. Under the published recipe this is"
            " usual, since each gene's mean level swamps its variation; --recipe default centres the genes."
        )
