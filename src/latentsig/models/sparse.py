"""The sparse denoising autoencoder, whose units are gene programs.

The decoder W has a weight for each gene and unit. The encoder is tied to it: S is W soft-thresholded, so that a unit
reads only its strongest genes, and the code of a masked sample x* is h = x* S (S'S)^-1, scaled to variance 1. Training
takes Newton steps for W on |x - h W'|^2 + ridge |W|^2, and S follows.

That loss hardly changes when units are rotated, so much depends on the start. The arithmetic is written once, for
NumPy's arrays and for JAX's on a GPU.
"""

from dataclasses import dataclass
from functools import cache, partial
from math import ceil
from typing import Any

import numpy as np

from latentsig.core.arrays import Array, Matrix
from latentsig.core.fitted import Encoder
from latentsig.core.parallel import checkpoint
from latentsig.core.recipe import SparseSettings
from latentsig.core.seeds import generator
from latentsig.models.jobs import Trained

# Keeps S'S invertible where two units come to read the same genes.
_OVERLAP_RIDGE = 0.01
# Among a few genes that all load alike, none would pass the threshold.
_HIGHEST_THRESHOLD = 0.5
_TINY = 1e-20
_MASK_LEVELS = 256


@dataclass(frozen=True)
class Start:
    """The network sees (x - `centre`) x `scale`. `weights` is genes x units, with fewer columns than `units` if the
    samples span no more."""

    weights: Array
    centre: Array
    scale: Array
    units: int


@dataclass(frozen=True)
class SparseJob:
    """Where `held_out` is given, the mean loss on both sets is recorded after every epoch."""

    start: Start
    data: Matrix
    settings: SparseSettings
    corruption: float
    seed: int
    held_out: Array | None = None


def thresholded(weights: Any, threshold: float) -> Any:
    """S: each column shrunk toward zero by `threshold` times its RMS, and of length 1."""
    xp = weights.__array_namespace__()
    sizes = xp.abs(weights)
    cut = xp.minimum(threshold * xp.sqrt(xp.mean(weights**2, axis=0)), _HIGHEST_THRESHOLD * xp.max(sizes, axis=0))
    kept = xp.sign(weights) * xp.maximum(sizes - cut, 0)
    return kept / xp.sqrt(xp.sum(kept**2, axis=0) + _TINY)


def _reading(weights: Any, threshold: float) -> tuple[Any, Any]:
    """S and (S'S)^-1."""
    xp = weights.__array_namespace__()
    sparse = thresholded(weights, threshold)
    return sparse, xp.linalg.inv(sparse.T @ sparse + _OVERLAP_RIDGE * xp.eye(sparse.shape[1], dtype=sparse.dtype))


def _code_deviations(codes: Any) -> Any:
    return (codes**2).mean(axis=0) ** 0.5 + _TINY


def newton_step(weights: Any, x: Any, seen: Any, threshold: float, ridge: float, rate: float) -> Any:
    """`seen` marks the inputs that are not masked."""
    xp = weights.__array_namespace__()
    sparse, unmixing = _reading(weights, threshold)
    codes = (x * seen) @ sparse @ unmixing
    codes = codes / _code_deviations(codes)
    curvature = codes.T @ codes / len(x) + ridge * xp.eye(codes.shape[1], dtype=codes.dtype)
    optimum = x.T @ (codes @ xp.linalg.inv(curvature) / len(x))
    return weights + rate * (optimum - weights)


@cache
def _compiled_step() -> Any:
    import jax

    def step(*arguments: Any) -> Any:
        # A GPU would otherwise multiply in TensorFloat-32, and differ from the CPU in the third digit.
        with jax.default_matmul_precision("highest"):
            return newton_step(*arguments)

    return jax.jit(step)


def _losses(job: SparseJob, weights: Array, held_out: Array) -> list[float]:
    """Half the squared error of a sample, without noise, and in the units of the inputs, which all networks share."""
    scale = job.start.scale
    sparse, unmixing = _reading(weights, job.settings.threshold)
    sets = [x - job.start.centre for x in (job.data[:], held_out)]
    codes = [x * scale @ sparse @ unmixing for x in sets]
    decoder = weights.T / _code_deviations(codes[0])[:, None] / np.where(scale > 0, scale, np.inf)
    return [float(((x - own @ decoder) ** 2).sum() / 2 / len(x)) for x, own in zip(sets, codes, strict=True)]


def train_sparse(job: SparseJob, device: Any = None) -> Trained:
    """On a JAX `device`, or else by NumPy. Data that are not an array are read a batch at a time."""
    settings = job.settings
    samples, genes = job.data.shape
    batches = ceil(samples / settings.batch)
    epochs = settings.epochs
    if settings.max_steps:
        epochs = min(epochs, max(1, settings.max_steps // batches))
    step = newton_step
    place: Any = np.asarray
    if device is not None:
        import jax

        step = _compiled_step()
        place = partial(jax.device_put, device=device)

    def inputs(rows: Array) -> Any:
        x = place(job.data[rows]) - place(job.start.centre)
        x *= place(job.start.scale)
        return x

    random = generator(job.seed, "training")
    whole = inputs(np.arange(samples)) if batches == 1 else None
    weights = place(job.start.weights)
    curves = np.zeros((epochs, 2))
    for curve in curves:
        checkpoint()
        for rows in np.array_split(random.permutation(samples), batches):
            draws = np.frombuffer(random.bytes(len(rows) * genes), np.uint8).reshape(len(rows), genes)
            seen = place(draws >= int(job.corruption * _MASK_LEVELS))
            x = inputs(np.sort(rows)) if whole is None else whole
            weights = step(weights, x, seen, settings.threshold, settings.ridge, settings.rate)
        if job.held_out is not None:
            curve[:] = _losses(job, np.asarray(weights), job.held_out)
    return Trained(np.asarray(weights), curves)


def sparse_encoder(job: SparseJob, trained: Trained) -> tuple[Encoder, Array]:
    """The encoder, with the input's scale folded in, and the decoder's weights. The strongest unit comes first."""
    start = job.start
    weights = trained.params[:, np.argsort(-(trained.params**2).sum(axis=0), kind="stable")]
    sparse, unmixing = _reading(weights, job.settings.threshold)
    empty_units = ((0, 0), (0, start.units - weights.shape[1]))
    reading = np.pad(start.scale[:, None] * sparse @ unmixing, empty_units)
    return Encoder(((reading, -start.centre @ reading),), "linear"), np.pad(weights, empty_units)
