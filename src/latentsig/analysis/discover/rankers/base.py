"""What a ranker sees and provides."""

from dataclasses import dataclass
from typing import Protocol

from latentsig.core.arrays import Array
from latentsig.core.recipe import RankingSettings


@dataclass(frozen=True)
class CandidateGenes:
    """Training samples on the candidates. `explained` is each gene's sum of squares that the targets explain."""

    x: Array
    targets: Array
    explained: Array


class Ranker(Protocol):
    def weight(self, settings: RankingSettings) -> float:
        """Its weight in the importance. At 0 it is not run."""

    def scores(self, candidates: CandidateGenes, settings: RankingSettings, seed: int) -> Array:
        """One number per candidate, on any scale; larger is better."""
