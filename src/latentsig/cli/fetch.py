"""`latentsig fetch`."""

from typing import Annotated

import typer

from latentsig.cli import options as o
from latentsig.cli import terminal


def fetch(
    names: Annotated[
        list[str],
        o.argument(
            "GSE..., GPL..., TCGA-..., string, reactome, wikipathways, msigdb, kegg, hgnc, gencode or lncrnadisease.",
            "NAME...",
        ),
    ],
    sources: o.Sources = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Download again what the cache holds.")] = False,
    out: Annotated[str | None, o.option("The folder to write. Default: the first name.", "DIR")] = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Download public data. Uses the network.

    \b
    Examples:
      latentsig fetch GSE42568
      latentsig fetch TCGA-BRCA reactome string --out data
    """
    result = terminal.call("fetch", locals())
    if not quiet:
        heading = f"Fetched {len(result.files)} file(s) into {result.folder}."
        if result.uses:
            heading += " Other commands take them as:"
        terminal.say(heading, bold=True)
        for use in result.uses:
            terminal.say(use, "  ")
        terminal.warn(result.cautions)
