"""Downloads, checked before they are kept, each with its source, date and checksum."""

import datetime
import hashlib
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec
import platformdirs
import requests

from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.io.text import limits
from latentsig.io.text.files import TextFile, sha256
from latentsig.sources.client import Client, UnusableError

_Saver = Callable[[requests.Response, Path], None]

_CHUNK = 1 << 20
_MOST_BYTES = 16 << 30
# Reactome, HGNC and others publish each release at the address of the last.
_KEPT_DAYS = 30
_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|script|meta|\?xml|!--)", re.IGNORECASE)


class Record(msgspec.Struct, frozen=True):
    source: str
    date: str
    sha256: str


@dataclass(frozen=True)
class Download:
    path: Path
    record: Record


def _check(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(512)
    if not start:
        raise UnusableError("the file is empty")
    if not start.strip() or _PAGE.match(start):
        raise UnusableError("the server sent a web page, perhaps a CAPTCHA, in place of the data")
    try:
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                limits.check_expansion(path.name, path.stat().st_size, limits.unpacked_size(archive))
                if archive.testzip():
                    raise EOFError
        elif path.suffix == ".gz":
            with TextFile(path).open() as stream:
                while stream.read(_CHUNK):
                    pass
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile):
        raise UnusableError("the file arrived cut short or damaged") from None


class Cache:
    def __init__(self, client: Client, refresh: bool, journal: Journal) -> None:
        self._client = client
        self._refresh = refresh
        self._journal = journal
        self._root = Path(os.environ.get("LATENTSIG_CACHE") or platformdirs.user_cache_path("latentsig")) / "downloads"

    def _kept(self, path: Path) -> Download | None:
        try:
            record = msgspec.json.decode(path.with_name("record.json").read_bytes(), type=Record)
        except (OSError, msgspec.DecodeError):
            return None
        if self._refresh or not path.exists() or sha256(path) != record.sha256:
            return None
        return Download(path, record)

    def _download(self, url: str, path: Path, save: _Saver) -> Download:
        try:
            self._root.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._root) as scratch:
                partial = Path(scratch) / path.name
                self._client.ask(url, lambda answer: save(answer, partial), headers={"Accept-Encoding": "identity"})
                record = Record(url, datetime.date.today().isoformat(), sha256(partial))
                path.parent.mkdir(exist_ok=True)
                partial.replace(path)
            path.with_name("record.json").write_bytes(msgspec.json.encode(record))
        except OSError as error:
            raise InputError(
                f"{self._root}: cannot write the cache ({error.strerror}). Set LATENTSIG_CACHE to another folder."
            ) from None
        return Download(path, record)

    def _current(self, url: str, name: str, save: _Saver, days: int) -> Download:
        """The cached copy if it is under `days` old. An older one serves only where the source fails."""
        path = self._root / hashlib.sha256(url.encode()).hexdigest()[:16] / name
        kept = self._kept(path)
        expired = datetime.date.today() - datetime.timedelta(days)
        if kept and kept.record.date > expired.isoformat():
            return kept
        try:
            return self._download(url, path, save)
        except InputError:
            if kept is None:
                raise
        self._journal.caution(f"{url} could not be downloaded, so the copy of {kept.record.date} was used.")
        return kept

    def get(self, url: str, name: str | None = None) -> Download:
        return self._current(url, name or url.rpartition("/")[2], _save, _KEPT_DAYS)

    def listing(self, url: str, pattern: str) -> list[str]:
        """The file names on an index page, which is asked every time: the files of an earlier one may be gone."""

        def save_names(answer: requests.Response, path: Path) -> None:
            names = sorted(set(re.findall(pattern, answer.text)))
            if not names:
                raise UnusableError("the server sent a web page, perhaps a CAPTCHA, that lists no such file")
            path.write_text("\n".join(names), "utf-8")

        return self._current(url, "names", save_names, days=0).path.read_text("utf-8").split()


def _save(answer: requests.Response, path: Path) -> None:
    with path.open("wb") as file:
        for chunk in answer.raw.stream(_CHUNK, decode_content=path.suffix != ".gz"):
            file.write(chunk)
            if file.tell() > _MOST_BYTES:
                raise InputError(
                    f"{answer.url}: it is larger than {_MOST_BYTES >> 30} GB, which is more than any known source."
                    " Check the address."
                )
    _check(path)
