"""Passing on what a result folder holds of the user's, files and permissions, to the folder that replaces it."""

import os
import shutil
import stat
from pathlib import Path

# Lists what a run wrote, so that --force replaces that and nothing of the user's.
MANIFEST = ".latentsig"


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def write_manifest(folder: Path) -> None:
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    (folder / MANIFEST).write_text("\n".join([*names, MANIFEST]), "utf-8")


def written(folder: Path) -> set[Path]:
    """The files that a run wrote in this folder, and the subfolders that hold them."""
    if not (folder / MANIFEST).exists():
        return set()
    names = [Path(line) for line in (folder / MANIFEST).read_text("utf-8", "replace").splitlines()]
    paths = set()
    for name in names:
        paths.update([folder / part for part in (name, *name.parents)])
    return paths


def copy_permissions(old: Path, new: Path) -> None:
    """Mode, access lists and group: a mode means something else under another group."""
    wanted = old.stat()
    present = new.stat()
    if wanted.st_gid != present.st_gid:
        shutil.chown(new, group=wanted.st_gid)
    shutil.copystat(old, new)
    os.utime(new, ns=(present.st_atime_ns, present.st_mtime_ns))


def copy_all_permissions(old: Path, new: Path) -> None:
    """Each file and folder gets the permissions of the one whose place it takes."""
    ours = written(old)
    for path in [*new.rglob("*"), new]:
        before = old / path.relative_to(new)
        both_folders = _is_folder(before) and path.is_dir()
        both_files = before in ours and before.is_file() and path.is_file()
        if both_folders or both_files:
            copy_permissions(before, path)


def _remove(folder: Path, ours: set[Path]) -> None:
    for path in ours.intersection(folder.iterdir()):
        if not _is_folder(path):
            path.unlink()
        elif any(other.parent == path for other in ours):
            _remove(path, ours)
            if not any(path.iterdir()):
                path.rmdir()


def _move(path: Path, target: Path) -> None:
    if not _is_folder(path) or os.access(path, os.W_OK):
        path.rename(target)
        return
    # A folder can change its parent only while it is writable.
    mode = path.stat().st_mode
    path.chmod(mode | stat.S_IWUSR)
    path.rename(target).chmod(mode)


def _merge(old: Path, new: Path, left: Path) -> None:
    for path in sorted(set(old.iterdir()) - {left}):
        target = new / path.name
        if _is_folder(path) and _is_folder(target):
            _merge(path, target, left)
            path.rmdir()
            continue
        while os.path.lexists(target) or (target.name != path.name and os.path.lexists(old / target.name)):
            target = target.with_name(f"{target.name}.yours")
        _move(path, target)


def dismantle(old: Path, new: Path) -> None:
    """Delete what a run wrote in `old`, and move all else into `new`. If this is cut short, it can be done again."""
    manifest = old / MANIFEST
    _remove(old, written(old) - {manifest})
    _merge(old, new, manifest)
    manifest.unlink(missing_ok=True)
    old.rmdir()
