"""Random-forest loops (Breiman 2001).

Every split maximises the fall in squared error of a target matrix. On class indicators that is the Gini criterion,
so one grower serves classification and regression. No node sorts. A small one compares every member with every cut,
16 cuts an instruction; a large one walks its members in the order of ranks that were computed once a forest. Indices
are unsigned so that none pays for a wrap-around test.

A forest is flat arrays over nodes. The children of a node are `left` and `left + 1`; a leaf is its own left child, with
an infinite threshold.
"""

from math import ceil
from typing import Any

import numpy as np
from llvmlite import ir
from numba import float32, int64, uint32, uint64, void
from numba.extending import intrinsic
from numpy.typing import NDArray

from latentsig.kernels.compile import inlined, kernel

Array = NDArray[Any]

# Cuts scored an instruction, and features scored in one pass over a node.
LANES = 16
TOGETHER = 4
# Beyond this many members, walking ranks costs less than comparing every pair.
SMALL_NODE = 192
# A cut that removes this share of a node's error ends the search.
_PERFECT = np.float32(1 - 1e-5)
_ONE = np.uint64(1)

_FLOAT = ir.FloatType()
_INT32 = ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)
_ZEROS = _VECTOR([0.0] * LANES)


@intrinsic
def _lowest_bit(context: Any, word: Any) -> Any:
    """The number of trailing zeros, as one instruction; 64 for an empty word."""

    def build(context: Any, code: Any, signature: Any, args: Any) -> Any:
        zero_is_undefined = ir.IntType(1)(0)
        return code.cttz(args[0], zero_is_undefined)

    return uint64(uint64), build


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


def _broadcast(code: Any, scalar: Any) -> Any:
    """Emit a vector with `scalar` in every lane."""
    in_first_lane = code.insert_element(_ZEROS, scalar, _INT32(0))
    return code.shuffle_vector(in_first_lane, _ZEROS, ir.VectorType(_INT32, LANES)([0] * LANES))


def _lanes(code: Any, row: Any, start: Any) -> Any:
    """Emit a pointer to the vector at `row[start]`."""
    return code.bitcast(code.gep(row, [start]), _VECTOR.as_pointer())


def _left_sums(code: Any, key_rows: Any, cuts: Any, addends: Any, size: Any) -> Any:
    """Emit the loop over `size` >= 1 members. For each row, it sums each of `addends` over the keys up to each cut."""
    entry = code.block
    loop = code.append_basic_block("members")
    done = code.append_basic_block("summed")
    code.branch(loop)
    code.position_at_end(loop)

    def carried(initial: Any) -> Any:
        variable = code.phi(initial.type)
        variable.add_incoming(initial, entry)
        return variable

    member = carried(size.type(0))
    running = [[carried(_ZEROS) for _ in addends] for _ in key_rows]

    def of_member(row: Any) -> Any:
        return _broadcast(code, code.load(code.gep(row, [member])))

    terms = [of_member(addend) for addend in addends]
    sums = []
    for key_row, cut, so_far in zip(key_rows, cuts, running, strict=True):
        is_left = code.fcmp_ordered("<=", of_member(key_row), cut)
        row_sums = []
        for before, term in zip(so_far, terms, strict=True):
            after = code.select(is_left, code.fadd(before, term), before)
            before.add_incoming(after, loop)
            row_sums.append(after)
        sums.append(row_sums)
    following = code.add(member, size.type(1))
    member.add_incoming(following, loop)
    code.cbranch(code.icmp_signed("<", following, size), loop, done)
    code.position_at_end(done)
    return sums


def _raise_to_largest(code: Any, top: Any, vector: Any) -> None:
    """Emit `top[0] = max(top[0], *vector)`."""
    name = f"llvm.vector.reduce.fmax.v{LANES}f32"
    reduce = code.module.globals.get(name)
    if reduce is None:
        reduce = ir.Function(code.module, ir.FunctionType(_FLOAT, [_VECTOR]), name)
    largest = code.call(reduce, [vector], fastmath=["nnan"])
    previous = code.load(top)
    code.store(code.select(code.fcmp_ordered(">", largest, previous), largest, previous), top)


