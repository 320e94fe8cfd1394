"""Results about what genes do."""

from dataclasses import dataclass

import pandas as pd

from latentsig.core.arrays import Array


@dataclass(frozen=True)
class RunningSum:
    """The corners of one set's running sum along one ranking, and the places of its members."""

    ranking: str
    name: str
    x: Array
    y: Array
    members: Array


@dataclass(frozen=True, repr=False, eq=False)
class Enrichment:
    """`ranked` tells GSEA from over-representation."""

    enrichment: pd.DataFrame
    ranked: bool
    running_sums: tuple[RunningSum, ...]
