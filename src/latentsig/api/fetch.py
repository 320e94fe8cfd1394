"""`fetch`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.parallel import listener
from latentsig.io.output.destination import located, staged
from latentsig.io.output.writers import write_json
from latentsig.io.text.files import PathName
from latentsig.sources.addresses import Addresses
from latentsig.sources.cache import Cache, Record
from latentsig.sources.client import Client
from latentsig.sources.datasets import Fetcher, check_name


@dataclass(frozen=True)
class FetchResult:
    """`files` gives each download's source, date and checksum; `uses` are the arguments that take them."""

    folder: Path
    files: dict[str, Record]
    uses: tuple[str, ...]
    cautions: tuple[str, ...]


def fetch(
    names: str | Sequence[str],
    *,
    sources: PathName | None = None,
    refresh: bool = False,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> FetchResult:
    """Download public data into `out`, by default a folder called after the first name.

    The keywords are the options of `latentsig fetch`.
    """
    names = [names] if isinstance(names, str) else list(names)
    if not names:
        raise InputError("There is nothing to fetch. Name a source, such as GSE42568 or reactome.")
    for name in names:
        check_name(name)
    destination = Path(names[0].replace(":", "-").replace("/", "-") if out is None else out)
    report = None if quiet else listener.get()
    with staged(destination, force, located([sources] if sources else [])) as folder:
        journal = Journal()
        fetcher = Fetcher(Addresses.load(sources), Cache(Client(), refresh, journal), folder, destination, journal)
        for done, name in enumerate(names):
            if report:
                report("Downloading", done, len(names))
            fetcher.fetch(name)
        result = FetchResult(destination, fetcher.records, tuple(fetcher.uses), tuple(journal.cautions))
        write_json(
            {
                "command": "fetch",
                "files": msgspec.to_builtins(result.files),
                "uses": result.uses,
                "cautions": result.cautions,
            },
            folder / "summary.json",
        )
    return result
