"""Random-forest loops (Breiman 2001).

Every split maximises the fall in squared error of a target matrix. On class indicators that is the Gini criterion,
so one grower serves classification and regression. No node sorts. A small one compares every member with every cut,
16 cuts an instruction; a large one walks its members in the order of ranks that were computed once a forest. Indices
are unsigned so that none pays for a wrap-around test.

A forest is flat arrays over nodes. The children of a node are `left` and `left + 1`; a leaf is its own left child, with
an infinite threshold.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import float32, int64, uint32, uint64, void
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from latentsig.kernels.compile import allocation_free, inlined, kernel

Array = NDArray[Any]

LANES, TOGETHER, SMALL_NODE = 16, 4, 192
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


@intrinsic
def _score_cuts(context: Any, keys: Any, weights: Any, excess: Any, gains: Any, tops: Any, counts: Any) -> Any:
    """Score a cut at each of 16 `keys` from `start`, in each of four rows, against the first `size` keys of that row.

    Each cut's (left excess)^2 / (left weight x right weight) goes in `gains`, on top of what is there if `adding`, and
    raises its row's entry of `tops`. `counts` is (size, start, total weight, adding). The compiler does not vectorise
    this by itself, so it is spelt out in portable vector types; four rows at once keep the adders busy.
    """

    def build(context: Any, code: Any, signature: Any, args: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)
        zero, first_lane = vector([0.0] * LANES), ir.VectorType(cgutils.int32_t, LANES)([0] * LANES)
        keys, weights, excess, gains, tops = (
            context.make_array(kind)(context, code, value)
            for kind, value in zip(signature.args[:5], args, strict=False)
        )
        size, start, total, adding = cgutils.unpack_tuple(code, args[5])
        rows = [code.mul(code.extract_value(keys.shape, 1), size.type(row)) for row in range(TOGETHER)]
        kind = ir.FunctionType(ir.FloatType(), [vector])
        largest = cgutils.get_or_insert_function(code.module, kind, f"llvm.vector.reduce.fmax.v{LANES}f32")

        def spread(scalar: Any) -> Any:
            return code.shuffle_vector(code.insert_element(zero, scalar, cgutils.int32_t(0)), zero, first_lane)

        def lanes(array: Any, row: Any) -> Any:
            return code.bitcast(code.gep(array.data, [code.add(row, start)]), vector.as_pointer())

        cuts = [code.load(lanes(keys, row), align=4) for row in rows]
        sums = [[cgutils.alloca_once_value(code, zero) for _ in (weights, excess)] for _ in rows]
        with cgutils.for_range(code, size) as loop:
            addends = [spread(code.load(code.gep(array.data, [loop.index]))) for array in (weights, excess)]
            for row, cut, pair in zip(rows, cuts, sums, strict=True):
                is_left = code.fcmp_ordered(
                    "<=", spread(code.load(code.gep(keys.data, [code.add(row, loop.index)]))), cut
                )
                for running, addend in zip(pair, addends, strict=True):
                    code.store(code.select(is_left, code.fadd(code.load(running), addend), code.load(running)), running)
        for index, (row, pair) in enumerate(zip(rows, sums, strict=True)):
            weight, left = (code.load(running) for running in pair)
            product = code.fmul(weight, code.fsub(spread(total), weight))
            gain = code.select(code.fcmp_ordered(">", product, zero), code.fdiv(code.fmul(left, left), product), zero)
            gain = code.fadd(gain, code.select(adding, code.load(lanes(gains, row), align=4), zero))
            code.store(gain, lanes(gains, row), align=4)
            top, found = code.gep(tops.data, [size.type(index)]), code.call(largest, [gain], fastmath=["nnan"])
            code.store(code.select(code.fcmp_ordered(">", found, code.load(top)), found, code.load(top)), top)

    return void(keys, weights, excess, gains, tops, counts), build


@inlined
def _gains_by_comparing(
    x: Array,
    columns: Array,
    node: Array,
    keys: Array,
    weights: Array,
    excess: Array,
    total: Any,
    gains: Array,
    tops: Array,
) -> None:
    """For a small node and four features: its values in `keys`, the gain of a cut at each, and the largest gains."""
    for i in range(len(node)):
        sample = node[i]
        for row in range(TOGETHER):
            keys[row, i] = x[columns[row], sample]
    for start in range(0, len(node), LANES):
        for k in range(len(excess)):
            _score_cuts(keys, weights, excess[k], gains, tops, (len(node), start, total, k > 0))


@inlined
def _gains_by_walking(
    x: Array, column: Any, node: Array, keys: Array, weights: Array, excess: Array, total: Any, gains: Array, walk: Any
) -> Any:
    """The same for a large node and one feature, with `keys` ascending: set the members' ranks in words, and walk
    the set bits."""
    rank, words, member_at, ordered = walk
    for i in range(len(node)):
        position = uint64(rank[column, node[i]])
        words[position >> uint64(6)] |= _ONE << (position & uint64(63))
        member_at[position] = i
    filled = uint64(0)
    for w in range(len(words)):
        word, words[w] = words[w], 0
        while word:
            ordered[filled] = member = member_at[uint64(64 * w) + _lowest_bit(word)]
            keys[filled], gains[filled] = x[column, node[member]], 0
            filled, word = filled + _ONE, word & (word - _ONE)
    best = float32(0)
    for k in range(len(excess)):
        left_weight, left = float32(0), float32(0)
        for i in range(len(node) - 1):
            left_weight, left = left_weight + weights[ordered[i]], left + excess[k, ordered[i]]
            gain = left * left / (left_weight * (total - left_weight))
            gains[i] += gain if keys[i] < keys[uint64(i + 1)] else float32(0)
            best = max(best, gains[i])
    return best


@inlined
def _describe(node: Array, weight: Array, targets: Array, weights: Array, excess: Array, mean: Array) -> Any:
    """Fill in the members' weights, their weighted excess over the mean, and the mean. Returns weight and error."""
    total, error = float32(0), float32(0)
    for i in range(len(node)):
        weights[i] = weight[node[i]]
        total += weights[i]
    for k in range(len(targets)):
        # Summing differences from one member makes a pure node's error exactly zero.
        first, shift = targets[k, node[0]], float32(0)
        for i in range(len(node)):
            excess[k, i] = targets[k, node[i]] - first
            shift += weights[i] * excess[k, i]
        shift /= total
        mean[k] = first + shift
        for i in range(len(node)):
            deviation = excess[k, i] - shift
            excess[k, i] = weights[i] * deviation
            error += excess[k, i] * deviation
    return total, error


