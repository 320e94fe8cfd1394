"""Growing 16 trees at once, which is quickest where the samples are few.

Each lane of a vector holds one tree. In a step, every lane splits its next node: the step draws features, and sweeps
all samples in each feature's order, with a weight of zero in the lanes whose node lacks the sample. No branch depends
on the data, and nothing is sorted again. A lane that finishes its tree starts another, so the nodes that share a draw
are at all depths.

Sharing would let luck in the draws count 16 times over. So features are dealt like cards, and all are tried about
equally often. The hands are played in a random order, since a node's features must not depend on its parent's.
"""

from typing import Any

import numpy as np
from numba import int64, uint64
from numpy.typing import NDArray

from latentsig.kernels.compile import in_place, inlined
from latentsig.kernels.draws import draw_bag, midway, shuffle_part
from latentsig.kernels.lanes import LANES, load, spread, store, where

Array = NDArray[Any]

# So many steps' features are dealt at once.
_HANDS = 32
# A feature must beat the earlier ones by this factor. Otherwise rounding would decide between equal cuts.
_BETTER = 1 + 1e-5
# A little under 1, so that a cut with nothing on its right has a negative gain.
_NEARLY_ALL = 1 - 2.0**-22

# Tables have a column for each lane. A node's label is its number within its tree, and `home` holds the label of each
# sample's node. These are the labels of a lane without a node, and of a sample outside the bag.
_IDLE = -1
_OUTSIDE = -2
# The rows of the table of splits.
_LABEL, _LEFT_LABEL, _GAIN, _ATTEMPT, _LOW, _HIGH = range(6)
# The rows of a node's summary. Its means follow.
_TOTAL, _RANGE, _MEAN = range(3)


@inlined
def _describe(label: Any, home: Array, weight: Array, targets: Array, summary: Array) -> None:
    """Fill in the summary of each lane's node with this label: its weight, its targets' range and their means."""
    zero = spread(0)
    ranges = zero
    for k in range(len(targets)):
        total = zero
        summed = zero
        low = spread(np.inf)
        high = spread(-np.inf)
        for sample in range(len(home)):
            is_member = load(home, sample) == label
            own = where(is_member, load(weight, sample), zero)
            target = spread(targets[k, uint64(sample)])
            total = total + own
            summed = summed + own * target
            low = where(is_member, where(low > target, target, low), low)
            high = where(is_member, where(target > high, target, high), high)
        ranges = ranges + (high - low)
        store(summary, _TOTAL, total)
        store(summary, _MEAN + k, where(high > low, summed / total, low))
    store(summary, _RANGE, ranges)


@inlined
def _weigh(label: Any, home: Array, weight: Array, targets: Array, summary: Array, own: Array, excess: Array) -> None:
    """Each sample's weight in each lane's node, and its weighted excess over the node's means."""
    for k in range(len(targets)):
        mean = load(summary, _MEAN + k)
        for sample in range(len(home)):
            counted = where(load(home, sample) == label, load(weight, sample), spread(0))
            store(own, sample, counted)
            store(excess[k], sample, counted * (spread(targets[k, uint64(sample)]) - mean))


@inlined
def _add_squares(order: Array, excess: Array, squares: Array) -> None:
    """At each place in one feature's order, the squared excess on the left, summed over these outputs."""
    zero = spread(0)
    for k in range(len(excess)):
        left_excess = zero
        for i in range(len(order)):
            left_excess = left_excess + load(excess[k], order[uint64(i)])
            store(squares, i, left_excess * left_excess + (load(squares, i) if k else zero))


@inlined
def _sweep(ordered: Any, feature: int, own: Array, excess: Array, total: Any, squares: Array | None) -> Any:
    """One feature's best cut in each lane: its gain, (left excess)^2 / (left weight x right weight), and the largest
    value on its left. `excess` is that of one output, and `squares` are those of the others."""
    order, values, ties = ordered
    left_weight = spread(0)
    left_excess = spread(0)
    best = spread(0)
    cut = spread(0)
    for i in range(ties.shape[1]):
        place = uint64(i)
        sample = order[feature, place]
        left_weight = left_weight + load(own, sample)
        left_excess = left_excess + load(excess, sample)
        squared = left_excess * left_excess
        if squares is not None:
            squared = squared + load(squares, i)
        gain = squared / (left_weight * (total - left_weight) + spread(ties[feature, place]))
        cut = where(gain > best, spread(values[feature, place]), cut)
        best = where(gain > best, gain, best)
    return best, cut


