"""The table of addresses, with a user's overrides."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from latentsig.core.errors import InputError, did_you_mean
from latentsig.io.text.files import PathName


@dataclass(frozen=True)
class Addresses:
    table: dict[str, str]

    @staticmethod
    def load(overrides: PathName | None) -> "Addresses":
        table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
        if overrides is None:
            return Addresses(table)
        try:
            changes = tomllib.loads(Path(overrides).expanduser().read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(f"{overrides}: cannot read the sources ({error}). Give a TOML file.") from None
        for key in changes.keys() - table.keys():
            raise InputError(
                f'{overrides}: there is no source "{key}".{did_you_mean(key, table)} The choices are:'
                f" {', '.join(table)}."
            )
        return Addresses(table | {key: str(value) for key, value in changes.items()})

    def url(self, source: str, **parts: str) -> str:
        try:
            url = self.table[source].format_map(self.table | parts)
        except (KeyError, ValueError, IndexError) as error:
            raise InputError(
                f'The address of "{source}" has an unknown placeholder ({error}). Correct it in --sources.'
            ) from None
        mirror = self.table["mirror"].rstrip("/")
        return f"{mirror}/{url.removeprefix('https://')}" if mirror and url.startswith("https://") else url