@inlined
def _partition(values: Array, node: Array, low: Any) -> Any:
    """Move the members with a value up to `low` to the front. Returns their number, and a threshold midway to the
    rest."""
    cut, high = uint64(0), float32(np.inf)
    for i in range(len(node)):
        sample = node[i]
        node[i], node[cut] = node[cut], sample
        cut += uint64(values[sample] <= low)
        high = min(high, values[sample] if values[sample] > low else float32(np.inf))
    middle = low + (high - low) * float32(0.5)
    return int64(cut), middle if middle < high else low


@allocation_free
def grow(
    x: Array,
    rank: Array,
    targets: Array,
    seeds: Array,
    draws: int,
    tries: int,
    min_split: int,
    scratch: Any,
    forest: Any,
) -> int:
    """Grow one tree a seed into the arrays of `forest`, and return the number of nodes.

    `x` and `rank` are features x samples; `rank` is not read unless `draws` exceeds `SMALL_NODE`. `targets` is
    outputs x samples. `scratch` comes from `make_scratch`.
    """
    roots, feature, threshold, left, value = forest
    weight, weights, keys, gains, tops, excess, members, member_at, ordered, pool, spans, words = scratch
    count = 0
    for tree in range(len(seeds)):
        state, size = _draw_bag(seeds[tree], draws, weight, members)
        root = at = roots[tree] = count
        spans[0, 0], spans[0, 1] = 0, size
        count += 1
        while at < count:
            start, stop = spans[at - root, 0], spans[at - root, 1]
            node = members[start:stop]
            total, error = _describe(node, weight, targets, weights, excess, value[at])
            best, winner = float32(0), 0
            for first in range(0, tries if error > 0 and total >= min_split else 0, TOGETHER):
                last = min(first + TOGETHER, tries)
                for attempt in range(first, last):
                    state, pick = _below(state, len(x) - attempt)
                    here, pick = uint64(attempt), pick + uint64(attempt)
                    pool[pick], pool[here], tops[here] = pool[here], pool[pick], 0
                if len(node) <= SMALL_NODE:
                    _gains_by_comparing(
                        x, pool[first:], node, keys[first:], weights, excess, total, gains[first:], tops[first:]
                    )
                for attempt in range(first, last):
                    if len(node) > SMALL_NODE:
                        walk = rank, words, member_at, ordered
                        tops[attempt] = _gains_by_walking(
                            x, pool[attempt], node, keys[attempt], weights, excess, total, gains[attempt], walk
                        )
                    winner = attempt if tops[uint64(attempt)] > best else winner
                    best = max(best, tops[uint64(attempt)])
                # No later feature can beat a perfect cut.
                if best * total >= _PERFECT * error:
                    break

            feature[at], threshold[at], left[at] = pool[winner], np.inf, at
            if best > 0:
                place = uint64(0)
                while gains[winner, place] != best:
                    place += _ONE
                cut, threshold[at] = _partition(x[pool[winner]], node, keys[winner, place])
                left[at], child = count, count - root
                spans[child, 0], spans[child, 1] = start, start + cut
                spans[child + 1, 0], spans[child + 1, 1] = start + cut, stop
                count += 2
            at += 1
    return count


def make_scratch(features: int, samples: int, outputs: int, tries: int) -> tuple[Array, ...]:
    """Padded, since lanes and features are read in whole groups."""
    room, rows = samples + LANES, tries + TOGETHER
    return (
        np.zeros(samples, np.float32),
        np.zeros(room, np.float32),
        *np.zeros((2, rows, room), np.float32),
        np.zeros(rows, np.float32),
        np.zeros((outputs, room), np.float32),
        *np.zeros((3, room), np.uint32),
        np.arange(features + TOGETHER, dtype=np.uint32) % np.uint32(features),
        np.zeros((2 * samples, 2), np.int64),
        np.zeros(-(-samples // 64), np.uint64),
    )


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
