"""The unit of replication: which samples come from one patient, animal or library, judged from the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.outcomes import kind_of, strata_of, targets_of
from latentsig.analysis.common.replicates import first_rows
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.stats.basics import basis_of, unit_columns
from latentsig.stats.likeness import Neighbours, dispersion, likeness_within, nearest_neighbours, pairs_within_a_gap

# With few genes, unrelated samples lie close by chance.
_FEWEST_GENES = 50
_FEWEST_SAMPLES = 6
# The search for copies compares every pair of samples.
_MOST_SAMPLES = 20_000
_FEWEST_UNITS = 4
_MANY_UNITS = 8
# Lanes of one library differ by this multiple of counting noise at most. Arrays of one sample, by this SD in log2.
_COUNTING_NOISE = 1.6
_ARRAY_NOISE = 0.4
# A few copies in a cohort must stand out more clearly than copies of every sample.
_LONE_GAP = 0.4
_CLEAR_Z = 3.3
_Z_IF_NESTED = 2.0
# The members of a unit are more alike than other samples by this much correlation; more, if the units are few.
_LEAST_EXCESS = 0.02
_LEAST_EXCESS_IF_FEW = 0.1
_FEWEST_LARGE_UNITS = 6
# A set of up to this many samples is small in any cohort.
_SMALL_SET = 4
_MOST_OF_A_CLASS = 0.5
# A shallow lane's nearest neighbours are the deep lanes of its library, so a few neighbours connect them all.
_LANE_NEIGHBOURS = 4
# Lanes are looked for only if the upper quartile of this many random pairs is this far beyond lanes' noise.
_RANDOM_PAIRS = 200
_UNRELATED_MARGIN = 1.5


@dataclass(frozen=True)
class Profiles:
    """Samples on their most variable genes, standardised: `x * spread` is in log2 units, around the genes' `levels`.
    Counts also have the raw `counts` of their strongest genes. Other samples may have been `levelled`."""

    x: Array
    spread: Array
    levels: Array
    levelled: bool = False
    counts: Array | None = None


def joined(groups: Array, pairs: Array) -> Array:
    """Group codes, after the groups of each pair of rows have become one."""
    if not len(pairs):
        return np.unique(groups, return_inverse=True)[1]
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = groups.max() + 1
    links = coo_array((np.ones(len(pairs)), tuple(groups[pairs].T)), (count, count))
    return connected_components(links, directed=False)[1][groups]


def _sets_of(pairs: Array, samples: int) -> list[Array]:
    codes = joined(np.arange(samples), pairs)
    return [np.flatnonzero(codes == code) for code in np.flatnonzero(np.bincount(codes) > 1)]


def _pairs_of(sets: list[Array]) -> Array:
    """The first row of each set, with each of its others."""
    pairs = [(members[0], other) for members in sets for other in members[1:]]
    return np.array(pairs, np.intp).reshape(-1, 2)


def _class_share(members: Array, outcome: Trait | None) -> float:
    """The largest share of any level's samples that these rows hold."""
    if outcome is None or not outcome.levels:
        return 0.0
    sizes = np.bincount(outcome.codes)
    held = np.bincount(outcome.codes[members], minlength=len(sizes))
    return float((held / np.maximum(sizes, 2)).max()) if (sizes > 1).any() else 0.0


def _lanes(counts: Array, neighbours: Neighbours) -> list[Array]:
    rows = np.arange(len(counts))
    near = np.column_stack([np.repeat(rows, _LANE_NEIGHBOURS), neighbours.rows[:, :_LANE_NEIGHBOURS].ravel()])
    unrelated = np.column_stack([rows, np.random.default_rng(0).permutation(rows)])[:_RANDOM_PAIRS]
    background = np.quantile(np.minimum(dispersion(counts, unrelated), 1e9), 0.75)
    if background < _UNRELATED_MARGIN * _COUNTING_NOISE:
        return []
    return _sets_of(near[dispersion(counts, near) < _COUNTING_NOISE], len(counts))


def _noise(profiles: Profiles, members: Array) -> float:
    logs = profiles.x[members] * profiles.spread
    return float(np.median(logs.std(axis=0, ddof=1)))


