"""The training loop of the dense and the variational autoencoder. A whole run compiles to one program."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from latentsig.core.arrays import Array, blocks
from latentsig.core.errors import InputError
from latentsig.core.seeds import generator
from latentsig.models.backend import find_device
from latentsig.models.jobs import Job, Model, Trained, epoch_count

# Shapes are rounded up to these, so that the folds of a run share one compilation.
_ROW_STEP = 16
_GENE_STEP = 64
_STREAMED_CELLS = 1 << 24
_BATCHED_CELLS = 1 << 29


def _round_up(count: int, step: int) -> int:
    return ceil(count / step) * step


def padded_genes(genes: int) -> int:
    return _round_up(genes, _GENE_STEP)


def _uniform(seed: Any, shape: tuple[int, int], stream: int = 0) -> Any:
    """Draws in (0, 1) from a hash of each cell's position. It fuses into the loop that uses it, where `jax.random`
    would cost more than the matrix products."""
    rows = jax.lax.broadcasted_iota(jnp.uint32, shape, 0)
    columns = jax.lax.broadcasted_iota(jnp.uint32, shape, 1)
    z = seed + rows * jnp.uint32(0x9E3779B1) + (columns * 4 + stream) * jnp.uint32(0x85EBCA77)
    z = (z ^ (z >> 16)) * jnp.uint32(0x7FEB352D)
    z = (z ^ (z >> 15)) * jnp.uint32(0x846CA68B)
    top_bits = (z >> 9).astype(jnp.int32).astype(jnp.float32)
    return (top_bits + 0.5) * 2.0**-23


def _optimiser(name: str, rate: Any, beta2: float) -> Any:
    return optax.adam(rate, b2=beta2) if name == "adam" else optax.sgd(rate)


def _epochs(model: Model, optimiser: str, beta2: float, inputs: dict[str, Any]) -> Any:
    """Run a plan of epochs x steps x rows, where -1 marks padding."""
    descent = _optimiser(optimiser, inputs["rate"], beta2)
    data = inputs["data"]
    genes = inputs["genes"]
    knobs = inputs["knobs"]

    def step(carry: Any, planned: Any) -> Any:
        params, state = carry
        rows, seed = planned
        real = (rows >= 0).astype(jnp.float32)
        gradient = model.gradient(params, data[rows], real / real.sum(), genes, knobs, partial(_uniform, seed))
        updates, state = descent.update(gradient, state)
        return (optax.apply_updates(params, updates), state), None

    def epoch(carry: Any, planned: Any) -> Any:
        carry, _ = jax.lax.scan(step, carry, planned)
        if inputs["watched"] is None:
            return carry, jnp.zeros(2)
        rows, shares = inputs["watched"]
        params, _ = carry
        return carry, shares @ model.losses(params, rows, genes, knobs)

    state = descent.init(inputs["params"]) if inputs["state"] is None else inputs["state"]
    return jax.lax.scan(epoch, (inputs["params"], state), (inputs["plan"], inputs["seeds"]))


@partial(jax.jit, static_argnums=(0, 1, 2, 3), compiler_options={"xla_cpu_prefer_vector_width": 512})
def _compiled(model: Model, optimiser: str, beta2: float, batched: bool, inputs: dict[str, Any]) -> Any:
    run = partial(_epochs, model, optimiser, beta2)
    # A GPU would otherwise multiply in TensorFloat-32, and differ from the CPU in the third digit.
    with jax.default_matmul_precision("highest"):
        return jax.vmap(run)(inputs) if batched else run(inputs)


def _pad(x: Array) -> Array:
    padded = np.zeros((_round_up(len(x), _ROW_STEP), padded_genes(x.shape[1])), np.float32)
    padded[: len(x), : x.shape[1]] = x
    return padded


def _inputs(job: Job, x: Array, epochs: int, random: np.random.Generator) -> dict[str, Any]:
    data = _pad(x)
    training = job.training
    batch = min(training.batch, len(data))
    plan: Array = np.full((epochs, _round_up(len(x), batch)), -1, np.int32)
    plan[:, : len(x)] = np.arange(len(x))
    if training.shuffle:
        plan[:, : len(x)] = random.permuted(plan[:, : len(x)], axis=1)
    plan = plan.reshape(epochs, -1, batch)
    watched = None
    if job.held_out is not None:
        rows = _pad(np.vstack([x, job.held_out]))
        shares = np.zeros((2, len(rows)), np.float32)
        shares[0, : len(x)] = 1 / len(x)
        shares[1, len(x) : len(x) + len(job.held_out)] = 1 / len(job.held_out)
        watched = rows, shares
    rate = training.rate
    if training.rate_over_samples:
        rate /= job.data.shape[0]
    return {
        "params": job.params,
        "state": None,
        "knobs": np.array(job.knobs, np.float32),
        "rate": np.float32(rate),
        "data": data,
        "genes": (np.arange(data.shape[1]) < x.shape[1]).astype(np.float32),
        "plan": plan,
        "seeds": random.integers(2**32, size=plan.shape[:2], dtype=np.uint32),
        "watched": watched,
    }


def _run(job: Job, inputs: dict[str, Any], device: str, batched: bool = False) -> Any:
    with jax.default_device(find_device(device)):
        return jax.device_get(_compiled(job.model, job.training.optimiser, job.training.beta2, batched, inputs))


def _checked(params: Any, curves: Array) -> Trained:
    if not all(np.isfinite(array).all() for array in jax.tree.leaves(params)):
        raise InputError("The autoencoder's training diverged. Lower its training.rate in a recipe file.")
    return Trained(params, curves)


def _whole(job: Job) -> dict[str, Any]:
    epochs = epoch_count(job.data.shape[0], job.training)
    return _inputs(job, job.data[:], epochs, generator(job.seed, "training"))


def _stream(job: Job, device: str) -> Trained:
    samples, genes = job.data.shape
    random = generator(job.seed, "training")
    params = job.params
    state = None
    batches_a_chunk = max(1, _STREAMED_CELLS // genes // job.training.batch)
    chunk = batches_a_chunk * job.training.batch
    curves = np.zeros((epoch_count(samples, job.training), 2))
    for curve in curves:
        order = random.permutation(samples) if job.training.shuffle else np.arange(samples)
        for start in range(0, samples, chunk):
            rows = np.sort(order[start : start + chunk])
            inputs = _inputs(job, job.data[rows], 1, random) | {"params": params, "state": state}
            (params, state), losses = _run(job, inputs, device)
            curve += losses[0] * len(rows) / samples
    return _checked(params, curves)


def train(job: Job, device: str = "cpu") -> Trained:
    if not isinstance(job.data, np.ndarray):
        return _stream(job, device)
    (params, _), curves = _run(job, _whole(job), device)
    return _checked(params, curves)


def train_together(jobs: Sequence[Job], device: str) -> list[Trained]:
    """Train jobs of one shape in one vectorised program, which keeps a GPU busy. Agrees with `train` within
    rounding."""
    inputs = [_whole(job) for job in jobs]
    alike = defaultdict(list)
    for index, (job, given) in enumerate(zip(jobs, inputs, strict=True)):
        shapes = tuple(np.shape(array) for array in jax.tree.leaves(given))
        alike[job.model, job.training.optimiser, job.training.beta2, shapes].append(index)
    trained = {}
    for indices in alike.values():
        cells = inputs[indices[0]]["data"].size
        for block in blocks(len(indices), cells, _BATCHED_CELLS):
            together = indices[block]
            members = [inputs[index] for index in together]
            stacked = jax.tree.map(lambda *arrays: np.stack(arrays), *members)
            (params, _), curves = _run(jobs[indices[0]], stacked, device, batched=True)
            for place, index in enumerate(together):
                own_params = jax.tree.map(partial(np.take, indices=place, axis=0), params)
                trained[index] = _checked(own_params, curves[place])
    return [trained[index] for index in range(len(jobs))]
