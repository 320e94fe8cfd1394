"""How alike samples are: their nearest neighbours, counting noise, and the likeness within a column's groups."""

from dataclasses import dataclass

import numpy as np

from latentsig.core.arrays import Array, blocks, sample_rows
from latentsig.stats.basics import ranks

_MOST_NEIGHBOURS = 250
_NEXT_NEIGHBOURS = 6
_MOST_PAIRS = 1000
_PARTNERS_A_PAIR = 4
_MEDIAN_CHI_SQUARE = 0.455
_BLOCK_CELLS = 1 << 23
# A gap: the squared distance before it is under the first share of that after it; or under the second, if the rise is
# also so many times the spread of the next neighbours.
_WIDE_GAP = 0.5
_NARROW_GAP = 0.9
_SPREADS_A_GAP = 10
# Squared distances under this share of the farthest neighbour's are rounding.
_ROUNDING = 1e-4
# With a smaller median count in two samples together, the chi-square approximation fails.
_FEWEST_COUNTS = 4
# Each member of a group is paired with at most so many that follow it.
_MOST_FOLLOWERS = 8
_FEWEST_PAIRS = 3


@dataclass(frozen=True)
class Neighbours:
    """Each row's nearest other rows, and their squared distances, nearest first."""

    rows: Array
    distances: Array


def nearest_neighbours(x: Array) -> Neighbours:
    count = min(len(x) - 1, _MOST_NEIGHBOURS)
    lengths = np.einsum("ij,ij->i", x, x)
    nearest = np.empty((len(x), count), np.int32)
    distances = np.empty((len(x), count), np.float32)
    for rows in blocks(len(x), len(x), _BLOCK_CELLS):
        squared = np.maximum(lengths[rows, None] + lengths - 2 * x[rows] @ x.T, 0)
        squared[np.arange(len(squared)), np.arange(rows.start, rows.stop)] = np.inf
        close = np.argpartition(squared, count - 1, axis=1)[:, :count]
        order = np.take_along_axis(squared, close, 1).argsort(axis=1)
        nearest[rows] = np.take_along_axis(close, order, 1)
        distances[rows] = np.take_along_axis(squared, nearest[rows], 1)
    return Neighbours(nearest, distances)


