"""What `network` returns."""

from dataclasses import dataclass
from pathlib import Path

from latentsig.analysis.network.result import Neighbourhood
from latentsig.api.results.base import Result
from latentsig.io.output.writers import write_graphml
from latentsig.report.network import network_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class NetworkResult(Result, Neighbourhood):
    """`nodes` and `edges` of the genes with their first shell, their `interconnection` and any `comparison`."""

    def _page(self) -> Page:
        return network_page(self, self.run.recipe)

    def _write_extras(self, folder: Path) -> None:
        write_graphml(self.nodes, self.edges, folder / "network.graphml")