@inlined
def _choose_cuts(features: Array, ordered: Any, own: Array, excess: Array, total: Any, squares: Array) -> Any:
    """Each lane's best gain, which of the `features` gives it, and the value at which that is cut."""
    total = total * spread(_NEARLY_ALL)
    best = spread(0)
    best_attempt = spread(0)
    best_cut = spread(0)
    for attempt in range(len(features)):
        feature = features[attempt]
        if len(excess) == 1:
            gain, cut = _sweep(ordered, feature, own, excess[0], total, None)
        else:
            _add_squares(ordered[0][feature], excess[1:], squares)
            gain, cut = _sweep(ordered, feature, own, excess[0], total, squares)
        is_better = gain > best * spread(_BETTER)
        best_attempt = where(is_better, spread(attempt), best_attempt)
        best_cut = where(is_better, cut, best_cut)
        best = where(is_better, gain, best)
    return best, best_attempt, best_cut


@inlined
def _partition(values: Array, cut: Any, label: Any, left_label: Any, home: Array) -> Any:
    """Move each node's members to its children. Returns the lowest value that went right."""
    to_left = left_label - label
    to_right = to_left + spread(1)
    high = spread(np.inf)
    for sample in range(len(home)):
        value = load(values, sample)
        is_member = load(home, sample) == label
        store(home, sample, load(home, sample) + where(is_member, where(value > cut, to_right, to_left), spread(0)))
        above = where(value > cut, value, spread(np.inf)) + where(is_member, spread(0), spread(np.inf))
        high = where(high > above, above, high)
    return high


@inlined
def _split_nodes(x: Array, targets: Array, features: Array, ordered: Any, tables: Any) -> None:
    """One step: fill in the table of splits, and the summaries of each lane's node and of its children."""
    home, weight, own, squares, excess, splits, parents, children = tables
    label = load(splits, _LABEL)
    left_label = load(splits, _LEFT_LABEL)
    _describe(label, home, weight, targets, parents)
    _weigh(label, home, weight, targets, parents, own, excess)
    gain, attempt, cut = _choose_cuts(features, ordered, own, excess, load(parents, _TOTAL), squares)
    store(splits, _GAIN, gain)
    store(splits, _ATTEMPT, attempt)
    store(splits, _LOW, cut)
    # The weights have served, and their table now takes the values of each lane's feature.
    values = own
    for lane in range(LANES):
        row = x[features[uint64(splits[_ATTEMPT, lane])]]
        for sample in range(len(row)):
            values[uint64(sample), uint64(lane)] = row[uint64(sample)]
    store(splits, _HIGH, _partition(values, cut, label, left_label, home))
    for side in range(2):
        _describe(left_label + spread(side), home, weight, targets, children[side])


@inlined
def _deal(state: Any, pool: Array, dealt: int, hands: Array, turns: Array) -> tuple[Any, int]:
    """Fill the hands from the pool, of which `dealt` features are used up. Returns the generator's state, and that
    number afterwards."""
    tries = hands.shape[1]
    state = shuffle_part(state, turns, int64(0), len(turns))
    for turn in turns:
        first = dealt if dealt + tries <= len(pool) else 0
        dealt = first + tries
        state = shuffle_part(state, pool, first, dealt)
        for attempt in range(tries):
            hands[turn, attempt] = pool[first + attempt]
    return state, dealt


@inlined
def _plant(lane: int, seed: Any, draws: int, home: Array, weight: Array) -> None:
    """Put a new bag in a lane, all of it in the root."""
    draw_bag(seed, draws, weight[:, lane])
    for sample in range(len(home)):
        home[sample, lane] = 0 if weight[sample, lane] else _OUTSIDE


@inlined
def _set_leaf(node: Any, summary: Array, lane: int, forest: Any) -> None:
    _, feature, threshold, left, value = forest
    feature[node] = 0
    threshold[node] = np.inf
    left[node] = node
    for k in range(value.shape[1]):
        value[node, k] = summary[_MEAN + k, lane]


