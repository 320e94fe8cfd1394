"""Opening a user's file: its checksum, its compression and its text."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import IO, Any

from bs4 import UnicodeDammit

from latentsig.core.errors import InputError, did_you_mean
from latentsig.core.journal import Input, Journal
from latentsig.core.parallel import meanwhile
from latentsig.io.text import limits

PathName = str | PathLike[str]

_PROBE_BYTES = 4 << 20
# What Unix tools and Excel's CSV write. Excel's "Unicode text" names its own encoding in a byte-order mark.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


def is_path(source: object) -> bool:
    return isinstance(source, str | PathLike)


def existing(name: PathName) -> Path:
    path = Path(name).expanduser()
    if not path.exists():
        beside = (other.name for other in path.parent.glob("*"))
        raise InputError(f"{name}: no such file.{did_you_mean(path.name, beside)} Check the path.")
    return path


@contextmanager
def readable(name: object) -> Iterator[None]:
    """Turns the system's complaints about a file into an input error."""
    try:
        yield
    except UnicodeError:
        raise InputError(f"{name}: part of it is not text in the encoding it starts in. Save it as UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{name}: cannot be read ({cause}). Check that the file is complete, and that you have permission to read"
            " it."
        ) from None


def sha256(path: Path) -> str:
    with readable(path), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def record(name: PathName, journal: Journal) -> Path:
    """Enter a file and its checksum in the journal, once."""
    path = existing(name)
    if all(entry.name != str(name) for entry in journal.inputs):
        journal.inputs.append(Input(str(name), meanwhile(partial(sha256, path))))
    return path


class _Unpacked(gzip.GzipFile):
    """Stops as soon as the output outgrows the input that has been consumed."""

    def read(self, size: int | None = -1) -> bytes:
        return self._checked(super().read(size))

    def read1(self, size: int = -1) -> bytes:
        return self._checked(super().read1(size))

    def _checked(self, data: bytes) -> bytes:
        packed: Any = self.fileobj
        limits.check_expansion(str(self.name), packed.tell(), self.tell())
        return data


@dataclass(frozen=True)
class TextFile:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def open(self) -> IO[bytes] | gzip.GzipFile:
        return _Unpacked(self.path) if self.path.suffix.lower() == ".gz" else self.path.open("rb")

    def _not_text(self) -> InputError:
        return InputError(
            f"{self}: this is not a text file. Save it as CSV or TSV, or give it the right file extension."
        )

    @cached_property
    def encoding(self) -> str:
        with readable(self), self.open() as stream:
            probe = stream.read(_PROBE_BYTES) + stream.readline(limits.LINE_CHARACTERS)
        # Whole lines and an even length, so that no character of UTF-8 or UTF-16 is cut in two.
        padding = b" " if len(probe) % 2 else b"  "
        return UnicodeDammit(probe + padding, user_encodings=_ENCODINGS).original_encoding or "utf-8"

    def lines(self, most: float = limits.TABLE_CHARACTERS) -> Iterator[str]:
        """Lines with their endings, refusing once they pass `most` characters."""
        with readable(self), io.TextIOWrapper(self.open(), self.encoding) as text:
            total = 0
            while line := text.readline(limits.LINE_CHARACTERS):
                if "\0" in line:
                    raise self._not_text()
                total += len(line)
                if total > most or len(line) == limits.LINE_CHARACTERS:
                    raise InputError(
                        f"{self}: it is larger than any table of this kind. Check that it is the right file."
                    )
                yield line.removeprefix("\ufeff")
