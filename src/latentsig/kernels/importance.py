"""Out-of-bag permutation importance (Breiman 2001)."""

from typing import Any

import numpy as np
from numba import float32, int64, uint32
from numpy.typing import NDArray

from latentsig.kernels.compile import in_place, inlined
from latentsig.kernels.draws import below, draw_bag, shuffle_part

Array = NDArray[Any]

# With more samples than this for each draw, most are out of the bag, and drawing them is quicker than listing them.
_MANY_A_DRAW = 4


@inlined
def _loss(value: Array, node: Any, targets: Array, sample: Any) -> float:
    loss = float32(0)
    for k in range(len(targets)):
        residual = value[node, k] - targets[k, sample]
        loss += residual * residual
    return loss


@inlined
def _out_of_bag(state: Any, weight: Array, most: int, outside: Array) -> tuple[Any, int]:
    """List the samples without weight or, where they are many, `most` random ones. Returns the generator's state and
    their number."""
    count = 0
    if len(weight) > _MANY_A_DRAW * most:
        while count < most:
            state, sample = below(state, len(weight))
            outside[count] = sample
            count += weight[sample] == 0
            weight[sample] = 1
        return state, count
    for sample in range(len(weight)):
        outside[count] = sample
        count += weight[sample] == 0
    if count > most:
        state = shuffle_part(state, outside[:count], int64(0), most)
    return state, min(count, most)


@in_place
def add_importance(
    x: Array,
    targets: Array,
    seeds: Array,
    draws: int,
    roots: Array,
    feature: Array,
    threshold: Array,
    left: Array,
    value: Array,
    scratch: Any,
    out: Array,
) -> None:
    """Add to `out` each tree's rise in out-of-bag squared error when a feature is taken from a random other sample.

    `x` is features x samples. Only the features on a sample's own path can move it, so only those are tried. A tree is
    scored on at most `draws` of its out-of-bag samples.
    """
    weight, outside, path, seen = scratch
    visit = uint32(0)
    for tree in range(len(seeds)):
        state, count = _out_of_bag(draw_bag(seeds[tree], draws, weight), weight, draws, outside)
        for sample in outside[:count]:
            node = roots[tree]
            depth = 0
            while left[node] != node:
                path[depth] = node
                depth += 1
                node = uint32(left[node] + uint32(x[feature[node], sample] > threshold[node]))
            loss = _loss(value, node, targets, sample)
            visit = uint32(visit + 1)
            for step in range(depth):
                node = path[step]
                swapped = feature[node]
                if seen[swapped] == visit:
                    continue
                seen[swapped] = visit
                state, pick = below(state, count)
                donor = outside[pick]
                while left[node] != node:
                    source = donor if feature[node] == swapped else sample
                    node = uint32(left[node] + uint32(x[feature[node], source] > threshold[node]))
                out[swapped] += (_loss(value, node, targets, sample) - loss) / count


def make_scratch(x: Array) -> tuple[Array, ...]:
    """For one call of `add_importance`."""
    features, samples = x.shape
    outside, path = np.empty((2, samples + 1), np.uint32)
    return np.empty(samples, np.int32), outside, path, np.zeros(features, np.uint32)
