"""What a training run is given and what it returns. This needs no JAX, which takes a second to load."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Any, Protocol

from latentsig.core.arrays import Array, Matrix
from latentsig.core.recipe import TrainingSettings


class Model(Protocol):
    """A hashable description of a network. `knobs` are its numeric settings, which change without recompiling."""

    def gradient(self, params: Any, x: Any, weight: Any, genes: Any, knobs: Any, noise: Callable[..., Any]) -> Any:
        """The gradient of the rows' losses, weighted by `weight`. `genes` is 1 on real columns and 0 on padding."""

    def losses(self, params: Any, x: Any, genes: Any, knobs: Any) -> Any:
        """Each row's loss, without noise."""


@dataclass(frozen=True)
class Job:
    """One network to train. Where `held_out` is given, the mean loss on both sets is recorded after every epoch.
    Data that are not an array are read in chunks, and never held whole."""

    model: Model
    params: Any
    knobs: tuple[float, ...]
    data: Matrix
    training: TrainingSettings
    seed: int
    held_out: Array | None = None


@dataclass(frozen=True)
class Trained:
    """`curves` is epochs x (training loss, held-out loss)."""

    params: Any
    curves: Array


def epoch_count(samples: int, training: TrainingSettings) -> int:
    steps = ceil(samples / training.batch)
    epochs = max(training.epochs, ceil(training.min_steps / steps))
    if training.max_steps:
        most = max(1, training.max_steps // steps)
        epochs = min(epochs, most)
    return epochs
