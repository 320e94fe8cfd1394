"""Growing a tree node by node, which is quickest where the samples are many.

A member's weight and its excess over the node's mean are packed into one integer, so that one addition sums both. A
small node compares every member with every cut, a vector of cuts at a time; a large one walks its members in the order
of ranks that were computed once a forest. Indices are unsigned so that none pays for a wrap-around test.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from math import ceil, inf, sqrt
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import float32, float64, int32, int64, uint32, uint64
from numba.core import cgutils
from numba.extending import intrinsic
from numba.types import Tuple
from numpy.typing import NDArray

from latentsig.kernels.compile import in_place, inlined
from latentsig.kernels.draws import below, midway, shuffle_part
from latentsig.kernels.lanes import broadcast

Array = NDArray[Any]

# Cuts scored by one instruction. The trees are the same at either width.
_MOST_LANES = 16
LANES = _MOST_LANES if binding.get_host_cpu_features().get("avx512f") else 8
# Features scored in one pass over a node.
TOGETHER = 8
_PLACES = _MOST_LANES * TOGETHER
# Of a packed integer, these bits hold a weight: in 32 bits for comparing, and in 64 for walking.
_WEIGHT_BITS = 9
_WIDE_WEIGHT_BITS = 32
_MOST_WEIGHT = (1 << _WEIGHT_BITS) - 1
# The other bits hold a signed sum of excesses, which is at most half of sqrt(weight x error).
_EXCESS_RANGE = 0.99 * 2 ** (32 - _WEIGHT_BITS)
_WIDE_EXCESS_RANGE = 0.99 * 2 ** (64 - _WIDE_WEIGHT_BITS)
# Beyond this many members, walking ranks costs less than comparing every pair.
_FEW_MEMBERS = 96
# Up to this many draws, too few nodes are that large to pay for the ranks.
_FEW_DRAWS = 192
# A node with this share of all samples is sorted by sifting.
_SIFTED_SHARE = 0.15
# A cut that removes this share of a node's error ends the search.
_PERFECT = 1 - 1e-3
_ONE = np.uint64(1)

_FLOAT = ir.FloatType()
_INT32 = ir.IntType(32)
_FLOATS = ir.VectorType(_FLOAT, LANES)
_INTEGERS = ir.VectorType(_INT32, LANES)
_LANE_NUMBERS = _INTEGERS(list(range(LANES)))
_NO_GAINS = _FLOATS([0.0] * LANES)


@intrinsic
def _lowest_bit(context: Any, word: Any) -> Any:
    """The number of trailing zeros, as one instruction; 64 for an empty word."""

    def build(context: Any, code: Any, signature: Any, args: Any) -> Any:
        zero_is_undefined = ir.IntType(1)(0)
        return code.cttz(args[0], zero_is_undefined)

    return uint64(uint64), build


@inlined
def _draw_bag(state: Any, draws: int, weight: Array, members: Array) -> tuple[Any, int]:
    """As `draws.draw_bag`, from weights that are all zero, in a time that does not grow with the samples. Returns the
    generator's state and the number of distinct members."""
    size = 0
    for _ in range(draws):
        state, sample = below(state, len(weight))
        members[size] = sample
        size += weight[sample] == 0
        weight[sample] += 1
    return state, size


_broadcast = partial(broadcast, lanes=LANES)


def _integers(value: int) -> Any:
    return _INTEGERS([value] * LANES)


@contextmanager
def _loop(code: Any, count: Any) -> Iterator[Any]:
    """Emit a loop over the indices below `count`. Unrolled, it would lose its masked additions."""
    with cgutils.for_range(code, count) as loop:
        yield loop.index
        body = code.block
    # By LLVM's rule, a loop's hints are listed in a node that starts with itself.
    hint = code.module.add_metadata(["llvm.loop.unroll.disable"])
    hints = ir.MDValue(code.module, [], str(len(code.module.metadata)))
    hints.operands = (hints, hint)
    body.terminator.set_metadata("llvm.loop", hints)


def _at(code: Any, array: Any, index: Any) -> Any:
    """Emit `array[index]`."""
    return code.load(code.gep(array, [index]))


