"""The folder that a result goes in. It appears whole or not at all, and never at the cost of an input."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import locket

from latentsig.core.errors import InputError
from latentsig.io.output import replacing
from latentsig.io.output.interrupts import watched
from latentsig.io.text.files import PathName

_HIDDEN = re.compile(r"\.(?P<name>.+)\.(partial|earlier)-(?P<token>[0-9a-f]{8})")


@dataclass(frozen=True)
class _Stage:
    """One run's hidden files beside `out`. It holds `lock` for as long as it lives, and the system frees it after."""

    out: Path
    token: str

    def _beside(self, role: str) -> Path:
        return self.out.with_name(f".{self.out.name}.{role}-{self.token}")

    @property
    def lock(self) -> Path:
        return self._beside("lock")

    @property
    def partial(self) -> Path:
        return self._beside("partial")

    @property
    def earlier(self) -> Path:
        return self._beside("earlier")

    def clear(self) -> None:
        """From wherever the run stopped, leave one whole result in `out`: the new one if it got there."""
        if self.earlier.exists():
            if _is_vacant(self.out):
                with suppress(FileNotFoundError):
                    self.out.rmdir()
                self.earlier.rename(self.out)
            elif (self.out / replacing.MANIFEST).exists():
                replacing.dismantle(self.earlier, self.out)
        shutil.rmtree(self.partial, ignore_errors=True)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Raises LockError if another run holds it."""
        lock = locket.lock_file(str(self.lock), timeout=0)
        lock.acquire()
        try:
            yield
        finally:
            lock.release()
            self.lock.unlink(missing_ok=True)


def _is_vacant(out: Path) -> bool:
    return not out.exists() or not any(out.iterdir())


def _clear_after_dead_runs(out: Path) -> None:
    for path in list(out.parent.glob(".*")):
        if not (found := _HIDDEN.fullmatch(path.name)):
            continue
        stage = _Stage(out.parent / found["name"], found["token"])
        if stage.out == out or stage.lock.exists():
            # That run is alive, or is another user's.
            with suppress(locket.LockError, PermissionError), stage.held():
                stage.clear()


def located(names: Iterable[PathName]) -> tuple[Path, ...]:
    """Those that exist, as paths that a later change of working directory leaves true."""
    paths = (Path(os.path.expanduser(name)) for name in names)  # noqa: PTH111 (Path's raises for an unknown ~name)
    return tuple(path.absolute() for path in paths if os.path.exists(path))  # noqa: PTH110 (and for a long one)


def _is_within(path: Path, folder: Path) -> bool:
    """By identity, since links, mounts and case can all give one folder several names."""
    real = path.resolve()
    return any(place.exists() and place.samefile(folder) for place in (real, *real.parents))


def _overlaps(source: Path, out: Path) -> bool:
    if not source.is_dir():
        return _is_within(source, out)
    links = (path for path in source.rglob("*") if path.is_symlink() and path.exists())
    return _is_within(out, source) or any(_is_within(path, out) for path in (source, *links))


@contextmanager
def _writing(name: PathName) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"--out {name}: writing failed ({error.strerror or error}). Check the free space and the permissions"
            " there, or choose another place."
        ) from None


def _check_place(name: PathName, out: Path) -> None:
    if out == Path.cwd() or out in Path.cwd().parents or os.path.ismount(out):
        raise InputError(
            f"--out {name}: results go in a folder of their own. Name a new one, such as {Path(name) / 'results'}."
        )
    parent = next((path for path in out.parents if path.exists()), out)
    if (os.path.lexists(out) and not out.is_dir()) or not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"--out {name}: a folder cannot be written there. Choose another place.")


def _check_contents(name: PathName, out: Path, force: bool, inputs: Iterable[Path]) -> None:
    if _is_vacant(out):
        return
    if not (out / replacing.MANIFEST).exists():
        raise InputError(f"--out {name}: this folder holds files that are not a latentsig result. Name a new folder.")
    for source in inputs:
        if _overlaps(source, out):
            raise InputError(
                f"--out {name}: replacing this folder would change {source}, an input of this run. Name a new folder."
            )
    if not force:
        raise InputError(f"--out {name}: it holds an earlier result. Name a new folder, or replace it with --force.")
    for path in replacing.written(out):
        if path.is_dir() and not os.access(path, os.W_OK):
            raise InputError(f"--out {name}: {path} is write-protected. Make it writable, or name a new folder.")


def check_destination(name: PathName, force: bool, inputs: Iterable[Path] = ()) -> Path:
    """Refuse, before any work, a folder that could not or should not be written. Tidies up after killed runs."""
    with _writing(name):
        out = Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111
        _check_place(name, out)
        _clear_after_dead_runs(out)
        _check_contents(name, out, force, inputs)
    return out


@contextmanager
def staged(name: PathName, force: bool, inputs: tuple[Path, ...] = ()) -> Iterator[Path]:
    """A hidden folder to fill, which then takes the destination's place. What the user added there is kept."""
    with watched() as watch, _writing(name):
        out = check_destination(name, force, inputs)
        out.parent.mkdir(parents=True, exist_ok=True)
        stage = _Stage(out, secrets.token_hex(4))
        fresh = stage.partial / "result"
        with stage.held():
            try:
                # Private on the outside only once the result's own folder has inherited the usual permissions.
                fresh.mkdir(parents=True)
                stage.partial.chmod(0o700)
                if out.exists():
                    replacing.copy_permissions(out, fresh)
                yield fresh
                replacing.write_manifest(fresh)
                _check_contents(name, out, force, inputs)
                if out.exists():
                    replacing.copy_all_permissions(out, fresh)
                    out.rename(stage.earlier)
                watch.commit()
                fresh.rename(out)
            finally:
                stage.clear()
