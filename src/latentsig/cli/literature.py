"""`latentsig literature`."""

from typing import Annotated

from latentsig.cli import options as o
from latentsig.cli import terminal


def literature(
    query: o.Genes,
    disease: Annotated[str, o.option("The disease to ask about.", "NAME")],
    annotation: o.Annotation = None,
    sources: o.Sources = None,
    out: o.Out = "latentsig-literature",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Ask PubMed and Open Targets about genes. Uses the network.

    \b
    Example:
      latentsig literature signature.tsv --disease asthma
    """
    terminal.run("literature", locals())