@intrinsic
def _score_cuts(context: Any, addresses: Any, width: Any, size: Any, start: Any, total: Any, adding: Any) -> Any:
    """Score a cut at each of 16 keys from `start`, in each of four rows, against the first `size` keys of that row.

    `addresses` are those of the float32 arrays keys, weights, excess, gains and tops; rows of keys and gains are
    `width` apart. Each cut's (left excess)^2 / (left weight x right weight) goes in gains, on top of what is there if
    `adding`, and raises its row's entry of tops. Four rows at once keep the adders busy.

    It is spelt out in llvmlite's portable vector types because the same sums as plain Numba loops make a forest two to
    three times slower. That ties this file to llvmlite's builder, which is why Numba's version has an upper bound.
    """

    def build(context: Any, code: Any, signature: Any, args: Any) -> None:
        addresses, width, size, start, total, adding = args
        pointers = [code.inttoptr(code.extract_value(addresses, i), _FLOAT.as_pointer()) for i in range(5)]
        keys, weights, excess, gains, tops = pointers
        offsets = [code.mul(width, width.type(row)) for row in range(TOGETHER)]
        key_rows = [code.gep(keys, [offset]) for offset in offsets]
        cuts = [code.load(_lanes(code, key_row, start), align=4) for key_row in key_rows]
        sums = _left_sums(code, key_rows, cuts, (weights, excess), size)
        for row, (left_weight, left_excess) in enumerate(sums):
            right_weight = code.fsub(_broadcast(code, total), left_weight)
            product = code.fmul(left_weight, right_weight)
            gain = code.fdiv(code.fmul(left_excess, left_excess), product)
            gain = code.select(code.fcmp_ordered(">", product, _ZEROS), gain, _ZEROS)
            place = _lanes(code, code.gep(gains, [offsets[row]]), start)
            earlier = code.select(adding, code.load(place, align=4), _ZEROS)
            gain = code.fadd(gain, earlier)
            code.store(gain, place, align=4)
            _raise_to_largest(code, code.gep(tops, [_INT32(row)]), gain)

    return void(addresses, width, size, start, total, adding), build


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
            # Addresses, since the layout of Numba's own array type is private. The caller keeps the arrays alive.
            addresses = (
                keys.ctypes.data,
                weights.ctypes.data,
                excess[k].ctypes.data,
                gains.ctypes.data,
                tops.ctypes.data,
            )
            _score_cuts(addresses, keys.shape[1], len(node), start, total, k > 0)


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
        word = words[w]
        words[w] = 0
        while word:
            member = member_at[uint64(64 * w) + _lowest_bit(word)]
            ordered[filled] = member
            keys[filled] = x[column, node[member]]
            gains[filled] = 0
            filled += _ONE
            word &= word - _ONE
    best = float32(0)
    for k in range(len(excess)):
        left_weight = float32(0)
        left = float32(0)
        for i in range(len(node) - 1):
            left_weight += weights[ordered[i]]
            left += excess[k, ordered[i]]
            gain = left * left / (left_weight * (total - left_weight))
            gains[i] += gain if keys[i] < keys[uint64(i + 1)] else float32(0)
            best = max(best, gains[i])
    return best


@inlined
def _describe(node: Array, weight: Array, targets: Array, weights: Array, excess: Array, mean: Array) -> Any:
    """Fill in the members' weights, their weighted excess over the mean, and the mean. Returns weight and error."""
    total = float32(0)
    error = float32(0)
    for i in range(len(node)):
        weights[i] = weight[node[i]]
        total += weights[i]
    for k in range(len(targets)):
        # Summing differences from one member makes a pure node's error exactly zero.
        first = targets[k, node[0]]
        shift = float32(0)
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
    cut = uint64(0)
    high = float32(np.inf)
    for i in range(len(node)):
        sample = node[i]
        node[i] = node[cut]
        node[cut] = sample
        value = values[sample]
        cut += uint64(value <= low)
        high = min(high, value if value > low else float32(np.inf))
    middle = low + (high - low) * float32(0.5)
    # Between adjacent floats, the middle may round up to the higher one.
    threshold = middle if middle < high else low
    return int64(cut), threshold


