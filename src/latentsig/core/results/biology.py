"""Results about what genes do."""

from dataclasses import dataclass

import pandas as pd

from latentsig.core.arrays import Array

MEASURES = ("degree", "betweenness", "closeness")
# The key in an edge table's `attrs` of the filter that it has passed.
EDGE_FILTER = "edge_filter"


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


@dataclass(frozen=True)
class Interconnection:
    """Edges among a list's genes, against random genes of matched degree."""

    genes: int
    edges: int
    expected: float
    p: float
    null: Array


@dataclass(frozen=True)
class EdgeFilter:
    """Edges were kept if these channels together gave them at least `min_score`."""

    channels: tuple[str, ...]
    min_score: float


@dataclass(frozen=True, repr=False, eq=False)
class Neighbourhood:
    """Gene lists with their first shell. `sketch` places the nodes worth drawing, and `sketch_edges` joins them.
    `edge_filter` is None if every edge was used."""

    nodes: pd.DataFrame
    edges: pd.DataFrame
    interconnection: dict[str, Interconnection]
    comparison: pd.DataFrame
    absent: tuple[str, ...]
    sketch: pd.DataFrame
    sketch_edges: Array
    edge_filter: EdgeFilter | None


@dataclass(frozen=True, repr=False, eq=False)
class Literature:
    literature: pd.DataFrame
    disease: str
    matched_disease: str
