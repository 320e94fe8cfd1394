"""Where genes lie in a protein network."""

from dataclasses import dataclass

import pandas as pd

from latentsig.core.arrays import Array
from latentsig.io.knowledge.links import EdgeFilter

MEASURES = ("degree", "betweenness", "closeness")


@dataclass(frozen=True)
class Interconnection:
    """Edges among a list's genes, against random genes of matched degree."""

    genes: int
    edges: int
    expected: float
    p: float
    null: Array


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
