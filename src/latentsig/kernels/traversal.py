"""Sending samples down a forest. It is compiled only on demand, since one patient is scored long before Numba loads."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def predict(x: Array, roots: Array, feature: Array, threshold: Array, left: Array, value: Array, out: Array) -> None:
    """Add each tree's leaf values to `out`. All samples step down together, so no branch depends on the data."""
    at = np.empty(len(x), np.uint32)
    for root in roots:
        at[:] = root
        moving = True
        while moving:
            moving = False
            for i in range(len(x)):
                node = at[i]
                at[i] = left[node] + np.uint32(x[i, feature[node]] > threshold[node])
                moving |= at[i] != node
        for k in range(value.shape[1]):
            for i in range(len(x)):
                out[i, k] += value[at[i], k]


@cache
def compiled() -> Callable[..., None]:
    from latentsig.kernels.compile import kernel

    return kernel(predict)
