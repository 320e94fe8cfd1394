"""The dense, tied-weight denoising autoencoder (Vincent et al. 2008).

y = f(s W x* + b) encodes the corrupted input x*, and z = g(W'y + b') decodes it. With a linear g and half the squared
error, or a sigmoid g and cross-entropy, the loss has the gradient z - x at g's input, so a step computes no logarithm.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from latentsig.core.arrays import Array, Matrix
from latentsig.core.fitted import Encoder
from latentsig.core.recipe import AutoencoderSettings
from latentsig.core.seeds import generator
from latentsig.models.encoding import activate
from latentsig.models.jobs import Job, Trained
from latentsig.models.training import padded_genes


@dataclass(frozen=True)
class Denoiser:
    """Parameters are (W as units x genes, b, b'); knobs are (corruption, input scale)."""

    activation: str
    loss: str
    biases: bool
    noise: str

    def _corrupt(self, x: Any, genes: Any, corruption: Any, noise: Callable[..., Any]) -> Any:
        hit = noise(x.shape) < corruption
        if self.noise == "mask":
            return jnp.where(hit, 0, x / (1 - corruption))
        return jnp.where(hit, noise(x.shape, 1) * genes, x)

    def gradient(self, params: Any, x: Any, weight: Any, genes: Any, knobs: Any, noise: Callable[..., Any]) -> Any:
        weights, bias, decoder_bias = params

        def to_units(rows: Any) -> Any:
            # For a single row, XLA would copy the transposed weights at every step.
            return (weights @ rows[0])[None] if len(rows) == 1 else rows @ weights.T

        corruption = knobs[0]
        input_scale = knobs[1]

        def corrupted() -> Any:
            return self._corrupt(x, genes, corruption, noise) * input_scale

        def intact() -> Any:
            return x * input_scale

        # The branch also makes XLA store the corrupted row; otherwise it hashes the noise again for every unit.
        seen = jax.lax.cond(corruption > 0, corrupted, intact)
        y, through_activation = jax.vjp(partial(activate, self.activation), to_units(seen) + bias)
        output = "linear" if self.loss == "squared" else "sigmoid"
        z = activate(output, y @ weights + decoder_bias)
        error = (z - x) * genes * weight[:, None]
        (back,) = through_activation(to_units(error))
        # As outer products, one sample's terms fuse into the update and make one pass over the weights, not three.
        tied = y.T * error + back.T * seen if len(x) == 1 else y.T @ error + back.T @ seen
        if not self.biases:
            return tied, jnp.zeros_like(bias), jnp.zeros_like(decoder_bias)
        return tied, back.sum(axis=0), error.sum(axis=0)

    def losses(self, params: Any, x: Any, genes: Any, knobs: Any) -> Any:
        weights, bias, decoder_bias = params
        input_scale = knobs[1]
        y = activate(self.activation, x * input_scale @ weights.T + bias)
        decoded = y @ weights + decoder_bias
        if self.loss == "squared":
            return ((decoded - x) ** 2 / 2) @ genes
        return (jax.nn.softplus(decoded) - x * decoded) @ genes


def _scale(rule: tuple[float, float], genes: int) -> float:
    factor, power = rule
    return factor / genes**power


def dense_job(data: Matrix, settings: AutoencoderSettings, seed: int, held_out: Array | None = None) -> Job:
    samples, genes = data.shape
    units = settings.most_units(samples)
    init_scale = _scale(settings.init_scale, genes)
    input_scale = _scale(settings.input_scale, genes)
    random = generator(seed, "weights")
    shape = (units, genes)
    draws = random.normal(size=shape) if settings.init == "normal" else random.uniform(-1, 1, shape)
    weights = np.zeros((units, padded_genes(genes)), np.float32)
    weights[:, :genes] = init_scale * draws
    bias = np.zeros(units, np.float32)
    decoder_bias = np.zeros(weights.shape[1], np.float32)
    params = (weights, bias, decoder_bias)
    model = Denoiser(settings.activation, settings.loss, settings.biases, settings.noise)
    return Job(model, params, (settings.corruption, input_scale), data, settings.training, seed, held_out)


def dense_encoder(job: Job, trained: Trained, activation: str) -> tuple[Encoder, Array]:
    """The trained encoder, with the input scale folded in, and the weights as genes x units."""
    weights, bias, _ = trained.params
    weights = np.ascontiguousarray(weights[:, : job.data.shape[1]].T)
    _, input_scale = job.knobs
    layer = (weights * np.float32(input_scale), bias)
    return Encoder((layer,), activation), weights