def _cuts(code: Any, rows: Any, members: Any, count: Any) -> Any:
    """Emit, for each row, a vector of its values at the first `count` members. Spare lanes cut nothing off."""
    cuts = [cgutils.alloca_once_value(code, _FLOATS([-inf] * LANES)) for _ in rows]
    with _loop(code, count) as member:
        sample = _at(code, members, member)
        is_lane = code.icmp_signed("==", _LANE_NUMBERS, _broadcast(code, code.trunc(member, _INT32)))
        for row, cut in zip(rows, cuts, strict=True):
            code.store(code.select(is_lane, _broadcast(code, _at(code, row, sample)), code.load(cut)), cut)
    return [code.load(cut) for cut in cuts]


def _left_sums(code: Any, rows: Any, cuts: Any, members: Any, addends: Any, size: Any) -> Any:
    """Emit, for each row and cut, the sum of the `addends` of the members whose value is at most the cut."""
    sums = [cgutils.alloca_once_value(code, _integers(0)) for _ in rows]
    with _loop(code, size) as member:
        sample = _at(code, members, member)
        addend = _broadcast(code, _at(code, addends, sample))
        for row, cut, running in zip(rows, cuts, sums, strict=True):
            is_left = code.fcmp_ordered(">=", cut, _broadcast(code, _at(code, row, sample)))
            before = code.load(running)
            code.store(code.select(is_left, code.add(before, addend), before), running)
    return [code.load(running) for running in sums]


def _gains(code: Any, sums: Any, total: Any) -> Any:
    """Emit (left excess)^2 / (left weight x right weight) from packed sums, or 0 where a side is empty."""
    left_weight = code.sitofp(code.and_(sums, _integers(_MOST_WEIGHT)), _FLOATS)
    left_excess = code.sitofp(code.ashr(sums, _integers(_WEIGHT_BITS)), _FLOATS)
    product = code.fmul(left_weight, code.fsub(total, left_weight))
    gains = code.fdiv(code.fmul(left_excess, left_excess), product)
    return code.select(code.fcmp_ordered(">", product, _NO_GAINS), gains, _NO_GAINS)


def _best_of(code: Any, gains: Any) -> Any:
    """Emit the bits of the largest of the features' gains, with its place in the lowest ones. Positive floats
    order as their bits do."""
    best = _integers(0)
    for attempt, vector in enumerate(gains):
        places = _INTEGERS([attempt * _MOST_LANES + lane for lane in range(LANES)])
        marked = code.or_(code.and_(code.bitcast(vector, _INTEGERS), _integers(-_PLACES)), places)
        best = code.select(code.icmp_signed(">", marked, best), marked, best)
    signature = ir.FunctionType(_INT32, [_INTEGERS])
    largest = cgutils.get_or_insert_function(code.module, signature, f"llvm.vector.reduce.smax.v{LANES}i32")
    return code.call(largest, [best])


@intrinsic
def _score_cuts(context: Any, addresses: Any, sizes: Any) -> Any:
    """The best cut of a node in up to eight features, at a vector of its members from `start`. Returns its gain, and
    its place as feature x 16 + member.

    `addresses` and `sizes` are as `_best_by_comparing` gives them. This is spelt out in llvmlite's vector types, for
    the reason given in `lanes`, whose floats cannot hold packed sums.
    """

    def build(context: Any, code: Any, signature: Any, args: Any) -> Any:
        x, features, members, packed = cgutils.unpack_tuple(code, args[0])
        x = code.inttoptr(x, _FLOAT.as_pointer())
        features, members, packed = (code.inttoptr(one, _INT32.as_pointer()) for one in (features, members, packed))
        samples, last_feature, size, start, count, outputs, total = cgutils.unpack_tuple(code, args[1])
        rows = []
        for attempt in map(size.type, range(TOGETHER)):
            place = code.select(code.icmp_signed("<", attempt, last_feature), attempt, last_feature)
            rows.append(code.gep(x, [code.mul(code.zext(_at(code, features, place), size.type), samples)]))
        cuts = _cuts(code, rows, code.gep(members, [start]), count)
        total = _broadcast(code, code.sitofp(total, _FLOAT))
        gains = [cgutils.alloca_once_value(code, _NO_GAINS) for _ in rows]
        with _loop(code, outputs) as output:
            addends = code.gep(packed, [code.mul(output, samples)])
            for gain, sums in zip(gains, _left_sums(code, rows, cuts, members, addends, size), strict=True):
                code.store(code.fadd(code.load(gain), _gains(code, sums, total)), gain)
        best = _best_of(code, [code.load(gain) for gain in gains])
        gain = code.bitcast(code.and_(best, _INT32(-_PLACES)), _FLOAT)
        return context.make_tuple(code, signature.return_type, (gain, code.and_(best, _INT32(_PLACES - 1))))

    return Tuple((float32, uint32))(addresses, sizes), build


