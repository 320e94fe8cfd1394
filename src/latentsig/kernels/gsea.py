"""Enrichment scores, their null distribution, and its far tail.

`weights` are the |scores| of a ranking, best first. A set's running sum rises at each member by its share of the
members' weight, and falls by 1 / (N - k) at every other gene.
"""

from math import exp, log, log1p, pi, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latentsig.kernels.compile import inlined, kernel

Array = NDArray[Any]

# Points at which the place of the last passage is integrated: first to find it, then to measure it.
_COARSE = 12
_FINE = 20
_MOST_STEPS = 40
_MOST_HALVINGS = 30
# The fine pass covers the places whose log density is within this of the peak.
_LOG_REACH = 5


@inlined
def _extremes(places: Array, start: int, size: int, weights: Array) -> tuple[float, float]:
    """The running sum's highest and lowest value, for members at ascending `places[start : start + size]`."""
    total = 0.0
    for i in range(size):
        total += weights[places[np.uint64(start + i)]]
    # A set without weight rises evenly.
    scale = 1 / total if total > 0 else 0.0
    even = 0.0 if total > 0 else 1 / size
    fall = 1 / (len(weights) - size)
    risen = 0.0
    high = -1.0
    low = 1.0
    for i in range(size):
        place = places[np.uint64(start + i)]
        fallen = (np.int64(place) - i) * fall
        low = min(low, risen - fallen)
        risen += weights[place] * scale + even
        high = max(high, risen - fallen)
    return high, low


@kernel
def score_sets(places: Array, bounds: Array, weights: Array, out: Array) -> None:
    """Each set's enrichment score: the extreme that is further from zero."""
    for s in range(len(out)):
        high, low = _extremes(places, bounds[s], bounds[s + 1] - bounds[s], weights)
        if high > -low:
            out[s] = high
        elif high < -low:
            out[s] = low
        else:
            out[s] = 0.0


@kernel
def draw_sets(uniform: Array, genes: int, out: Array) -> None:
    """Fill each row of `out` with distinct places in random order, by a partial Fisher-Yates shuffle."""
    pool = np.empty(genes, np.uint32)
    for j in range(genes):
        pool[j] = j
    for row in range(len(out)):
        for i in range(out.shape[1]):
            pick = min(genes - 1, i + int(uniform[row, i] * (genes - i)))
            pool[i], pool[pick] = pool[pick], pool[i]
            out[row, i] = pool[i]


@kernel
def score_nested(keys: Array, shift: int, sizes: Array, weights: Array, out: Array) -> None:
    """Scores of random sets of descending `sizes`. A row of `keys` is sorted (place << shift | arrival), and the set of
    size k is its first k arrivals, so one sort serves every size."""
    places = np.empty(keys.shape[1], np.uint32)
    arrivals = np.empty(keys.shape[1], np.uint32)
    for row in range(len(keys)):
        count = keys.shape[1]
        for i in range(count):
            places[i] = keys[row, i] >> shift
            arrivals[i] = keys[row, i] & ((1 << shift) - 1)
        for s in range(len(sizes)):
            kept = np.uint64(0)
            for i in range(count):
                places[kept] = places[i]
                arrivals[kept] = arrivals[i]
                kept += np.uint64(arrivals[i] < sizes[s])
            count = sizes[s]
            high, low = _extremes(places, np.int64(0), count, weights)
            out[s, row] = high if high > -low else low


@inlined
def _moments(edges: Array, levels: Array, t: float, c: float, bonus: float, alpha: float, tilt: float) -> Any:
    """Sums over genes when each joins a set with log-odds alpha + tilt g. Up to place t, g = (1 - c) w + bonus; after
    it, g = -c w. Genes are in bins of one weight w."""
    cumulant = count = mean = hits = mass = 0.0
    # The covariance matrix of the set's size and its sum of g.
    v00 = v01 = v11 = 0.0
    for b in range(len(levels)):
        for before in (True, False):
            if before:
                genes = min(edges[b + 1], t) - edges[b]
                g = (1 - c) * levels[b] + bonus
            else:
                genes = edges[b + 1] - max(edges[b], t)
                g = -c * levels[b]
            if genes > 0:
                odds = alpha + tilt * g
                small = exp(-abs(odds))
                chance = (1 if odds > 0 else small) / (1 + small)
                variance = genes * small / (1 + small) ** 2
                cumulant += genes * (max(odds, 0.0) + log1p(small))
                count += genes * chance
                mean += genes * chance * g
                v00 += variance
                v01 += variance * g
                v11 += variance * g * g
                if before:
                    hits += genes * chance
                mass += genes * chance * levels[b]
    return cumulant, count, mean, v00, v01, v11, hits, mass


