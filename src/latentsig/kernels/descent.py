"""Coordinate descent for the elastic net (Friedman et al. 2010)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from latentsig.kernels.compile import vector_kernel

_MOST_SWEEPS = 10_000


@vector_kernel
def descend(
    columns: NDArray[Any], residual: NDArray[Any], beta: NDArray[Any], l1: float, l2: float, tolerance: float
) -> None:
    """Minimise |y - X beta|^2 / 2n + l1 |beta| + l2 |beta|^2 / 2 from `beta`, updating it and `residual` in place.

    `columns` is features x samples, each with mean 0 and variance 1 (or all zeros). Sweeps cover the non-zero
    coefficients until none moves by `tolerance`, then all of them once more.
    """
    features, n = columns.shape
    everything = True
    for _ in range(_MOST_SWEEPS):
        moved = 0.0
        for j in range(features):
            if everything or beta[j] != 0:
                product = np.float32(0)
                for i in range(n):
                    product += columns[j, i] * residual[i]
                pull = product / n + beta[j]
                change = np.sign(pull) * max(abs(pull) - l1, 0.0) / (1 + l2) - beta[j]
                if change != 0:
                    beta[j] += change
                    step = np.float32(change)
                    for i in range(n):
                        residual[i] -= step * columns[j, i]
                    moved = max(moved, abs(change))
        if everything and moved < tolerance:
            return
        everything = moved < tolerance