@inlined
def _best_by_comparing(x: Array, features: Array, node: Array, packed: Array, total: int) -> Any:
    """For a small node and up to eight features: the best cut's gain in packed units, its feature and its member."""
    # Addresses, since the layout of Numba's own array type is private. The caller keeps the arrays alive.
    addresses = x.ctypes.data, features.ctypes.data, node.ctypes.data, packed.ctypes.data
    best = float32(0)
    attempt = uint64(0)
    member = uint64(0)
    for start in range(0, len(node), LANES):
        count = min(LANES, len(node) - start)
        sizes = x.shape[1], len(features) - 1, len(node), start, count, len(packed), total
        gain, place = _score_cuts(addresses, sizes)
        # Of equal cuts the last feature's last member wins, as it does within a vector.
        wins = (gain > best) | ((gain == best) & (place // _MOST_LANES >= attempt))
        attempt = uint64(place // _MOST_LANES) if wins else attempt
        member = uint64(start + place % _MOST_LANES) if wins else member
        best = max(best, gain)
    return best, features[min(attempt, uint64(len(features) - 1))], node[min(member, uint64(len(node) - 1))]


@inlined
def _sort_by_sifting(order: Array, is_member: Array, ordered: Array) -> None:
    """Put a node's members in one feature's `order`, by keeping them as all samples pass."""
    filled = uint64(0)
    for sample in order:
        ordered[filled] = sample
        filled += is_member[sample]


@inlined
def _sort_by_bits(order: Array, rank: Array, node: Array, words: Array, ordered: Array) -> None:
    """The same where few samples are members: set their ranks in words, and read the set bits."""
    for sample in node:
        position = uint64(rank[sample])
        words[position >> uint64(6)] |= _ONE << (position & uint64(63))
    filled = uint64(0)
    for w in range(len(words)):
        word = words[w]
        words[w] = 0
        while word:
            ordered[filled] = order[uint64(64 * w) + _lowest_bit(word)]
            filled += _ONE
            word &= word - _ONE


@inlined
def _best_by_walking(x: Array, features: Array, node: Array, packed: Array, total: int, walk: Any) -> Any:
    """The same for a large node, from running sums over its sorted members."""
    order, rank, is_member, words, ordered, sums, gains = walk
    for sample in node:
        is_member[sample] = 1
    best = float32(0)
    winner = features[0]
    cut = node[0]
    cuts = len(node) - 1
    for feature in features:
        if len(node) >= _SIFTED_SHARE * len(is_member):
            _sort_by_sifting(order[feature], is_member, ordered)
        else:
            _sort_by_bits(order[feature], rank[feature], node, words, ordered)
        improves = False
        for k in range(len(packed)):
            running = 0
            for i in range(cuts):
                running += packed[k, ordered[i]]
                sums[i] = running
            for i in range(cuts):
                left_weight = float32(int32(sums[i]))
                left_excess = float32(int32(sums[i] >> _WIDE_WEIGHT_BITS))
                gain = left_excess * left_excess / (left_weight * (float32(total) - left_weight))
                gains[i] = gain + gains[i] if k else gain
                improves |= gains[i] > best
        if improves:
            for i in range(cuts):
                if gains[i] > best and x[feature, ordered[i]] < x[feature, ordered[uint64(i + 1)]]:
                    best = gains[i]
                    winner = feature
                    cut = ordered[i]
    for sample in node:
        is_member[sample] = 0
    return best, winner, cut


@inlined
def _describe(node: Array, weight: Array, targets: Array, mean: Array) -> Any:
    """Fill in the node's mean. Returns its weight and its squared error."""
    total = 0
    error = 0.0
    for k in range(len(targets)):
        # Summing differences from one member makes a pure node's error exactly zero.
        first = float64(targets[k, node[0]])
        total = 0
        shift = 0.0
        squares = 0.0
        for sample in node:
            difference = targets[k, sample] - first
            total += weight[sample]
            shift += weight[sample] * difference
            squares += weight[sample] * difference * difference
        mean[k] = first + shift / total
        error += squares - shift * shift / total
    return total, error


@inlined
def _pack(node: Array, weight: Array, targets: Array, mean: Array, scale: float, bits: int, packed: Array) -> None:
    """Each member's weighted excess over the mean, in whole units of 1 / `scale`, with its weight in the lowest `bits`.
    One addition then sums both."""
    for k in range(len(targets)):
        centre = mean[k]
        for sample in node:
            excess = int64((targets[k, sample] - centre) * float32(scale))
            packed[k, sample] = weight[sample] * ((excess << bits) + 1)


@inlined
def _partition(values: Array, node: Array, low: Any) -> Any:
    """Move the members with a value up to `low` to the front. Returns their number, and a threshold midway to the
    rest."""
    cut = uint64(0)
    high = float32(np.inf)
    for i in range(len(node)):
        sample = node[i]
        node[i] = node[cut]
        node[cut] = sample
        value = values[sample]
        cut += uint64(value <= low)
        high = min(high, value if value > low else float32(np.inf))
    return int64(cut), midway(low, high)


@in_place
def grow(x: Array, targets: Array, seeds: Array, draws: int, min_split: int, scratch: Any, forest: Any) -> int:
    """As `forest_lanes.grow`."""
    roots, feature, threshold, left, value = forest
    weight, members, packed, wide, pool, tries, spans, walk = scratch
    count = 0
    for tree in range(len(seeds)):
        state, bagged = _draw_bag(seeds[tree], draws, weight, members)
        root = count
        roots[tree] = root
        at = root
        spans[0, 0] = 0
        spans[0, 1] = bagged
        count += 1
        while at < count:
            start = spans[at - root, 0]
            stop = spans[at - root, 1]
            node = members[start:stop]
            mean = value[at]
            total, error = _describe(node, weight, targets, mean)
            feature[at] = 0
            threshold[at] = np.inf
            left[at] = at
            if error <= 0 or total < min_split:
                at += 1
                continue

            is_small = draws <= _FEW_DRAWS or (len(node) <= _FEW_MEMBERS and total <= _MOST_WEIGHT)
            scale = (_EXCESS_RANGE if is_small else _WIDE_EXCESS_RANGE) / sqrt(total * error)
            if is_small:
                _pack(node, weight, targets, mean, scale, _WEIGHT_BITS, packed)
            else:
                _pack(node, weight, targets, mean, scale, _WIDE_WEIGHT_BITS, wide)
            perfect = _PERFECT * error * scale * scale / total
            best = float32(0)
            winner = uint32(0)
            member = uint32(0)
            for first in range(0, tries, TOGETHER):
                last = min(first + TOGETHER, tries)
                state = shuffle_part(state, pool, first, last)
                if is_small:
                    gain, tried, cut = _best_by_comparing(x, pool[first:last], node, packed, total)
                else:
                    gain, tried, cut = _best_by_walking(x, pool[first:last], node, wide, total, walk)
                winner = tried if gain > best else winner
                member = cut if gain > best else member
                best = max(best, gain)
                # No later feature can beat a perfect cut.
                if best >= perfect:
                    break

            if best > 0:
                feature[at] = winner
                size, threshold[at] = _partition(x[winner], node, x[winner, member])
                left[at] = count
                child = count - root
                spans[child, 0] = start
                spans[child, 1] = start + size
                spans[child + 1, 0] = start + size
                spans[child + 1, 1] = stop
                count += 2
            at += 1
        for sample in members[:bagged]:
            weight[sample] = 0
    return count


def make_scratch(x: Array, outputs: int, draws: int, tries: int) -> tuple[Any, ...]:
    features, samples = x.shape
    weight = np.zeros(samples, np.int32)
    members = np.zeros(samples + 1, np.uint32)
    packed = np.zeros((outputs, samples), np.int32)
    wide = np.zeros((outputs, samples), np.int64)
    pool = np.arange(features, dtype=np.uint32)
    spans = np.zeros((2 * draws, 2), np.int64)
    return weight, members, packed, wide, pool, tries, spans, _make_walk(x if draws > _FEW_DRAWS else x[:0, :0])


def _make_walk(x: Array) -> tuple[Array, ...]:
    samples = x.shape[1]
    order = np.argsort(x, axis=1).astype(np.uint32)
    rank = np.empty_like(order)
    np.put_along_axis(rank, order, np.arange(samples, dtype=np.uint32), axis=1)
    is_member = np.zeros(samples, np.uint8)
    words = np.zeros(ceil(samples / 64), np.uint64)
    ordered = np.zeros(samples + 1, np.uint32)
    return order, rank, is_member, words, ordered, np.zeros(samples, np.int64), np.zeros(samples, np.float32)
