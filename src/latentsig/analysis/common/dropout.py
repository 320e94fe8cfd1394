"""What a signature loses when some of its genes are missing."""

from collections.abc import Callable

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.seeds import generator

_DRAWS = 20
_LOST_SHARE = 0.25


def dropout_cost(
    metric: Callable[[Array], float], x: Array, typical: Array | float, seed: int, importance: Array | None = None
) -> float:
    """The fall in `metric(x)` for each share of importance lost, when random genes take their `typical` values.

    Without `importance`, the share that is lost is taken to be the expected one.
    """
    lost = generator(seed, "dropout").random((_DRAWS, x.shape[1])) < _LOST_SHARE
    degraded = [metric(np.where(mask, typical, x)) for mask in lost]
    fall = metric(x) - float(np.mean(degraded))
    if importance is None:
        return fall / _LOST_SHARE
    weights = importance + 1e-12
    share = float((lost @ weights).mean() / weights.sum())
    return fall / max(share, 1e-9)