def find_copies(profiles: Profiles, outcome: Trait | None) -> Array:
    """Pairs of rows that measure one specimen: the first row of each set of copies, with each of its others.

    Copies differ by no more than counting or array noise, unless much of the cohort falls into small tight sets. Most
    of a class is never a set of copies, however tight.
    """
    samples, genes = profiles.x.shape
    if not _FEWEST_SAMPLES <= samples <= _MOST_SAMPLES or genes < _FEWEST_GENES:
        return np.empty((0, 2), np.intp)
    neighbours = nearest_neighbours(profiles.x)
    pairs, gaps = pairs_within_a_gap(neighbours)
    tight = [members for members in _sets_of(pairs, samples) if _class_share(members, outcome) <= _MOST_OF_A_CLASS]

    def is_small(members: Array) -> bool:
        one_outcome = outcome is not None and np.ptp(outcome.values[members]) == 0
        return one_outcome or len(members) <= max(_SMALL_SET, samples / _MANY_UNITS)

    sets = list(filter(is_small, tight))
    if len(sets) < _FEWEST_UNITS or sum(map(len, sets)) < samples / 3:
        sets = [
            members for members in tight if gaps[members].max() < _LONE_GAP and _noise(profiles, members) < _ARRAY_NOISE
        ]
    if profiles.counts is not None:
        sets += [members for members in _lanes(profiles.counts, neighbours) if _class_share(members, outcome) < 1]
    # Sets that overlap become one.
    return _pairs_of(_sets_of(_pairs_of(sets), samples))


def _codes_of(column: Trait) -> Array:
    codes = np.full(len(column.values), -1)
    codes[column.known] = np.unique(column.values[column.known], return_inverse=True)[1]
    return codes


def _is_constant_within(groups: Array, values: Array) -> bool:
    return len(first_rows(groups, values)) == len(np.unique(groups))


def _excess_needed(column: Trait, sizes: Array, nested: bool) -> float | None:
    """How alike the members of groups of these `sizes` must be to count as units. None if they are not shaped as units
    are. They are `nested` if each has one outcome."""
    units = len(sizes)
    typical = float(sizes @ sizes / sizes.sum())
    if column.role == "technical":
        # Otherwise it is a batch, and is tested as one.
        shaped = nested and units >= max(_MANY_UNITS, typical)
        return _LEAST_EXCESS if shaped else None
    if column.role == "clinical" or not nested:
        many = units >= max(_MANY_UNITS, 2 * typical)
        small = column.role == "unknown" and units > typical and typical <= _SMALL_SET
        return _LEAST_EXCESS if many or small else None
    if units >= typical:
        return _LEAST_EXCESS
    none_dominates = sizes.max() <= sizes.sum() / _FEWEST_UNITS
    return _LEAST_EXCESS_IF_FEW if units >= _FEWEST_LARGE_UNITS and none_dominates else None


def _is_unit(column: Trait, x: Array, groups: Array, outcome: Trait | None) -> bool:
    codes = _codes_of(column)
    rows = column.known
    sizes = np.bincount(codes[rows])
    if not _FEWEST_UNITS <= len(sizes) < len(np.unique(groups[rows])):
        return False
    if not _is_constant_within(groups[rows], codes[rows]):
        return False
    nested = outcome is not None and _is_constant_within(codes[rows], outcome.values[rows])
    least_excess = _excess_needed(column, sizes, nested)
    if least_excess is None:
        return False
    kind = kind_of(column)
    strata = np.zeros(len(x), np.intp) if outcome is None else strata_of(outcome)
    likeness = likeness_within(x, codes, groups, strata, ordered=kind.is_graded)
    named_and_nested = nested and kind.is_nominal and column.role != "clinical"
    least_z = _Z_IF_NESTED if named_and_nested else _CLEAR_Z
    return likeness.excess >= least_excess and likeness.z >= least_z


def find_units(
    x: Array, groups: Array, columns: Sequence[Trait], outcome: Trait | None
) -> tuple[Array, tuple[str, ...]]:
    """Wider `groups`, and the columns that gave them: those with many small groups, whose members are more alike than
    other samples of the same outcome. Each must hold the groups before it whole, as a litter holds its animals."""
    if len(x) < _FEWEST_SAMPLES or not columns:
        return groups, ()
    residuals = x - x.mean(axis=0)
    if outcome is not None:
        basis = basis_of(targets_of(outcome)).astype(x.dtype)
        residuals -= basis @ (basis.T @ residuals)
    residuals = np.ascontiguousarray(unit_columns(residuals.T).T)
    names = []
    for column in sorted(columns, key=lambda column: -len(np.unique(column.values[column.known]))):
        if len(column.known) >= len(x) / 2 and _is_unit(column, residuals, groups, outcome):
            known = column.known
            codes = _codes_of(column)
            firsts = known[np.unique(codes[known], return_index=True)[1]]
            groups = joined(groups, np.column_stack([known, firsts[codes[known]]]))
            names.append(column.name)
    return groups, tuple(names)
