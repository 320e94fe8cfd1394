"""Random-forest loops (Breiman 2001).

Every split maximises the fall in squared error of a target matrix. On class indicators that is the Gini criterion, so
one grower serves classification and regression. Each feature is ranked once a forest; a node sets its members' ranks
in 64-bit words and walks the set bits, so no node sorts. Indices are unsigned so that none pays for a wrap-around test.

A forest is flat arrays over nodes. The children of a node are `left` and `left + 1`; a leaf is its own left child, with
an infinite threshold.
"""

from typing import Any

import numpy as np
from numba import float32, int64, uint32, uint64
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from latentsig.kernels.compile import inlined, kernel

Array = NDArray[Any]

_ONE = np.uint64(1)
_PERFECT = np.float32(1 - 1e-5)


@intrinsic
def _lowest_bit(context: Any, word: Any) -> Any:
    """The number of trailing zeros, as one instruction; 64 for an empty word."""
    return uint64(uint64), lambda _, builder, __, args: builder.cttz(args[0], cgutils.false_bit)


@inlined
def _below(state: Any, bound: int) -> tuple[Any, Any]:
    """Advance a SplitMix64 generator (Steele et al. 2014); return its state and a draw below `bound`."""
    state += uint64(0x9E3779B97F4A7C15)
    z = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state, ((z >> uint64(32)) * uint64(bound)) >> uint64(32)


@inlined
def _draw_bag(state: Any, draws: int, weight: Array, members: Array) -> tuple[Any, int]:
    """Bootstrap as weights. Returns the generator's state and the number of distinct members."""
    weight[:] = 0
    size = 0
    for _ in range(draws):
        state, sample = _below(state, len(weight))
        members[size] = sample
        size += weight[sample] == 0
        weight[sample] += 1
    return state, size


@inlined
def _sort_node(rank: Array, column: Any, members: Array, start: int, size: int, words: Array, ranks: Array) -> None:
    """Write the ranks of a node's members to `ranks`, ascending."""
    if len(words) == 1:
        word = uint64(0)
        for i in range(size):
            word |= _ONE << uint64(rank[column, members[uint64(start + i)]])
        for i in range(size):
            ranks[uint64(i)] = _lowest_bit(word)
            word &= word - _ONE
        return
    for i in range(size):
        position = uint64(rank[column, members[uint64(start + i)]])
        words[position >> uint64(6)] |= _ONE << (position & uint64(63))
    filled = uint64(0)
    for w in range(len(words)):
        word, base = words[w], uint64(64 * w)
        words[w] = 0
        # Most words of a deep node hold few bits. Writing four blindly costs less than guessing how many.
        while True:
            for _ in range(4):
                ranks[filled] = base + _lowest_bit(word)
                filled += uint64(word != 0)
                word &= word - _ONE
            if word == 0:
                break


@inlined
def _best_cut(
    ordered: Array, order: Array, column: Any, ranks: Array, size: int, weight: Array, total: Any, excess: Array
) -> tuple[Any, Any]:
    """The largest |left sum|^2 / (left weight x right weight) over cuts between unequal values, and its place."""
    best, place, left_weight, left = float32(0), uint64(0), float32(0), float32(0)
    here = ranks[0]
    for i in range(1, size):
        sample, after = order[column, here], ranks[uint64(i)]
        left_weight += weight[sample]
        left += excess[0, sample]
        gain = left * left / (left_weight * (total - left_weight))
        gain = gain if ordered[column, here] < ordered[column, after] else float32(0)
        place = uint64(i) if gain > best else place
        best = max(best, gain)
        here = after
    return best, place


@inlined
def _best_cut_of_many(
    ordered: Array, order: Array, column: Any, ranks: Array, size: int, weight: Array, total: Any, excess: Array
) -> tuple[Any, Any]:
    """`_best_cut` for several targets. The last row of `excess` is scratch space for the squared sums."""
    squares = len(excess) - 1
    excess[squares, :size] = 0
    for k in range(squares):
        left = float32(0)
        for i in range(size - 1):
            left += excess[k, order[column, ranks[uint64(i)]]]
            excess[squares, uint64(i)] += left * left
    best, place, left_weight = float32(0), uint64(0), float32(0)
    for i in range(1, size):
        here, after = ranks[uint64(i - 1)], ranks[uint64(i)]
        left_weight += weight[order[column, here]]
        gain = excess[squares, uint64(i - 1)] / (left_weight * (total - left_weight))
        gain = gain if ordered[column, here] < ordered[column, after] else float32(0)
        place = uint64(i) if gain > best else place
        best = max(best, gain)
    return best, place