@inlined
def _can_split(summary: Array, lane: int, min_split: int) -> bool:
    return (summary[_RANGE, lane] > 0) & (summary[_TOTAL, lane] >= min_split)


@in_place
def grow(x: Array, targets: Array, seeds: Array, draws: int, min_split: int, scratch: Any, forest: Any) -> int:
    """Grow one tree per seed into the arrays of `forest`, and return the number of nodes.

    `x` is features x samples, and `targets` outputs x samples. `scratch` comes from `make_scratch`.
    """
    roots, feature, threshold, left, _ = forest
    ordered, tables, (pool, hands, turns), waiting, waiting_labels, heights = scratch
    home, weight, _, _, _, splits, parents, children = tables
    state = ~seeds[0]
    step = 0
    # Typed, or Numba would compile each helper once more for the constant 0.
    dealt = int64(0)
    planted = 0
    count = int64(0)
    while True:
        # Each lane has a stack of the nodes that wait to be split, and takes the top one.
        busy = 0
        for lane in range(LANES):
            if heights[lane] == 0 and planted < len(seeds):
                _plant(lane, seeds[planted], draws, home, weight)
                roots[planted] = count
                waiting[lane, 0] = count
                waiting_labels[lane, 0] = 0
                heights[lane] = 1
                splits[_LEFT_LABEL, lane] = 1
                planted += 1
                count += 1
            splits[_LABEL, lane] = waiting_labels[lane, heights[lane] - 1] if heights[lane] else _IDLE
            busy += heights[lane]
        if not busy:
            return count

        if step % _HANDS == 0:
            state, dealt = _deal(state, pool, dealt, hands, turns)
        features = hands[step % _HANDS]
        step += 1
        _split_nodes(x, targets, features, ordered, tables)

        for lane in range(LANES):
            if heights[lane] == 0:
                continue
            height = heights[lane] - 1
            node = int64(waiting[lane, height])
            _set_leaf(node, parents, lane, forest)
            # Only a NaN could leave the right side empty, but the tree would then outgrow its arrays.
            is_cut = splits[_GAIN, lane] > 0 and children[1, _TOTAL, lane] > 0
            if is_cut and _can_split(parents, lane, min_split):
                feature[node] = features[uint64(splits[_ATTEMPT, lane])]
                threshold[node] = midway(splits[_LOW, lane], splits[_HIGH, lane])
                left[node] = count
                for side in range(2):
                    _set_leaf(count, children[side], lane, forest)
                    waiting[lane, height] = count
                    waiting_labels[lane, height] = splits[_LEFT_LABEL, lane] + side
                    height += _can_split(children[side], lane, min_split)
                    count += 1
            heights[lane] = height
            splits[_LEFT_LABEL, lane] += 2


def _aligned_tables(count: int, rows: int) -> Array:
    """Zeros, in which no row straddles two cache lines."""
    size = count * rows * LANES
    room = np.zeros(size + LANES, np.float32)
    start = -room.ctypes.data // room.itemsize % LANES
    return room[start : start + size].reshape(count, rows, LANES)


def make_scratch(x: Array, outputs: int, draws: int, tries: int) -> tuple[Any, ...]:
    features, samples = x.shape
    values = np.sort(x, axis=1)
    # Infinite where the next value is the same, so that no cut falls between the two.
    ties = np.zeros((features, samples - 1), np.float32)
    ties[values[:, 1:] == values[:, :-1]] = np.inf
    ordered = x.argsort(axis=1), values, ties

    by_sample = _aligned_tables(4 + outputs, samples)
    home, weight, own, squares = by_sample[:4]
    excess = by_sample[4:]
    splits = np.zeros((_HIGH + 1, LANES), np.float32)
    parents = np.zeros((_MEAN + outputs, LANES), np.float32)
    children = np.zeros((2, _MEAN + outputs, LANES), np.float32)
    tables = home, weight, own, squares, excess, splits, parents, children

    waiting = np.empty((LANES, draws + 1), np.uint32)
    waiting_labels = np.empty((LANES, draws + 1), np.float32)
    deck = (
        np.arange(features, dtype=np.uint32),
        np.empty((_HANDS, tries), np.uint32),
        np.arange(_HANDS, dtype=np.uint32),
    )
    return ordered, tables, deck, waiting, waiting_labels, np.zeros(LANES, np.int64)
