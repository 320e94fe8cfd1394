"""`network`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from latentsig.analysis.network.result import Neighbourhood
from latentsig.analysis.network.run import explore_network
from latentsig.api.enrich import labels_of
from latentsig.api.findings import network_findings
from latentsig.api.result import Result
from latentsig.api.run import started
from latentsig.api.types import GeneSource, RecipeSource, TableSource
from latentsig.core.errors import InputError, examples
from latentsig.io.knowledge.gene_lists import read_gene_list
from latentsig.io.knowledge.links import read_edges
from latentsig.io.output.writers import write_graphml
from latentsig.io.samples.columns import Names, listed
from latentsig.io.text.files import PathName
from latentsig.report.network import network_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class NetworkResult(Result, Neighbourhood):
    """`nodes` and `edges` of the genes with their first shell, their `interconnection` and any `comparison`."""

    def _page(self) -> Page:
        return network_page(self, self.run.recipe)

    def _findings(self) -> dict[str, Any]:
        return network_findings(self)

    def _write_extras(self, folder: Path) -> None:
        write_graphml(self.nodes, self.edges, folder / "network.graphml")


def network(
    query: GeneSource,
    *,
    edges: TableSource,
    compare: GeneSource | None = None,
    channels: Names = None,
    min_score: float | None = None,
    annotation: TableSource | None = None,
    recipe: RecipeSource = "default",
    seed: int | None = None,
    threads: int | None = None,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> NetworkResult:
    """Place a gene list in a protein network. The keywords are the options of `latentsig network`."""
    given = locals().copy()
    settings = {"network.channels": None if channels is None else listed(channels), "network.min_score": min_score}
    with started("network", given, settings) as call:
        run = call.run
        journal = run.journal
        sources = {"genes": query, "compared genes": compare}
        lists = {
            name: labels_of(read_gene_list(s, journal), annotation, journal)
            for name, s in sources.items()
            if s is not None
        }
        stated = [name for name in ("channels", "min_score") if given[name] is not None]
        links = read_edges(edges, run.recipe.network, journal, stated)
        found = explore_network(lists, links, run.recipe)
        if found is None:
            raise InputError(
                f"None of the genes ({examples(lists['genes'])}) is in the network, which has"
                f" {examples(links['gene1'].unique())}. Give --annotation if they are probes. STRING has proteins only."
            )
        if compare is not None and found.comparison.empty:
            journal.caution("None of the genes in --compare is in the network, so nothing was compared.")
        return call.finish(NetworkResult, found)
