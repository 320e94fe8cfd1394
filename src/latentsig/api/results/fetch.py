"""What `fetch` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from latentsig.sources.cache import Record


@dataclass(frozen=True)
class FetchResult:
    """`files` gives each download's source, date and checksum; `uses` are the arguments that take them."""

    folder: Path
    files: dict[str, Record]
    uses: tuple[str, ...]
    cautions: tuple[str, ...]

    @property
    def summary(self) -> dict[str, Any]:
        """The contents of `summary.json`."""
        return {
            "command": "fetch",
            "files": msgspec.to_builtins(self.files),
            "uses": self.uses,
            "cautions": self.cautions,
        }
