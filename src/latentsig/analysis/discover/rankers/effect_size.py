"""Ranking by univariate effect size."""

from latentsig.analysis.discover.rankers.base import CandidateGenes
from latentsig.core.arrays import Array
from latentsig.core.recipe import RankingSettings


class EffectSizeRanker:
    def weight(self, settings: RankingSettings) -> float:
        return settings.effect_weight

    def scores(self, candidates: CandidateGenes, settings: RankingSettings, seed: int) -> Array:
        # The strongest effects are the genes most likely to be found again; the power keeps the rest out of it.
        strongest = float(candidates.explained.max()) or 1.0
        return (candidates.explained / strongest) ** settings.effect_power
