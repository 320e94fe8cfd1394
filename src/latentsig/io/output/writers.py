"""Writing a result's files: tables that stay text in a spreadsheet, JSON and GraphML."""

import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from latentsig.core.arrays import blocks


def legible(text: str) -> str:
    """Text that UTF-8 can hold. The bytes of a file name in another encoding are shown as escapes, such as `\\xe9`."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "fiub":
        return pc.cast(pa.array(column.to_numpy(), from_pandas=True), pa.string()).fill_null("")
    cells = [legible(cell) if isinstance(cell, str) else cell for cell in column.to_numpy(object)]
    text = pa.array(cells, pa.string(), from_pandas=True).fill_null("")
    text = pc.replace_substring_regex(text, r"^([=@]|[-+].*[^\d.])", r"'\1")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, '[\t\r\n"]'), quoted, text)


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Tab-separated, with numbers in full. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with path.open("w", encoding="utf-8", newline="") as file:
        header = pd.Series(list(map(str, table.columns)), dtype=object)
        file.write("\t".join(_cells(header).to_pylist()) + "\n")
        for rows in blocks(*table.shape):
            columns = (_cells(table.iloc[rows, i]) for i in range(table.shape[1]))
            lines = pc.binary_join_element_wise(*columns, "\t").to_pylist()
            file.writelines(line + "\n" for line in lines)


def _all_legible(value: Any) -> Any:
    if isinstance(value, dict):
        return {_all_legible(key): _all_legible(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_all_legible(item) for item in value]
    return legible(value) if isinstance(value, str) else value


def json_bytes(value: Any) -> bytes:
    def plain(other: Any) -> Any:
        return other.tolist() if isinstance(other, np.ndarray | np.generic) else str(other)

    return msgspec.json.encode(_all_legible(msgspec.to_builtins(value, enc_hook=plain)))


def write_json(value: Any, path: Path) -> None:
    path.write_bytes(msgspec.json.format(json_bytes(value)) + b"\n")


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
