"""Forward passes, written once for NumPy and JAX arrays, so that a saved encoder runs without JAX."""

from typing import Any

from latentsig.core.arrays import Array
from latentsig.core.fitted import Encoder


def activate(name: str, a: Any) -> Any:
    if name == "linear":
        return a
    tanh = a.__array_namespace__().tanh
    return tanh(a) if name == "tanh" else 0.5 + 0.5 * tanh(0.5 * a)


def forward(layers: Any, x: Any) -> Any:
    """Dense layers with ReLU between them."""
    for weights, bias in layers[:-1]:
        x = x @ weights + bias
        x = x * (x > 0)
    weights, bias = layers[-1]
    return x @ weights + bias


def encode(encoder: Encoder, x: Array) -> Array:
    return activate(encoder.activation, forward(encoder.layers, x))
