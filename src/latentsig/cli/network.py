"""`latentsig network`."""

from typing import Annotated

from latentsig.cli import options as o
from latentsig.cli import terminal


def network(
    query: o.Genes,
    edges: Annotated[str, o.option("A STRING export, its bulk links, or any edge list.", "FILE")],
    compare: Annotated[str | None, o.option("A second list whose centrality to compare.", "GENES")] = None,
    channels: Annotated[str | None, o.option("STRING evidence. Default: experimental,database.", "A,B")] = None,
    min_score: Annotated[float | None, o.option("The lowest confidence, from 0 to 1. Default: 0.4.", "X")] = None,
    annotation: o.Annotation = None,
    recipe: o.Recipe = "default",
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = "latentsig-network",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Place genes in a protein network.

    \b
    Example:
      latentsig network signature.tsv --edges string.tsv --compare genes.txt
    """
    terminal.run("network", locals())
