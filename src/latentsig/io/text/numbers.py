"""Numbers as people write them: decimal commas, thousands separators and many spellings of "missing"."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError

MISSING = (
    *("", "na", "n/a", "nan", "-nan", "null", "<na>", "#n/a", "#num!", "#div/0!", "#value!", "#nv"),
    *(".", "-", "--", "---", "'--", "?", "not reported", "not available", "missing", "unknown", "undetermined"),
    *("[not available]", "[not applicable]", "[unknown]", "[not evaluated]", "[discrepancy]", "[pending]"),
)
_MISSING = frozenset(MISSING)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
# This many numbers with a mark show how a file writes them.
TELLING = 20


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def decimal_mark(place: str, cells: Iterable[str]) -> str:
    """ "." or ",": the other one can then only separate thousands. Refuses where both readings are plausible."""
    numbers = [cell for cell in cells if cell[-1:].isdigit() and not cell[:1].isalpha()]
    marked = {mark: [cell for cell in numbers if mark in cell] for mark in ".,"}
    if marked["."] and marked[","]:
        last = [max(".,", key=cell.rfind) for cell in marked["."] + marked[","] if not _is_grouped(cell)]
        return max(".,", key=last.count)
    mark, other = (",", ".") if marked[","] else (".", ",")
    found = marked[mark]
    if not found or not all(_GROUPED[mark].fullmatch(cell) for cell in found):
        return mark
    # Every mark has three digits after it. Fixed decimals would give every number a mark, and free ones other lengths.
    bare = [cell for cell in numbers if mark not in cell and cell != "0"]
    if any(len(cell.lstrip("+-")) > 3 for cell in bare):
        return mark
    if any(cell.count(mark) > 1 for cell in found) or (len(bare) > 0.02 * len(found) and len(found) >= TELLING):
        return other
    if len(found) >= TELLING or (mark == "." and (len(found) < 3 or len(bare) < len(found) / 2)):
        return mark
    raise InputError(
        f'{place}: "{found[0]}" could have a decimal mark or a thousands separator. '
        "Save whole numbers without separators, and others with a decimal point and four decimals."
    )


def _is_grouped(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _GROUPED.values())


def parse_numbers(cells: pa.Array, mark: str, place: Callable[[int], str]) -> Array:
    """Text as float64, with NaN for missing. `place(i)` names cell `i` in the error for anything else."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    missing = pc.is_in(text, pa.array([*MISSING, "none"]))
    text = pc.replace_substring_regex(pc.replace_substring(text, "\u2212", "-"), r"^[+']", "")
    grouping = "[" + ("," if mark == "." else ".") + "' \u00a0\u202f\u2019]"
    number = rf"^-?(inf(inity)?|((\d+|\d{{1,3}}({grouping}\d{{3}})+)(\{mark}\d*)?|\{mark}\d+)(e[-+]?\d+)?)$"
    bad = pc.index(pc.or_(missing, pc.match_substring_regex(text, number)), False).as_py()
    if bad >= 0:
        raise InputError(
            f'{place(bad)}: "{cells[bad].as_py()[:40]}" is not a number (the decimal mark here is "{mark}"). '
            "Correct it, or leave the cell empty if the value is missing."
        )
    text = pc.replace_substring(pc.replace_substring_regex(text, grouping, ""), mark, ".")
    return np.array(pc.cast(pc.if_else(missing, "nan", text), pa.float64()))


def read_numbers(name: str, cells: list[str], place: Callable[[int], str]) -> Array:
    return parse_numbers(pa.array(cells, pa.string()), decimal_mark(name, cells), place)
