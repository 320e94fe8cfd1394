"""Sending samples down a forest. It is compiled only on demand, since one patient is scored long before Numba loads."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# From so many samples up, all are tested at each of a tree's top nodes, of which at most so many are taken.
_MANY_SAMPLES = 16
_MOST_SHARED = 512


def predict(x: Array, roots: Array, feature: Array, threshold: Array, left: Array, value: Array, out: Array) -> None:
    """Add each tree's leaf values to `out`. `x` is features x samples.

    Many samples are all tested at each of a tree's top nodes, a vector at a time. Below those, they step down together.
    Either way no branch depends on the data.
    """
    samples = x.shape[1]
    at = np.empty(samples, np.uint32)
    queue = np.empty(2 * _MOST_SHARED + 1, np.uint32)
    shared = _MOST_SHARED if samples >= _MANY_SAMPLES else 0
    for root in roots:
        at[:] = root
        queue[0] = root
        done = 0
        queued = 1
        while done < min(queued, shared):
            node = queue[done]
            done += 1
            if left[node] != node:
                values = x[feature[node]]
                cut = threshold[node]
                jump = np.uint32(left[node] - node)
                for i in range(samples):
                    at[i] += np.uint32(at[i] == node) * np.uint32(jump + np.uint32(values[i] > cut))
                queue[queued] = left[node]
                queue[queued + 1] = left[node] + 1
                queued += 2
        moving = done < queued
        while moving:
            moving = False
            for i in range(samples):
                node = at[i]
                at[i] = left[node] + np.uint32(x[feature[node], i] > threshold[node])
                moving |= at[i] != node
        for k in range(value.shape[1]):
            for i in range(samples):
                out[i, k] += value[at[i], k]


@cache
def compiled() -> Callable[..., None]:
    from latentsig.kernels.compile import kernel

    return kernel(predict)
