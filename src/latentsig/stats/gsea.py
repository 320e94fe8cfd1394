"""Preranked gene set enrichment analysis (Subramanian et al. 2005), with gene permutation as the null.

The null depends only on a set's size. It is sampled on a grid of sizes that all sets share, and interpolated. Beyond
the reach of those samples, p comes from a saddlepoint formula, whose cost does not grow as p falls.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from latentsig.core.arrays import Array, blocks
from latentsig.kernels import gsea as kernels

# Between neighbouring set sizes at which the null is sampled.
_SIZE_RATIO = 1.3
# The formula takes over where fewer null scores than this, or than this share of them, exceed a score.
_FEWEST_EXCEEDING = 20
_TAIL_SHARE = 0.005
# The formula's bins of genes: even ones, and geometric ones over the outer eighths of the ranking.
_EVEN_EDGES = 25
_END_EDGES = 14
# Keeps p above the smallest float.
_LOWEST_LOG_RATIO = -690
_BLOCK_CELLS = 1 << 18


@dataclass(frozen=True)
class Scored:
    """One entry a set. `places` holds each set's places in the ranking, ascending, between its `bounds`."""

    es: Array
    nes: Array
    p: Array
    places: Array


def running_sum(places: Array, weights: Array) -> tuple[Array, Array]:
    """A set's running sum just before and just after each member.

    It rises by w / sum(w) at a member and falls by 1 / (N - k) at every other gene (Subramanian et al. 2005).
    """
    rises = weights[places] if weights[places].sum() > 0 else np.ones(len(places))
    rises = rises / rises.sum()
    misses = places - np.arange(len(places))
    after = np.cumsum(rises) - misses / (len(weights) - len(places))
    return after - rises, after


def leading_edge(places: Array, weights: Array, es: float) -> Array:
    """The members up to the peak of the running sum, most extreme first."""
    before, after = running_sum(places, weights)
    if es >= 0:
        return places[: after.argmax() + 1]
    return places[before.argmin() :][::-1]


def sample_null(weights: Array, sizes: Array, permutations: int, random: np.random.Generator) -> Array:
    """Scores of random sets, as sizes x permutations. `sizes` ascend."""
    shift = int(sizes[-1]).bit_length()
    # A key holds a gene's place in its high bits, and its order of arrival in the set in the `shift` low ones.
    fits_32_bits = (len(weights) << shift) < (1 << 32)
    kind: Any = np.uint32 if fits_32_bits else np.uint64
    arrivals = np.arange(sizes[-1], dtype=kind)
    descending = sizes[::-1].copy()
    parts = []
    for part in blocks(permutations, sizes[-1], _BLOCK_CELLS):
        places = np.empty((part.stop - part.start, sizes[-1]), kind)
        kernels.draw_sets(random.random(places.shape), len(weights), places)
        keys = np.sort((places << kind(shift)) | arrivals, axis=1)
        scores = np.empty((len(sizes), len(keys)))
        kernels.score_nested(keys, shift, descending, weights, scores)
        parts.append(scores)
    return np.hstack(parts)[::-1]


def _bins(weights: Array) -> tuple[Array, Array]:
    """Bins of nearly equal weight, narrow at both ends of the ranking: their edges and mean weights."""
    n = len(weights)
    ends = np.geomspace(1, max(1, n / 8), _END_EDGES)
    edges = np.concatenate([ends, n - ends, np.linspace(0, n, _EVEN_EDGES)])
    edges = np.unique(edges.round().astype(int))
    means = np.add.reduceat(weights, edges[:-1]) / np.diff(edges)
    return edges.astype(float), means / weights.mean()


def _positive_sorted(scores: Array) -> Array:
    """Never empty: without a positive score, the size of the first stands in."""
    positive = scores[scores > 0]
    return np.sort(positive) if len(positive) else np.abs(scores[:1]) + 1e-12


def _one_side(magnitudes: Array, sizes: Array, null: Array, grid: Array, weights: Array) -> tuple[Array, Array]:
    """NES and p of scores of one sign, against the null scores of that sign, which are the positive ones in `null`."""
    same = [_positive_sorted(row) for row in null]
    counts = np.array([len(row) for row in same])
    chances = np.linspace(0, 1, counts.max())
    quantiles = np.log([np.interp(chances, np.linspace(0, 1, len(row)), row) for row in same])
    nes = np.empty(len(sizes))
    p = np.empty(len(sizes))
    edges, levels = _bins(weights)
    fewest = max(_FEWEST_EXCEEDING, _TAIL_SHARE * null.shape[1])
    for size in np.unique(sizes):
        at = np.interp(np.log(size), np.log(grid), np.arange(len(grid)))
        lower = int(at)
        upper = int(np.ceil(at))
        share = at % 1
        between = np.exp((1 - share) * quantiles[lower] + share * quantiles[upper])
        count = (1 - share) * counts[lower] + share * counts[upper]
        sets = np.flatnonzero(sizes == size)
        below = between.searchsorted(magnitudes[sets] * (1 - 1e-12))
        exceeding = count * (1 - below / len(between))
        nes[sets] = magnitudes[sets] / between.mean()
        p[sets] = (exceeding + 1) / (count + 1)
        rare = sets[exceeding < fewest]
        if len(rare) and count > 2 * fewest:
            # The formula gives the tail's shape; its level is set where the samples still measure it.
            anchor = between[int(len(between) * (1 - fewest / count))]
            log_anchor = kernels.log_tail(edges, levels, int(size), anchor)
            log_tails = np.array([kernels.log_tail(edges, levels, int(size), score) for score in magnitudes[rare]])
            ratios = np.exp(np.clip(log_tails - log_anchor, _LOWEST_LOG_RATIO, 0))
            p[rare] = (fewest + 1) / (count + 1) * ratios
    return nes, p


def score_ranking(
    weights: Array, places: Array, bounds: Array, permutations: int, random: np.random.Generator
) -> Scored:
    """Each set's ES, NES = ES / the mean null score of its sign, and p = (b + 1) / (B + 1) among those null scores.

    `weights` are the ranking's |scores|, best first. Set i has the `places` from `bounds[i]` to `bounds[i + 1]`.
    """
    sizes = np.diff(bounds)
    n = len(weights)
    offsets = np.repeat(np.arange(len(sizes)) * n, sizes)
    places = (np.sort(offsets + places) - offsets).astype(np.uint32)
    es = np.empty(len(sizes))
    nes = np.zeros(len(sizes))
    p = np.ones(len(sizes))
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