@kernel
def grow(
    ordered: Array,
    order: Array,
    rank: Array,
    targets: Array,
    seeds: Array,
    draws: int,
    tries: int,
    min_split: int,
    roots: Array,
    feature: Array,
    threshold: Array,
    left: Array,
    value: Array,
) -> int:
    """Grow one tree a seed into the last five arrays, and return the number of nodes.

    `ordered`, `order` and `rank` are features x samples: the sorted values, the sample at each rank and the rank of
    each sample. `targets` is outputs x samples.
    """
    features, n = order.shape
    outputs = len(targets)
    weight = np.empty(n, np.float32)
    excess = np.empty((outputs + 1, n), np.float32)
    members, ranks = np.empty(n + 1, np.uint32), np.empty(n + 4, np.uint32)
    words = np.empty((n + 63) // 64, np.uint64)
    words[:] = 0
    pool = np.empty(features, np.uint32)
    for j in range(features):
        pool[j] = j
    starts, sizes = np.empty(2 * n, np.uint32), np.empty(2 * n, np.uint32)

    count = 0
    for tree in range(len(seeds)):
        state, size = _draw_bag(seeds[tree], draws, weight, members)
        root = node = roots[tree] = count
        starts[0], sizes[0] = 0, size
        count += 1
        while node < count:
            start, size = int64(starts[node - root]), int64(sizes[node - root])
            total, error, varies = float32(0), float32(0), False
            for i in range(start, start + size):
                total += weight[members[uint64(i)]]
            for k in range(outputs):
                # Summing differences from one member makes a pure node's error exactly zero.
                first, shift = targets[k, members[start]], float32(0)
                for i in range(start, start + size):
                    sample = members[uint64(i)]
                    shift += weight[sample] * (targets[k, sample] - first)
                    varies |= targets[k, sample] != first
                mean = value[node, k] = first + shift / total
                if varies or outputs > 1:
                    for i in range(start, start + size):
                        sample = members[uint64(i)]
                        excess[k, sample] = weight[sample] * (targets[k, sample] - mean)
                        error += excess[k, sample] * (targets[k, sample] - mean)

            best, chosen, below, above = float32(0), uint32(0), uint32(0), uint32(0)
            if varies and total >= min_split:
                for attempt in range(tries):
                    state, pick = _below(state, features - attempt)
                    pick += uint64(attempt)
                    column = pool[pick]
                    pool[pick], pool[attempt] = pool[attempt], column
                    _sort_node(rank, column, members, start, size, words, ranks)
                    if outputs == 1:
                        gain, place = _best_cut(ordered, order, column, ranks, size, weight, total, excess)
                    else:
                        gain, place = _best_cut_of_many(ordered, order, column, ranks, size, weight, total, excess)
                    if gain > best:
                        best, chosen, below, above = gain, column, ranks[place - _ONE], ranks[place]
                        if best * total >= _PERFECT * error:
                            break

            feature[node], threshold[node], left[node] = chosen, np.inf, node
            if best > 0:
                low, high = ordered[chosen, below], ordered[chosen, above]
                middle = low + (high - low) * float32(0.5)
                threshold[node], left[node] = (middle if middle < high else low), count
                cut = uint64(start)
                for i in range(start, start + size):
                    sample = members[uint64(i)]
                    members[uint64(i)], members[cut] = members[cut], sample
                    cut += uint64(rank[chosen, sample] <= below)
                child = count - root
                starts[child], sizes[child] = start, int64(cut) - start
                starts[child + 1], sizes[child + 1] = cut, start + size - int64(cut)
                count += 2
            node += 1
    return count


@kernel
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
                at[i] = left[node] + uint32(x[i, feature[node]] > threshold[node])
                moving |= at[i] != node
        for k in range(value.shape[1]):
            for i in range(len(x)):
                out[i, k] += value[at[i], k]


@inlined
def _loss(value: Array, node: Any, targets: Array, sample: Any) -> float:
    loss = float32(0)
    for k in range(len(targets)):
        loss += (value[node, k] - targets[k, sample]) * (value[node, k] - targets[k, sample])
    return loss


@kernel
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
    out: Array,
) -> None:
    """Add to `out` each tree's rise in out-of-bag squared error when a feature is taken from a random other sample.

    `x` is features x samples. Only the features on a sample's own path can move it, so only those are tried. A tree is
    scored on at most `draws` of its out-of-bag samples.
    """
    features, n = x.shape
    weight, outside = np.empty(n, np.float32), np.empty(n + 1, np.uint32)
    path, seen = np.empty(n + 1, np.uint32), np.empty(features, np.uint32)
    seen[:] = 0
    visit = uint32(0)
    for tree in range(len(seeds)):
        state, _ = _draw_bag(seeds[tree], draws, weight, outside)
        count = 0
        for i in range(n):
            outside[count] = i
            count += weight[i] == 0
        scored = min(count, draws)
        for i in range(scored):
            state, pick = _below(state, count - i)
            pick += uint64(i)
            sample = outside[pick]
            outside[pick], outside[i] = outside[i], sample
            node, depth = roots[tree], 0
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
                state, pick = _below(state, count)
                donor = outside[pick]
                while left[node] != node:
                    source = donor if feature[node] == swapped else sample
                    node = uint32(left[node] + uint32(x[feature[node], source] > threshold[node]))
                out[swapped] += (_loss(value, node, targets, sample) - loss) / scored
