"""The rankings that a candidate's importance sums. A new one is a file here and an entry in `RANKERS`."""

import numpy as np

from latentsig.analysis.discover.rankers.base import CandidateGenes, Ranker
from latentsig.analysis.discover.rankers.effect_size import EffectSizeRanker
from latentsig.analysis.discover.rankers.elastic_net import ElasticNetRanker
from latentsig.analysis.discover.rankers.forest import ForestRanker
from latentsig.core.arrays import Array
from latentsig.core.recipe import RankingSettings

RANKERS: tuple[Ranker, ...] = (ForestRanker(), ElasticNetRanker(), EffectSizeRanker())


def shares_of(scores: Array) -> Array:
    """Scores as shares of their sum, with negative ones as zero."""
    scores = np.maximum(scores, 0)
    return scores / (scores.sum() or 1.0)


def combined_importance(candidates: CandidateGenes, settings: RankingSettings, seed: int) -> Array:
    """The weighted sum of each ranker's shares."""
    importance = np.zeros(candidates.x.shape[1])
    for ranker in RANKERS:
        if weight := ranker.weight(settings):
            importance += weight * shares_of(ranker.scores(candidates, settings, seed))
    return importance
