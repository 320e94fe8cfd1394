"""The variational autoencoder (Kingma and Welling 2014).

A sample's loss is half its squared error summed over genes, plus the KL divergence of its posterior from N(0, 1).
A mean over genes would let the KL term collapse the posterior.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from latentsig.core.arrays import Array, Matrix
from latentsig.core.fitted import Encoder
from latentsig.core.recipe import VaeSettings
from latentsig.core.seeds import generator
from latentsig.models.encoding import forward
from latentsig.models.jobs import Job, Trained
from latentsig.models.training import padded_genes

# Past this, one sample with extreme values overflows exp() and ends the training.
_LOG_VARIANCE_LIMIT = 10.0
# A posterior this close to the prior, in nats a sample, says nothing about the sample.
COLLAPSED_BELOW = 0.1


def _posterior(layers: Any, x: Any) -> tuple[Any, Any, Any]:
    """Each sample's posterior mean, SD and KL divergence, by latent dimension."""
    xp = x.__array_namespace__()
    out = forward(layers, x)
    latent = out.shape[1] // 2
    mean = out[:, :latent]
    log_variance = xp.clip(out[:, latent:], -_LOG_VARIANCE_LIMIT, _LOG_VARIANCE_LIMIT)
    deviation = xp.exp(log_variance / 2)
    divergence = (mean**2 + xp.exp(log_variance) - 1 - log_variance) / 2
    return mean, deviation, divergence


@dataclass(frozen=True)
class Variational:
    """Parameters are (encoder layers, decoder layers)."""

    def losses(self, params: Any, x: Any, genes: Any, knobs: Any, noise: Callable[..., Any] | None = None) -> Any:
        encoder, decoder = params
        z, deviation, divergence = _posterior(encoder, x)
        if noise is not None:
            z += deviation * jax.scipy.special.ndtri(noise(z.shape))
        squared_error = jnp.sum((forward(decoder, z) - x) ** 2 * genes, axis=1)
        return squared_error / 2 + divergence.sum(axis=1)

    def gradient(self, params: Any, x: Any, weight: Any, genes: Any, knobs: Any, noise: Callable[..., Any]) -> Any:
        return jax.grad(lambda at: weight @ self.losses(at, x, genes, knobs, noise))(params)


def _glorot(widths: list[int], random: np.random.Generator) -> list[tuple[Array, Array]]:
    """Layers with weights uniform within sqrt(6 / (inputs + outputs)) (Glorot and Bengio 2010), and zero biases."""
    layers = []
    for inputs, outputs in pairwise(widths):
        weights = random.uniform(-1, 1, (inputs, outputs)) * np.sqrt(6 / (inputs + outputs))
        layers.append((weights.astype(np.float32), np.zeros(outputs, np.float32)))
    return layers


def vae_job(data: Matrix, settings: VaeSettings, seed: int, held_out: Array | None = None) -> Job:
    random = generator(seed, "weights")
    genes = padded_genes(data.shape[1])
    encoder = _glorot([genes, *settings.hidden, 2 * settings.latent], random)
    decoder = _glorot([settings.latent, *reversed(settings.hidden), genes], random)
    return Job(Variational(), (encoder, decoder), (), data, settings.training, seed, held_out)


def _unpadded(job: Job, trained: Trained) -> list[tuple[Array, Array]]:
    (weights, bias), *rest = trained.params[0]
    return [(weights[: job.data.shape[1]], bias), *rest]


def vae_encoder(job: Job, trained: Trained) -> Encoder:
    """The map from genes to posterior means."""
    *hidden, (weights, bias) = _unpadded(job, trained)
    latent = len(bias) // 2
    to_means = (weights[:, :latent], bias[:latent])
    return Encoder((*hidden, to_means), "linear")


def vae_posterior(job: Job, trained: Trained, x: Array) -> tuple[Array, Array, Array]:
    """Posterior means, SDs and KL divergences of `x`, each samples x latent dimensions."""
    return _posterior(_unpadded(job, trained), x)
