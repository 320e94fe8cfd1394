"""`fetch`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Option
from latentsig.api.decorators import command
from latentsig.core.errors import InputError


@command
def fetch(
    names: Annotated[str | Sequence[str], Option("NAME...", repeatable=True)],
    *,
    sources: o.Sources = None,
    refresh: bool = False,
    out: o.OutWithoutDefault = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> latentsig.FetchResult:
    """Download public data over the network.

    Several series also get a cohorts.tsv, in which to fill in each one's outcome column and levels.

    Parameters
    ----------
    names
        GSE..., GPL..., TCGA-..., string, reactome, wikipathways, msigdb, kegg, hgnc, gencode or lncrnadisease.
    refresh
        Download again what the cache holds.
    out
        The folder to write. Default: the first name.

    Returns
    -------
    FetchResult
        The `folder`, its `files`, and the arguments by which other commands take them.

    Examples
    --------
    >>> latentsig.fetch(["TCGA-BRCA", "reactome"], out="data")

    From the shell::

        latentsig fetch GSE42568
        latentsig fetch TCGA-BRCA reactome string --out data
    """
    from latentsig.api.results.fetch import FetchResult
    from latentsig.core.journal import Journal
    from latentsig.core.parallel import listener
    from latentsig.io.output.destination import located, staged
    from latentsig.io.output.writers import write_json
    from latentsig.sources.addresses import Addresses
    from latentsig.sources.cache import Cache
    from latentsig.sources.client import Client
    from latentsig.sources.datasets import Fetcher, check_name

    names = [names] if isinstance(names, str) else list(names)
    if not names:
        raise InputError("There is nothing to fetch. Name a source, such as GSE42568 or reactome.")
    for name in names:
        check_name(name)
    if out is None:
        out = names[0].replace(":", "-").replace("/", "-")
    destination = Path(out)
    report = None if quiet else listener.get()
    with staged(destination, force, located([sources] if sources else [])) as folder:
        journal = Journal()
        fetcher = Fetcher(Addresses.load(sources), Cache(Client(), refresh, journal), folder, destination, journal)
        for done, name in enumerate(names):
            if report:
                report("Downloading", done, len(names))
            fetcher.fetch(name)
        fetcher.list_cohorts()
        result = FetchResult(destination, fetcher.records, tuple(fetcher.uses), tuple(journal.cautions))
        write_json(result.summary, folder / "summary.json")
    return result
