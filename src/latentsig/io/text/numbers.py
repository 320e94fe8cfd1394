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
# With a larger share of numbers that lack the mark, it does not set off a fixed number of decimals.
_BARE_SHARE = 0.02


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def decimal_mark(place: str, cells: Iterable[str]) -> str:
    """The point or the comma: the other can then only separate thousands. Refuses where both readings are plausible."""
    numbers = [cell for cell in cells if cell[-1:].isdigit() and not cell[:1].isalpha()]
    marked = {mark: [cell for cell in numbers if mark in cell] for mark in ".,"}
    if marked["."] and marked[","]:
        ungrouped = [cell for cell in marked["."] + marked[","] if not _is_grouped(cell)]
        last_marks = [max(".,", key=cell.rfind) for cell in ungrouped]
        return max(".,", key=last_marks.count)
    mark = "," if marked[","] else "."
    found = marked[mark]
    if not found or not all(_GROUPED[mark].fullmatch(cell) for cell in found):
        return mark
    # Every mark has three digits after it. Fixed decimals would give every number a mark, and free ones other lengths.
    bare = [cell for cell in numbers if mark not in cell and cell != "0"]
    if any(len(cell.lstrip("+-")) > 3 for cell in bare):
        return mark
    is_telling = len(found) >= TELLING
    if any(cell.count(mark) > 1 for cell in found) or (is_telling and len(bare) > _BARE_SHARE * len(found)):
        return _other_mark(mark)
    is_plain_point = mark == "." and (len(found) < 3 or len(bare) < len(found) / 2)
    if is_telling or is_plain_point:
        return mark
    raise InputError(
        f'{place}: "{found[0]}" could have a decimal mark or a thousands separator. '
        "Save whole numbers without separators, and others with a decimal point and four decimals."
    )


def _other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def _is_grouped(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _GROUPED.values())


def parse_numbers(cells: pa.Array, mark: str, place: Callable[[int], str]) -> Array:
    """Text as float64, with NaN for missing. `place(i)` names cell `i` in the error for anything else."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    missing = pc.is_in(text, pa.array([*MISSING, "none"]))
    text = pc.replace_substring(text, "\u2212", "-")
    text = pc.replace_substring_regex(text, r"^[+']", "")
    grouping = f"[{_other_mark(mark)}' \u00a0\u202f\u2019]"
    whole = rf"(\d+|\d{{1,3}}({grouping}\d{{3}})+)"
    number = rf"^-?(inf(inity)?|({whole}(\{mark}\d*)?|\{mark}\d+)(e[-+]?\d+)?)$"
    valid = pc.or_(missing, pc.match_substring_regex(text, number))
    bad = pc.index(valid, False).as_py()
    if bad >= 0:
        raise InputError(
            f'{place(bad)}: "{cells[bad].as_py()[:40]}" is not a number (the decimal mark here is "{mark}"). '
            "Correct it, or leave the cell empty if the value is missing."
        )
    text = pc.replace_substring_regex(text, grouping, "")
    text = pc.replace_substring(text, mark, ".")
    text = pc.if_else(missing, "nan", text)
    return np.array(pc.cast(text, pa.float64()))


def read_numbers(name: str, cells: list[str], place: Callable[[int], str]) -> Array:
    return parse_numbers(pa.array(cells, pa.string()), decimal_mark(name, cells), place)
