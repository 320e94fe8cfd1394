"""How far a sample lies from the training data.

Patients differ along a few axes, and little in the stable genes. Another laboratory moves every gene its own way, so it
shows first in the stable genes, off those axes.
"""

import numpy as np

from latentsig.core.arrays import Array, largest, row_medians
from latentsig.core.signature import Envelope
from latentsig.preprocess.normalise import spread_of
from latentsig.stats.structure import principal_axes, robust_sd

_STABLE_SHARE = 0.25
_FEWEST_STABLE = 300
_MOST_STABLE = 1000
_MOST_AXES = 8
_SAMPLES_AN_AXIS = 4
# As a multiple of the median SD.
_SPREAD_FLOOR = 0.5
# No gene counts as further away than this.
_FURTHEST = 3
# The limit lies this many robust SDs above held-out samples' median log distance, and beyond this share of them.
_LIMIT_SDS = 3.5
_COVERED_SHARE = 0.99
_FOLDS = 4


def log_spreads(logs: Array) -> Array:
    return spread_of(logs, _SPREAD_FLOOR)


def _stable_genes(levels: Array, spreads: Array) -> Array:
    """The least variable of the better expressed half: weak genes only seem stable."""
    strong = largest(levels, max(_FEWEST_STABLE, len(levels) // 2))
    count = int(np.clip(_STABLE_SHARE * len(strong), _FEWEST_STABLE, _MOST_STABLE))
    return np.sort(strong[largest(-spreads[strong], count)])


def _standardised(logs: Array, levels: Array, spreads: Array, places: Array) -> Array:
    return np.clip((logs[:, places] - levels[places]) / spreads[places], -_FURTHEST, _FURTHEST)


def departures(envelope: Envelope, logs: Array, levels: Array, spreads: Array) -> Array:
    """Samples x stable genes: how far each lies from its level, in its spread, off the axes. Missing values stay so."""
    z = _standardised(logs, levels, spreads, envelope.places)
    return np.asarray(z - np.nan_to_num(z) @ envelope.axes @ envelope.axes.T)


def root_mean_squares(x: Array) -> Array:
    """By row, over the values that it has."""
    return np.sqrt(np.nansum(x**2, axis=1) / np.maximum((~np.isnan(x)).sum(axis=1), 1))


def _envelope(logs: Array, levels: Array, spreads: Array, limit: float = np.inf) -> Envelope:
    places = _stable_genes(levels, spreads)
    count = min(_MOST_AXES, min(len(logs), len(places)) // _SAMPLES_AN_AXIS)
    axes, _ = principal_axes(_standardised(logs, levels, spreads, places), count)
    return Envelope(places, axes, limit)


def fit_envelope(logs: Array, levels: Array, spreads: Array, groups: Array) -> Envelope:
    """With a limit that new samples from this laboratory seldom pass. It comes from held-out patients, since samples
    lie too near the levels and axes that they set."""
    fold_of = np.unique(groups, return_inverse=True)[1] % _FOLDS
    distances = np.empty(len(logs))
    for fold in np.unique(fold_of):
        held_out = fold_of == fold
        known = logs[~held_out]
        known_levels = row_medians(known.T)
        known_spreads = log_spreads(known)
        envelope = _envelope(known, known_levels, known_spreads)
        distances[held_out] = root_mean_squares(departures(envelope, logs[held_out], known_levels, known_spreads))
    log_distances = np.log(np.maximum(distances, 1e-6))
    outlying = np.median(log_distances) + _LIMIT_SDS * robust_sd(log_distances)
    limit = np.exp(max(outlying, np.quantile(log_distances, _COVERED_SHARE)))
    return _envelope(logs, levels, spreads, float(limit))
