"""Ranking by the size of elastic-net weights."""

from latentsig.analysis.discover.rankers.base import CandidateGenes
from latentsig.core.arrays import Array
from latentsig.core.recipe import RankingSettings
from latentsig.models.linear import net_weights


class ElasticNetRanker:
    def weight(self, settings: RankingSettings) -> float:
        return settings.net_weight

    def scores(self, candidates: CandidateGenes, settings: RankingSettings, seed: int) -> Array:
        return net_weights(candidates.x, candidates.targets, settings.l1_share, settings.penalty)