def pairs_within_a_gap(neighbours: Neighbours) -> tuple[Array, Array]:
    """Pairs of rows that each find the other before a gap in their distances, and each row's ratio across its gap.

    A gap is a doubling of the squared distance; or a rise by a ninth, if that is ten times the spread of the next
    neighbours. It may come after any number of neighbours, up to half of all rows.
    """
    distances = neighbours.distances
    count = min(distances.shape[1] - 1, len(distances) // 2 - 1)
    inner = distances[:, :count]
    outer = distances[:, 1 : count + 1]
    further = np.pad(distances, ((0, 0), (0, _NEXT_NEIGHBOURS)), constant_values=np.inf)
    spread = further[:, 1 + _NEXT_NEIGHBOURS : count + 1 + _NEXT_NEIGHBOURS] - outer
    narrow_limit = np.minimum(_NARROW_GAP * outer, outer - _SPREADS_A_GAP * spread)
    limit = np.maximum(_WIDE_GAP * outer, narrow_limit)
    # Rounding leaves exact copies at distances that differ by any factor.
    is_gap = (inner < limit) & (outer > _ROUNDING * distances[:, -1:])
    ratios = np.where(is_gap, inner / np.maximum(outer, 1e-30), 1)
    best = ratios.min(axis=1)
    before_gap = inner[np.arange(len(inner)), ratios.argmin(axis=1)]
    reach = np.where(best < 1, before_gap, -1)
    first, place = np.nonzero(inner <= reach[:, None])
    second = neighbours.rows[first, place]
    mutual = inner[first, place] <= reach[second] * 1.001 + _ROUNDING * distances[second, -1]
    mutual &= reach[second] >= 0
    return np.column_stack([first, second])[mutual], best


def individual_profiles(x: Array) -> Array:
    """Samples x genes, with what samples share played down, so that what is each one's own stands out.

    Genes become ranks, and no principal component is left larger than the median one.
    """
    varies = np.ptp(x, axis=0) > 0
    ranked = ranks(x) - (len(x) + 1) / 2
    ranked = (ranked - ranked.sum(axis=1, keepdims=True) / max(varies.sum(), 1)) * varies
    samples_first = len(x) <= x.shape[1]
    short = ranked if samples_first else ranked.T
    variances, vectors = np.linalg.eigh(short @ short.T)
    typical = max(np.median(variances), 1e-12)
    flattened = vectors * np.sqrt(typical / np.maximum(variances, typical)) @ (vectors.T @ short)
    return ((flattened if samples_first else flattened.T) * varies).astype(np.float32)


def dispersion(counts: Array, pairs: Array) -> Array:
    """How much two rows of counts differ, as a multiple of what counting noise explains: the median over genes of
    Pearson's chi-square for a constant share, which is 1 for two lanes of one library."""
    found = np.empty(len(pairs))
    for part in blocks(len(pairs), counts.shape[1]):
        first = counts[pairs[part, 0]]
        both = first + counts[pairs[part, 1]]
        share = first.sum(axis=1) / np.maximum(both.sum(axis=1), 1)
        share = np.clip(share, 1e-6, 1 - 1e-6)[:, None]
        squares = (first - share * both) ** 2 / np.maximum(share * (1 - share) * both, 1e-9)
        deep_enough = np.median(both, axis=1) >= _FEWEST_COUNTS
        found[part] = np.where(deep_enough, np.median(squares, axis=1) / _MEDIAN_CHI_SQUARE, np.inf)
    return found


@dataclass(frozen=True)
class Likeness:
    """By how much a group's members correlate more than other samples, and that in standard errors."""

    excess: float
    z: float


def _pairs_within(codes: Array, patients: Array) -> Array:
    order = np.argsort(codes, kind="stable")
    steps = range(1, min(_MOST_FOLLOWERS + 1, len(order)))
    pairs = np.vstack([np.column_stack([order[:-step], order[step:]]) for step in steps])
    first, second = pairs.T
    same_group = (codes[first] == codes[second]) & (codes[first] >= 0)
    pairs = pairs[same_group & (patients[first] != patients[second])]
    return pairs[sample_rows(len(pairs), _MOST_PAIRS)]


def _runs(ordered: Array, values: Array) -> tuple[Array, Array]:
    """Where each value's run starts and ends in `ordered`."""
    return ordered.searchsorted(values, "left"), ordered.searchsorted(values, "right")


def _outsiders(rows: Array, codes: Array, strata: Array, adjacent: bool, random: np.random.Generator) -> Array:
    """For each row, one of the same stratum in another group, or in the group with the next code; else -1."""
    order = np.lexsort((codes, strata))
    keys = strata * (codes.max() + 2) + codes + 1
    start, end = _runs(keys[order], keys[rows])
    first, last = _runs(strata[order], strata[rows])
    own = end - start
    before = start - first
    others = last - first - own
    if adjacent:
        drawn = np.clip(before + random.integers(-own, own), 0, np.maximum(others - 1, 0))
    else:
        drawn = random.integers(np.maximum(others, 1))
    places = first + drawn + np.where(drawn >= before, own, 0)
    return np.where(others > 0, order[np.minimum(places, len(order) - 1)], -1)


def likeness_within(x: Array, codes: Array, patients: Array, strata: Array, ordered: bool) -> Likeness:
    """Whether rows with one code are more alike than other rows of their stratum. Rows of `x` have length 1.

    If the codes are `ordered`, rows must also be more alike than those with the next code. That tells an animal's
    number from its age.
    """
    pairs = _pairs_within(codes, patients)
    random = np.random.default_rng(0)
    within = np.einsum("ij,ij->i", x[pairs[:, 0]], x[pairs[:, 1]])
    partners = int(np.clip(_MOST_PAIRS // max(1, len(pairs)), 1, _PARTNERS_A_PAIR))
    repeated = np.tile(pairs, (partners, 1))
    comparisons = [False, True] if ordered else [False]
    found = []
    for adjacent in comparisons:
        outsiders = _outsiders(repeated[:, 1], codes, strata, adjacent, random)
        matched = outsiders >= 0
        between = np.einsum("ij,ij->i", x[repeated[matched, 0]], x[outsiders[matched]])
        if len(pairs) < _FEWEST_PAIRS or len(between) < _FEWEST_PAIRS:
            return Likeness(0.0, 0.0)
        excess = float(within.mean() - between.mean())
        error = max(float(between.std()), 1e-6) * np.sqrt(1 / len(within) + 1 / len(between))
        found.append(Likeness(excess, excess / error))
    return min(found, key=lambda likeness: likeness.z)
