"""The label-free half of a signature: normalisation and latent units, fitted on training samples alone."""

from dataclasses import dataclass, replace

import numpy as np

from latentsig.analysis.common.variable_genes import choose_variable_genes
from latentsig.analysis.programs.denoisers import AnyJob, denoiser_encoder, denoiser_job, train_job
from latentsig.core.arrays import Array, Matrix, Rows, largest, sums_of_squares
from latentsig.core.errors import InputError
from latentsig.core.fitted import Encoder, Normaliser
from latentsig.core.recipe import Recipe, UnitSettings
from latentsig.models.encoding import encode
from latentsig.models.jobs import Trained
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

    def units(self, x: Rows) -> Array:
        return encode(self.encoder, x.take(self.columns, axis=1))


@dataclass(frozen=True)
class LatentSpace:
    normaliser: Normaliser
    latent: LatentUnits


@dataclass(frozen=True)
class TrainingData:
    """Normalised training samples and their units. `squares` is each gene's sum of squares about its mean."""

    latent_space: LatentSpace
    x: Rows
    units: Array
    squares: Array

    def take(self, rows: Array) -> "TrainingData":
        return training_data(self.latent_space, self.x[rows])


def training_data(latent_space: LatentSpace, x: Rows) -> TrainingData:
    return TrainingData(latent_space, x, latent_space.latent.units(x), sums_of_squares(x))


def without_units(normaliser: Normaliser, x: Rows) -> TrainingData:
    none = np.empty(0, np.intp)
    latent = LatentUnits(none, Encoder((), "linear"), np.empty((0, 0)), np.empty(0), none)
    return TrainingData(LatentSpace(normaliser, latent), x, np.empty((len(x), 0)), sums_of_squares(x))


def _distinct(units: Array, variances: Array, settings: UnitSettings) -> Array:
    """Each set of near copies is represented by its most variable member."""
    alike = np.abs(correlation(units, units)) > settings.merge_above
    varying = int((variances >= max(settings.min_variance, 1e-30)).sum())
    kept: list[int] = []
    for unit in largest(variances, varying):
        if not alike[unit, kept].any():
            kept.append(unit)
    return np.sort(np.array(kept, np.intp))


def latent_of(columns: Array, encoder: Encoder, weights: Array, x: Array, settings: UnitSettings) -> LatentUnits:
    """Tidy a trained encoder, given rows `x` of its inputs."""
    if settings.fix_signs and encoder.activation != "sigmoid":
        signs = np.where((weights**3).sum(axis=0) < 0, -1, 1).astype(np.float32)
        encoder = encoder.flipped(signs)
        weights = weights * signs
    units = encode(encoder, x).astype(np.float64)
    variances = units.var(axis=0, ddof=1)
    return LatentUnits(columns, encoder, weights, variances, _distinct(units, variances, settings))


@dataclass(frozen=True)
class Prepared:
    """Normalised training samples, and the autoencoder that is still to be trained on their `columns`."""

    normaliser: Normaliser
    x: Rows
    columns: Array
    job: AnyJob


def prepare(values: Matrix, rows: Array, scale: str, batches: Array | None, recipe: Recipe, seed: int) -> Prepared:
    variable = choose_variable_genes(
        values, rows, scale, recipe.preprocess, recipe.autoencoder.genes, most_probed=len(rows), batches=batches
    )
    job = denoiser_job(variable.matrix(), recipe.autoencoder, seed)
    return Prepared(variable.normaliser, variable.probe, variable.columns, job)


def fit_space(prepared: Prepared, recipe: Recipe, device: str, trained: Trained | None = None) -> TrainingData:
    """Train the autoencoder, unless it was `trained` in a batch with others."""
    job = prepared.job
    encoder, weights = denoiser_encoder(job, trained or train_job(job, device), recipe.autoencoder.activation)
    latent = latent_of(prepared.columns, encoder, weights, job.data[:], recipe.units)
    return training_data(LatentSpace(prepared.normaliser, latent), prepared.x)


def with_components(data: TrainingData, settings: UnitSettings) -> TrainingData:
    """The same samples with principal components in the autoencoder's place."""
    columns = data.latent_space.latent.columns
    x = data.x.take(columns, axis=1)
    axes, _ = principal_axes(x, data.units.shape[1])
    no_bias = np.zeros(axes.shape[1], np.float32)
    projection = Encoder(((axes, no_bias),), "linear")
    latent = latent_of(columns, projection, axes, x, settings)
    return replace(data, latent_space=LatentSpace(data.latent_space.normaliser, latent), units=latent.units(data.x))


def require_units(variances: Array, settings: UnitSettings) -> None:
    if variances.max() < max(settings.min_variance, 1e-30):
        raise InputError(
            f"No unit varies: the largest variance is {variances.max():.2g}, and units.min_variance is"
            f" {settings.min_variance:g}. Lower that setting in a recipe file. Under the published recipe this is"
            " usual, because the differences between genes' means dwarf the variation within a gene; --recipe default"
            " centres the genes."
        )
