"""Where genes lie in a protein network."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.common.result import AnalysisResult, Tables
from latentsig.core.arrays import Array
from latentsig.io.knowledge.links import EdgeFilter

MEASURES = ("degree", "betweenness", "closeness")
_ALPHA = 0.05


@dataclass(frozen=True)
class Interconnection:
    """Edges among a list's genes, against random genes of matched degree."""

    genes: int
    edges: int
    expected: float
    p: float
    null: Array


@dataclass(frozen=True, repr=False, eq=False)
class Neighbourhood(AnalysisResult):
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

    @property
    def query_interconnection(self) -> Interconnection:
        """That of the first list."""
        return next(iter(self.interconnection.values()))

    @property
    def interconnected(self) -> bool:
        """Whether the first list has more edges than its degrees explain."""
        return self.query_interconnection.p <= _ALPHA

    @property
    def tables(self) -> Tables:
        tables = {}
        if len(self.comparison):
            tables["network_comparison"] = self.comparison
        tables["nodes"] = self.nodes
        tables["edges"] = self.edges
        return tables

    @property
    def cautions(self) -> list[str]:
        return ["Well-studied genes have more known partners, so centrality partly measures attention."]

    @property
    def findings(self) -> dict[str, Any]:
        linked = {
            name: {"genes": test.genes, "edges": test.edges, "expected": test.expected, "p": test.p}
            for name, test in self.interconnection.items()
        }
        return {"interconnection": linked, "comparison": self.comparison.to_dict("records"), "absent": self.absent}