@inlined
def _log_last_passage(edges: Array, levels: Array, k: int, score: float, t: float, state: Array) -> float:
    """The log density of the running sum last falling through `score` at place t.

    That is its density at `score`, by a double saddlepoint (Skovgaard 1987), times its net rate of fall there, by the
    ballot theorem. The sum is linearised about the tilted set, so `state` (alpha, tilt, hits, mass) is iterated.
    """
    n = edges[-1]
    alpha = state[0]
    tilt = state[1]
    hits = min(state[2], t)
    mass = state[3]
    value = determinant = c = 0.0
    for _step in range(_MOST_STEPS):
        c = min(score + (t - hits) / (n - k), 1 - 1e-4)
        bonus = mass / (n - k)
        target = hits * bonus
        cumulant, count, mean, v00, v01, v11, new_hits, new_mass = _moments(edges, levels, t, c, bonus, alpha, tilt)
        value = cumulant - alpha * k - tilt * target
        determinant = v00 * v11 - v01 * v01
        if not determinant > 0:
            return -np.inf
        d_alpha = (v11 * (k - count) - v01 * (target - mean)) / determinant
        d_tilt = (v00 * (target - mean) - v01 * (k - count)) / determinant
        gain = d_alpha * (k - count) + d_tilt * (target - mean)
        hits_settled = abs(new_hits - hits) < 0.01 + 1e-3 * k
        mass_settled = abs(new_mass - mass) < 0.01 * mass
        if gain < 1e-3 and hits_settled and mass_settled:
            break
        # Halve Newton's step until the objective falls.
        for _halving in range(_MOST_HALVINGS):
            trial_alpha = alpha + d_alpha
            trial_tilt = tilt + d_tilt
            cumulant, count, _, _, _, _, new_hits, new_mass = _moments(
                edges, levels, t, c, bonus, trial_alpha, trial_tilt
            )
            if cumulant - trial_alpha * k - trial_tilt * target <= value + 1e-9:
                break
            d_alpha /= 2
            d_tilt /= 2
        alpha += d_alpha
        tilt += d_tilt
        hits = min(new_hits * k / count, t)
        mass = new_mass * k / count
    else:
        return -np.inf
    state[0] = alpha
    state[1] = tilt
    state[2] = hits
    state[3] = mass
    b = 0
    while edges[b + 1] <= t:
        b += 1
    chance = 1 / (1 + exp(min(700.0, tilt * c * levels[b] - alpha)))
    fall = (1 - chance) * mass / (n - k) - chance * levels[b]
    if fall <= 0:
        return -np.inf
    untilted = -(n - k) * log1p(-k / n) - k * log(k / n)
    return value - untilted + log(fall * sqrt(k * (1 - k / n) / (2 * pi * determinant)))


@kernel
def log_tail(edges: Array, levels: Array, k: int, score: float) -> float:
    """log Pr(the running sum of a random set of size k reaches `score`), for scores that are rarely reached.
    Integrates over the place of the last passage: coarsely to find where it lies, then finely. `levels` has mean 1."""
    n = edges[-1]
    last = min((1 - score) * (n - k) + k, n - 1)
    state = np.empty(4)
    logs = np.empty(_FINE)
    low = 0.0
    high = 1.0
    peak = -np.inf
    for points in (_COARSE, _FINE):
        state[0] = log(k / (n - k))
        state[1] = 0.0
        state[2] = k * last / n
        state[3] = k
        step = (high - low) / points
        peak = -np.inf
        for i in range(points):
            # Places go as the square of u, since early ones change the fastest.
            u = low + (i + 0.5) * step
            density = _log_last_passage(edges, levels, k, score, last * u * u, state)
            logs[i] = density + log(2 * last * u * step)
            peak = max(peak, logs[i])
        if points == _COARSE and peak > -np.inf:
            first = 0
            final = points - 1
            while logs[first] < peak - _LOG_REACH:
                first += 1
            while logs[final] < peak - _LOG_REACH:
                final -= 1
            low = max(0.0, (first - 0.5) * step)
            high = min(1.0, (final + 1.5) * step)
    total = 0.0
    for i in range(_FINE):
        total += exp(logs[i] - peak) if peak > -np.inf else 0.0
    # Exactly: a set that lies wholly before `last` reaches the score whatever its weights.
    within = 0.0
    for i in range(k):
        within += log(max(int(last + 1e-6) - i, 1) / (n - i))
    return max(peak + log(total), within) if total > 0 else within
