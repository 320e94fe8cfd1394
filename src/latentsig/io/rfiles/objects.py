"""The objects in an R file, as Python values."""

import bz2
import gzip
import io
import lzma
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError
from latentsig.io.text import limits
from latentsig.io.text.files import readable

ENDINGS = (".rds", ".rda", ".rdata")
# By their first two bytes: what `save` and `saveRDS` can compress with.
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_CHUNK_BYTES = 1 << 24
# The bit by which R marks a string as Latin-1.
_LATIN_1 = 4


def is_r_file(path: Path) -> bool:
    return path.suffix.lower() in ENDINGS


def _text(node: Any) -> str | None:
    if node.value is None:
        return None
    return node.value.decode("latin-1" if node.info.gp & _LATIN_1 else "utf-8", "replace")


def _pairs(node: Any) -> Iterator[tuple[str, "RValue"]]:
    """The names and values of a pairlist."""
    while node is not None and node.info.type.name == "LIST":
        value, rest = node.value
        tag = node.tag and (node.tag.referenced_object or node.tag)
        name = _text(tag.value) if tag else None
        yield name or "", RValue(value.referenced_object or value)
        node = rest


@dataclass(frozen=True)
class RValue:
    """One of `rdata`'s parsed nodes. Only the parts that are asked for are converted."""

    node: Any

    @property
    def type(self) -> str:
        return self.node.info.type.name

    @cached_property
    def attributes(self) -> dict[str, "RValue"]:
        """An S4 object's slots are among them."""
        return dict(_pairs(self.node.attributes))

    def texts(self, attribute: str) -> list[str]:
        """An attribute that holds text, or nothing."""
        found = self.attributes.get(attribute)
        return [text or "" for text in found.vector()] if found and found.type == "STR" else []

    @property
    def classes(self) -> list[str]:
        return self.texts("class")

    def items(self) -> list[tuple[str, "RValue"]]:
        """What a list or an environment holds, by name or by number."""
        if self.type == "ENV":
            environment = self.node.value
            chains = [environment.frame, *(environment.hash_table.value or ())]
            return sorted((pair for chain in chains for pair in _pairs(chain)), key=lambda pair: pair[0])
        if self.type != "VEC":
            return []
        names = self.texts("names") or [""] * len(self.node.value)
        nodes = enumerate(zip(names, self.node.value, strict=True), 1)
        return [(name or str(place), RValue(node.referenced_object or node)) for place, (name, node) in nodes]

    def numbers(self) -> Array:
        """With NaN for NA."""
        values = self.node.value
        return np.ma.filled(values.astype(np.float64), np.nan) if np.ma.isMaskedArray(values) else np.asarray(values)

    def vector(self) -> Any:
        """A column of a table, as R would print it. None if this is no plain vector."""
        if self.type == "STR":
            return np.array([_text(node) for node in self.node.value], object)
        if self.type not in ("INT", "REAL", "LGL"):
            return None
        numbers = self.numbers()
        if "factor" in self.classes:
            levels = np.array([None, *self.texts("levels")], object)
            return levels[np.nan_to_num(numbers).astype(np.intp)]
        if self.type == "LGL":
            return np.array(["FALSE", "TRUE", None], object)[np.nan_to_num(numbers, nan=2).astype(np.intp)]
        if "Date" in self.classes or "POSIXct" in self.classes:
            return pd.to_datetime(numbers, unit="D" if "Date" in self.classes else "s", errors="coerce")
        return numbers


def _unpacked(path: Path) -> bytes:
    """Unpacked here, where it can be stopped, and not by the parser."""
    unpacked = io.BytesIO()
    with readable(path), path.open("rb") as packed:
        opener = _OPENERS.get(packed.peek(2)[:2])
        stream = opener(packed) if opener else packed
        while chunk := stream.read(_CHUNK_BYTES):
            unpacked.write(chunk)
            limits.check_expansion(str(path), path.stat().st_size, unpacked.tell())
            limits.check_r_size(str(path), unpacked.tell())
    return unpacked.getvalue()


def read_objects(path: Path) -> list[tuple[str, RValue]]:
    """Those of an `.rda` by name, or the one of an `.rds` under the file's."""
    from rdata.parser import parse_data

    try:
        # Its warnings are about endings, and people give either ending to either format.
        with warnings.catch_warnings(action="ignore"):
            top = parse_data(_unpacked(path)).object
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # The parser has many ways to reject bad bytes, and all mean the same to the user.
        raise InputError(
            f"{path}: this is not a readable R file ({str(error) or type(error).__name__}). In R, save only the matrix"
            " or the table, with saveRDS() or write.csv()."
        ) from None
    return list(_pairs(top)) or [(path.stem, RValue(top))]
