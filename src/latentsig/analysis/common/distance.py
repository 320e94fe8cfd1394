"""How far a sample lies from the training data. Genes that hardly vary between patients show a change of laboratory
first."""

import numpy as np

from latentsig.core.arrays import Array, largest, row_medians
from latentsig.preprocess.normalise import spread_of

_STABLE_SHARE = 0.25
_FEWEST_STABLE = 100
_MOST_STABLE = 2000
# As a multiple of the median SD.
_SPREAD_FLOOR = 0.5
# The limit lies this many robust SDs above the training samples' median log distance.
_LIMIT_SDS = 3.5
_SD_PER_MAD = 1.4826


def stable_genes(levels: Array, spreads: Array, measured: Array) -> Array:
    """The least variable of the `measured` genes, from the better expressed half: weak ones only seem stable."""
    genes = np.flatnonzero(measured)
    strong = genes[largest(levels[genes], max(_FEWEST_STABLE, len(genes) // 2))]
    count = int(np.clip(_STABLE_SHARE * len(strong), _FEWEST_STABLE, _MOST_STABLE))
    return strong[largest(-spreads[strong], count)]


def median_distances(logs: Array, levels: Array, spreads: Array) -> Array:
    """Each row's median distance from the genes' `levels`, in their `spreads`."""
    return np.nan_to_num(row_medians(np.abs(logs - levels) / spreads))


def log_spreads(logs: Array) -> Array:
    return spread_of(logs, _SPREAD_FLOOR)


def distance_limit(logs: Array, groups: Array) -> float:
    """A distance that new samples from this laboratory seldom pass. Each half of the patients is measured from the
    other, since samples lie too near the levels that they set."""
    first = np.isin(groups, np.unique(groups)[::2])
    distances = np.empty(len(logs))
    for known in (first, ~first):
        levels = row_medians(logs[known].T)
        spreads = log_spreads(logs[known])
        genes = stable_genes(levels, spreads, np.ones(len(levels), bool))
        distances[~known] = median_distances(logs[~known][:, genes], levels[genes], spreads[genes])
    log_distances = np.log(np.maximum(distances, 1e-6))
    middle = np.median(log_distances)
    deviation = _SD_PER_MAD * np.median(np.abs(log_distances - middle))
    return float(np.exp(middle + _LIMIT_SDS * deviation))
