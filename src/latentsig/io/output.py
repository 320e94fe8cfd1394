"""Writing results: tables that stay text in a spreadsheet, and folders that appear whole or not at all."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from latentsig.core.arrays import blocks
from latentsig.core.errors import InputError
from latentsig.io.text import PathName

# Lists what a run wrote, so that --force replaces that and nothing of the user's.
_MANIFEST = ".latentsig"


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "fiub":
        return pc.cast(pa.array(column.to_numpy(), from_pandas=True), pa.string()).fill_null("")
    text = pa.array(column.to_numpy(object), pa.string(), from_pandas=True).fill_null("")
    text = pc.replace_substring_regex(text, r"^([=@]|[-+].*[^\d.])", r"'\1")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, '[\t\r\n"]'), quoted, text)


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Tab-separated, with numbers in full. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("\t".join(_cells(pd.Series(list(map(str, table.columns)), dtype=object)).to_pylist()) + "\n")
        for rows in blocks(*table.shape):
            columns = (_cells(table.iloc[rows, i]) for i in range(table.shape[1]))
            file.writelines(line + "\n" for line in pc.binary_join_element_wise(*columns, "\t").to_pylist())


def write_json(value: Any, path: Path) -> None:
    def plain(other: Any) -> Any:
        return other.tolist() if isinstance(other, np.ndarray | np.generic) else str(other)

    path.write_bytes(msgspec.json.format(msgspec.json.encode(value, enc_hook=plain)) + b"\n")


def write_graphml(nodes: pd.DataFrame, edges: pd.DataFrame, path: Path) -> None:
    def text(value: object) -> str:
        return re.sub(r"[\x00-\x1f]", " ", str(value))

    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for name, kind in nodes.dtypes.items():
        declared = {
            "id": name,
            "for": "node",
            "attr.name": name,
            "attr.type": {"f": "double", "i": "int"}.get(kind.kind, "string"),
        }
        ElementTree.SubElement(root, "key", declared)
    graph = ElementTree.SubElement(root, "graph", edgedefault="undirected")
    for record in nodes.to_dict("records"):
        node = ElementTree.SubElement(graph, "node", id=text(record["gene"]))
        for name, value in record.items():
            ElementTree.SubElement(node, "data", key=name).text = text(value)
    for source, target in edges.to_numpy():
        ElementTree.SubElement(graph, "edge", source=text(source), target=text(target))
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def check_destination(name: PathName, force: bool) -> Path:
    """Refuse, before any work, a folder that could not or should not be written."""
    out = Path(name).expanduser().resolve()
    parent = next(path for path in out.parents if path.exists()) if out.parents else out
    if out == Path.cwd() or out in Path.cwd().parents or out.is_mount():
        raise InputError(
            f"--out {name}: results go in a folder of their own. Name a new one, such as {Path(name) / 'results'}."
        )
    if (out.exists() and not out.is_dir()) or not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"--out {name}: a folder cannot be written there. Choose another place.")
    if out.exists() and any(out.iterdir()):
        if not (out / _MANIFEST).exists():
            raise InputError(
                f"--out {name}: this folder holds files that are not a latentsig result. Name a new folder."
            )
        if not force:
            raise InputError(
                f"--out {name}: it holds an earlier result. Name a new folder, or replace it with --force."
            )
    return out


def _files(folder: Path) -> list[str]:
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()
    )


@contextmanager
def staged(name: PathName, force: bool) -> Iterator[Path]:
    """A hidden folder to fill, which then takes the destination's place. Files that the user added there are kept."""
    out = check_destination(name, force)
    token = secrets.token_hex(4)
    fresh, earlier = (out.with_name(f".{out.name}.{state}-{token}") for state in ("partial", "earlier"))
    try:
        fresh.mkdir(parents=True)
        yield fresh
        (fresh / _MANIFEST).write_text("\n".join([*_files(fresh), _MANIFEST]), "utf-8")
        if check_destination(name, force).exists():
            ours = (out / _MANIFEST).read_text("utf-8").split("\n") if (out / _MANIFEST).exists() else []
            for file in sorted(set(_files(out)) - set(ours)):
                kept = fresh / (f"{file}.yours" if (fresh / file).exists() else file)
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(out / file, kept, follow_symlinks=False)
            out.rename(earlier)
        fresh.rename(out)
    except OSError as error:
        raise InputError(
            f"--out {name}: writing failed ({error.strerror}). Free some space, or choose another place."
        ) from None
    finally:
        if earlier.exists() and not out.exists():
            earlier.rename(out)
        for leftover in (fresh, earlier):
            shutil.rmtree(leftover, ignore_errors=True)
