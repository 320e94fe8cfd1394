"""Ranking by out-of-bag permutation importance in a random forest."""

from latentsig.analysis.discover.rankers.base import CandidateGenes
from latentsig.core.arrays import Array
from latentsig.core.recipe import RankingSettings
from latentsig.core.seeds import derive
from latentsig.models.forest import Growth, permutation_importance


class ForestRanker:
    def weight(self, settings: RankingSettings) -> float:
        return settings.forest_weight

    def scores(self, candidates: CandidateGenes, settings: RankingSettings, seed: int) -> Array:
        growth = Growth(settings.trees, settings.bag)
        return permutation_importance(candidates.x, candidates.targets, growth, derive(seed, "importance"))