@kernel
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
    """Grow one tree per seed into the arrays of `forest`, and return the number of nodes.

    `x` and `rank` are features x samples; `rank` is not read unless `draws` exceeds `SMALL_NODE`. `targets` is
    outputs x samples. `scratch` comes from `make_scratch`.
    """
    roots, feature, threshold, left, value = forest
    weight, weights, keys, gains, tops, excess, members, member_at, ordered, pool, spans, words = scratch
    count = 0
    for tree in range(len(seeds)):
        state, size = _draw_bag(seeds[tree], draws, weight, members)
        root = count
        roots[tree] = root
        at = root
        spans[0, 0] = 0
        spans[0, 1] = size
        count += 1
        while at < count:
            start = spans[at - root, 0]
            stop = spans[at - root, 1]
            node = members[start:stop]
            total, error = _describe(node, weight, targets, weights, excess, value[at])
            best = float32(0)
            winner = 0
            splittable = error > 0 and total >= min_split
            allowed = tries if splittable else 0
            for first in range(0, allowed, TOGETHER):
                last = min(first + TOGETHER, tries)
                for attempt in range(first, last):
                    state, pick = _below(state, len(x) - attempt)
                    here = uint64(attempt)
                    pick += here
                    pool[pick], pool[here] = pool[here], pool[pick]
                    tops[here] = 0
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
                    top = tops[uint64(attempt)]
                    winner = attempt if top > best else winner
                    best = max(best, top)
                # No later feature can beat a perfect cut.
                if best * total >= _PERFECT * error:
                    break

            feature[at] = pool[winner]
            threshold[at] = np.inf
            left[at] = at
            if best > 0:
                place = uint64(0)
                while gains[winner, place] != best:
                    place += _ONE
                cut, threshold[at] = _partition(x[pool[winner]], node, keys[winner, place])
                left[at] = count
                child = count - root
                spans[child, 0] = start
                spans[child, 1] = start + cut
                spans[child + 1, 0] = start + cut
                spans[child + 1, 1] = stop
                count += 2
            at += 1
    return count


def make_scratch(features: int, samples: int, outputs: int, tries: int) -> tuple[Array, ...]:
    """Padded, since lanes and features are read in whole groups."""
    room = samples + LANES
    rows = tries + TOGETHER
    weight = np.zeros(samples, np.float32)
    weights = np.zeros(room, np.float32)
    keys, gains = np.zeros((2, rows, room), np.float32)
    tops = np.zeros(rows, np.float32)
    excess = np.zeros((outputs, room), np.float32)
    members, member_at, ordered = np.zeros((3, room), np.uint32)
    pool = np.arange(features + TOGETHER, dtype=np.uint32) % np.uint32(features)
    spans = np.zeros((2 * samples, 2), np.int64)
    words = np.zeros(ceil(samples / 64), np.uint64)
    return weight, weights, keys, gains, tops, excess, members, member_at, ordered, pool, spans, words


@inlined
def _loss(value: Array, node: Any, targets: Array, sample: Any) -> float:
    loss = float32(0)
    for k in range(len(targets)):
        residual = value[node, k] - targets[k, sample]
        loss += residual * residual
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
    weight = np.empty(n, np.float32)
    outside = np.empty(n + 1, np.uint32)
    path = np.empty(n + 1, np.uint32)
    seen = np.empty(features, np.uint32)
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
            outside[pick] = outside[i]
            outside[i] = sample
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
                state, pick = _below(state, count)
                donor = outside[pick]
                while left[node] != node:
                    source = donor if feature[node] == swapped else sample
                    node = uint32(left[node] + uint32(x[feature[node], source] > threshold[node]))
                out[swapped] += (_loss(value, node, targets, sample) - loss) / scored
