"""How alike samples are: their nearest neighbours, counting noise, and the likeness within a column's groups."""

from dataclasses import dataclass

import numpy as np

from latentsig.core.arrays import Array, blocks, sample_rows

_MOST_NEIGHBOURS = 250
_NEXT_NEIGHBOURS = 6
_MOST_PAIRS = 1000
_PARTNERS_A_PAIR = 4
_MEDIAN_CHI_SQUARE = 0.455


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
    for rows in blocks(len(x), len(x), 1 << 23):
        squared = np.maximum(lengths[rows, None] + lengths - 2 * x[rows] @ x.T, 0)
        squared[np.arange(len(squared)), np.arange(rows.start, rows.stop)] = np.inf
        close = np.argpartition(squared, count - 1, axis=1)[:, :count]
        nearest[rows] = np.take_along_axis(close, np.take_along_axis(squared, close, 1).argsort(axis=1), 1)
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
    limit = np.maximum(0.5 * outer, np.minimum(0.9 * outer, outer - 10 * spread))
    # Rounding leaves exact copies at distances that differ by any factor.
    ratios = np.where((inner < limit) & (outer > 1e-4 * distances[:, -1:]), inner / np.maximum(outer, 1e-30), 1)
    best = ratios.min(axis=1)
    reach = np.where(best < 1, inner[np.arange(len(inner)), ratios.argmin(axis=1)], -1)
    first, place = np.nonzero(inner <= reach[:, None])
    second = neighbours.rows[first, place]
    mutual = inner[first, place] <= reach[second] * 1.001 + 1e-4 * distances[second, -1]
    mutual &= reach[second] >= 0
    return np.column_stack([first, second])[mutual], best


def dispersion(counts: Array, pairs: Array) -> Array:
    """How much two rows of counts differ, as a multiple of what counting noise explains: the median over genes of
    Pearson's chi-square for a constant share, which is 1 for two lanes of one library."""
    found = np.empty(len(pairs))
    for part in blocks(len(pairs), counts.shape[1]):
        first = counts[pairs[part, 0]]
        both = first + counts[pairs[part, 1]]
        share = np.clip(first.sum(axis=1) / np.maximum(both.sum(axis=1), 1), 1e-6, 1 - 1e-6)[:, None]
        squares = (first - share * both) ** 2 / np.maximum(share * (1 - share) * both, 1e-9)
        found[part] = np.where(np.median(both, axis=1) >= 4, np.median(squares, axis=1) / _MEDIAN_CHI_SQUARE, np.inf)
    return found


@dataclass(frozen=True)
class Likeness:
    """By how much a group's members correlate more than other samples, and that in standard errors."""

    excess: float
    z: float


def _pairs_within(codes: Array, patients: Array) -> Array:
    order = np.argsort(codes, kind="stable")
    pairs = np.vstack([np.column_stack([order[:-step], order[step:]]) for step in range(1, min(9, len(order)))])
    first, second = pairs.T
    pairs = pairs[(codes[first] == codes[second]) & (codes[first] >= 0) & (patients[first] != patients[second])]
    return pairs[sample_rows(len(pairs), _MOST_PAIRS)]


def _outsiders(rows: Array, codes: Array, strata: Array, adjacent: bool, random: np.random.Generator) -> Array:
    """For each row, one of the same stratum in another group, or in the group with the next code; else -1."""
    order = np.lexsort((codes, strata))
    keys = strata * (codes.max() + 2) + codes + 1
    start, end = (keys[order].searchsorted(keys[rows], side) for side in ("left", "right"))
    first, last = (strata[order].searchsorted(strata[rows], side) for side in ("left", "right"))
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
    found = []
    for adjacent in (False, True) if ordered else (False,):
        repeated = np.tile(pairs, (int(np.clip(_MOST_PAIRS // max(1, len(pairs)), 1, _PARTNERS_A_PAIR)), 1))
        outsiders = _outsiders(repeated[:, 1], codes, strata, adjacent, random)
        between = np.einsum("ij,ij->i", x[repeated[outsiders >= 0, 0]], x[outsiders[outsiders >= 0]])
        if len(pairs) < 3 or len(between) < 3:
            return Likeness(0.0, 0.0)
        excess = float(within.mean() - between.mean())
        error = max(float(between.std()), 1e-6) * np.sqrt(1 / len(within) + 1 / len(between))
        found.append(Likeness(excess, excess / error))
    return min(found, key=lambda likeness: likeness.z)
