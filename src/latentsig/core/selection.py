"""When leaving out the samples that lack a value changes who a study is about."""

import numpy as np

from latentsig.core.arrays import Array

_FEWEST_LOST = 3
_SMALLEST_EXCESS = 1 / 3
_STANDARD_ERRORS = 3


def mostly_lost(ours: Array, theirs: Array) -> bool:
    """Whether one kind of sample is lost far more often than the rest: by a third more, and beyond chance."""
    if ours.sum() < _FEWEST_LOST or not len(theirs):
        return False
    pooled = (ours.sum() + theirs.sum()) / (len(ours) + len(theirs))
    error = np.sqrt(pooled * (1 - pooled) * (1 / len(ours) + 1 / len(theirs)))
    excess = ours.mean() - theirs.mean()
    return bool(excess > max(_SMALLEST_EXCESS, _STANDARD_ERRORS * error))
