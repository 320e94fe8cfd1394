"""Preranked gene set enrichment analysis (Subramanian et al. 2005), with gene permutation as the null.

The null depends only on a set's size. It is sampled on a grid of sizes that all sets share, and interpolated. Beyond
the reach of those samples, p comes from a saddlepoint formula, whose cost does not grow as p falls.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from latentsig.core.arrays import Array, blocks
from latentsig.kernels import gsea as kernels

_SIZE_RATIO = 1.3
_FEWEST_EXCEEDING, _TAIL_SHARE = 20, 0.005


@dataclass(frozen=True)
class Scored:
    """One entry a set. `places` holds each set's places in the ranking, ascending, between its `bounds`."""

    es: Array
    nes: Array
    p: Array
    places: Array


def running_sum(places: Array, weights: Array) -> tuple[Array, Array]:
    """A set's running sum just before and just after each member."""
    rises = weights[places] if weights[places].sum() > 0 else np.ones(len(places))
    rises = rises / rises.sum()
    after = np.cumsum(rises) - (places - np.arange(len(places))) / (len(weights) - len(places))
    return after - rises, after


def leading_edge(places: Array, weights: Array, es: float) -> Array:
    """The members up to the peak of the running sum, most extreme first."""
    before, after = running_sum(places, weights)
    return places[: after.argmax() + 1] if es >= 0 else places[before.argmin() :][::-1]


def sample_null(weights: Array, sizes: Array, permutations: int, random: np.random.Generator) -> Array:
    """Scores of random sets, as sizes x permutations. `sizes` ascend."""
    shift = int(sizes[-1]).bit_length()
    kind: Any = np.uint32 if len(weights) << shift < 1 << 32 else np.uint64
    parts = []
    for part in blocks(permutations, sizes[-1], 1 << 18):
        keys = np.empty((part.stop - part.start, sizes[-1]), kind)
        kernels.draw_sets(random.random(keys.shape), len(weights), keys)
        keys = np.sort(keys << kind(shift) | np.arange(sizes[-1], dtype=kind), axis=1)
        parts.append(np.empty((len(sizes), len(keys))))
        kernels.score_nested(keys, shift, sizes[::-1].copy(), weights, parts[-1])
    return np.hstack(parts)[::-1]


def _bins(weights: Array) -> tuple[Array, Array]:
    """Bins of nearly equal weight, narrow at both ends of the ranking: their edges and mean weights."""
    n = len(weights)
    ends = np.geomspace(1, max(1, n / 8), 14)
    edges = np.unique(np.concatenate([ends, n - ends, np.linspace(0, n, 25)]).round().astype(int))
    return edges.astype(float), np.add.reduceat(weights, edges[:-1]) / np.diff(edges) / weights.mean()


def _one_side(magnitudes: Array, sizes: Array, null: Array, grid: Array, weights: Array) -> tuple[Array, Array]:
    """NES and p of scores of one sign, against the null scores of that sign, which are the positive ones in `null`."""
    same = [np.sort(row[row > 0]) if (row > 0).any() else np.abs(row[:1]) + 1e-12 for row in null]
    counts = np.array([len(row) for row in same])
    chances = np.linspace(0, 1, counts.max())
    quantiles = np.log([np.interp(chances, np.linspace(0, 1, len(row)), row) for row in same])
    nes, p, bins = np.empty(len(sizes)), np.empty(len(sizes)), _bins(weights)
    fewest = max(_FEWEST_EXCEEDING, _TAIL_SHARE * null.shape[1])
    for size in np.unique(sizes):
        at = np.interp(np.log(size), np.log(grid), np.arange(len(grid)))
        lower, upper, share = int(at), int(np.ceil(at)), at % 1
        between = np.exp((1 - share) * quantiles[lower] + share * quantiles[upper])
        count, sets = (1 - share) * counts[lower] + share * counts[upper], np.flatnonzero(sizes == size)
        exceeding = count * (1 - between.searchsorted(magnitudes[sets] * (1 - 1e-12)) / len(between))
        nes[sets], p[sets] = magnitudes[sets] / between.mean(), (exceeding + 1) / (count + 1)
        rare = sets[exceeding < fewest]
        if len(rare) and count > 2 * fewest:
            # The formula gives the tail's shape; its level is set where the samples still measure it.
            anchor = between[int(len(between) * (1 - fewest / count))]
            logs = np.array([kernels.log_tail(*bins, int(size), score) for score in (anchor, *magnitudes[rare])])
            p[rare] = (fewest + 1) / (count + 1) * np.exp(np.clip(logs[1:] - logs[0], -690, 0))
    return nes, p


def score_ranking(
    weights: Array, places: Array, bounds: Array, permutations: int, random: np.random.Generator
) -> Scored:
    """`weights` are the ranking's |scores|, best first; set i has the `places` between `bounds[i]` and `bounds[i +
    1]`."""
    sizes, n = np.diff(bounds), len(weights)
    offsets = np.repeat(np.arange(len(sizes)) * n, sizes)
    places = (np.sort(offsets + places) - offsets).astype(np.uint32)
    es, nes, p = np.empty(len(sizes)), np.zeros(len(sizes)), np.ones(len(sizes))
    kernels.score_sets(places, bounds.astype(np.int64), weights, es)

    steps = int(np.ceil(np.log(sizes.max() / sizes.min()) / np.log(_SIZE_RATIO))) + 1
    grid = np.geomspace(sizes.min(), sizes.max(), steps).round().astype(np.int64)
    # Where sets cover much of the ranking, the null changes with the number of genes outside them.
    grid = np.union1d(grid, sizes[sizes > n / 2])
    null = sample_null(weights, grid, permutations, random)
    for sign in (1, -1):
        side = sign * es > 0
        nes[side], p[side] = _one_side(np.abs(es[side]), sizes[side], sign * null, grid, weights[::sign])
    return Scored(es, nes * np.sign(es), p, places)
