"""Where a table is in a file: its separator, and the header under any titles and comments."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.phrases import count
from latentsig.io.text import limits

Row = list[str]

HEAD_ROWS = 60
ID_HEADER = re.compile(
    r"gene|probe|symbol|ensembl|entrez|feature|transcript|name|\b(id|sample|patient)s?\b|_id|id_ref", re.I
)
_REMARK_MARKS = ("#", "!", "^")
_TITLE_CELLS = 4
_HEAD_CHARACTERS = 4 << 20
_FEWEST_HEAD_ROWS = 8
_MOST_HEAD_LINES = 100_000
_PROBED_COLUMNS = 200
# Rows may be ragged, and a header one cell short: having the separator at all counts for most.
_RAGGED_CREDIT = 0.7
_BLANK_AGREEMENT = 0.5
_PUNCTUATION_AGREEMENT = 0.3
# What breaks a tie: a file with semicolons often has as many decimal commas.
_PREFERENCE = {";": 0.02, ",": 0, "|": -0.02}
_NUMBER = re.compile("[-+\u2212]?(\\d[\\d.,' \u00a0\u202f]*|[.,]\\d+)([eE][-+]?\\d+)?")
# A spreadsheet shows a cell as text if it starts with an apostrophe. This product writes such cells too.
_ESCAPED = re.compile(r"^'(?=[-=+@])")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def clean(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\u00a0", " ")
    cell = cell.strip()
    return _ESCAPED.sub("", cell) if cell[:1] == "'" else cell


def reach(row: Row) -> int:
    """The length of a row without its trailing empty cells."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)


def cell_at(row: Row, column: int) -> str:
    """A row that ends early has empty cells."""
    return row[column] if column < len(row) else ""


def padded(row: Row, width: int) -> Row:
    """The row, with empty cells added if it is shorter than `width`."""
    return row + [""] * (width - len(row))


def is_remark(row: Row) -> bool:
    return bool(row) and row[0].startswith(_REMARK_MARKS)


def split(name: object, lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, Row]]:
    """Each row that holds something, with the number of the line on which it ends."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    if delimiter == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    previous = 0
    try:
        for cells in reader:
            spans_lines = reader.line_num - previous > 1
            if spans_lines and cells and cells[-1].count(delimiter) >= len(cells) / 2:
                raise csv.Error("a quotation mark is never closed")
            previous = reader.line_num
            row = [clean(cell) for cell in cells]
            if any(row):
                yield reader.line_num, row
    except csv.Error as error:
        raise InputError(f"{name}, line {previous + 1}: {error}. Correct that line.") from None


def head(lines: Iterable[str]) -> list[str]:
    """The first lines, up to a few dozen that are neither blank nor remarks."""
    taken = []
    rows = 0
    size = 0
    for line in lines:
        taken.append(line)
        if line.strip(' \t,;"\n') and not line.lstrip('"').startswith(_REMARK_MARKS):
            rows += 1
            size += len(line)
        is_bulky = size > _HEAD_CHARACTERS and rows > _FEWEST_HEAD_ROWS
        if rows >= HEAD_ROWS or is_bulky or len(taken) > _MOST_HEAD_LINES:
            break
    return taken


def _agreement(lines: Sequence[str], delimiter: str) -> float:
    """From 0 to 1, how well the separator cuts the lines into one same number of cells."""
    counts = [len(line.split()) - 1 if delimiter == " " else line.count(delimiter) for line in lines]
    counts = [count for count in counts if count]
    if not counts:
        return 0.0
    usual = Counter(counts).most_common(1)[0][0]
    return sum(1.0 if count == usual else _RAGGED_CREDIT for count in counts) / len(lines)


def find_delimiter(lines: Sequence[str]) -> str:
    """The separator that cuts the most lines into one same number of cells. Spaces count only if no other does."""
    body = [line for line in lines if line.strip() and not line.lstrip('"').startswith(("#", "^"))]
    body = [re.sub(r'"[^"]*"', "q", line) for line in body[-HEAD_ROWS:]]

    tabs = _agreement(body, "\t")
    if tabs > _BLANK_AGREEMENT:
        return "\t"
    best = max(_PREFERENCE, key=lambda delimiter: _agreement(body, delimiter) + _PREFERENCE[delimiter])
    if _agreement(body, best) > _PUNCTUATION_AGREEMENT:
        return best
    if not tabs and _agreement(body, " ") > _BLANK_AGREEMENT:
        return " "
    return "\t"


@dataclass(frozen=True)
class Header:
    """`index` is the header's place among the rows. `names` has one entry a column, and "" for an unnamed one."""

    index: int
    names: Row


def looks_like_data(rows: Sequence[Row], index: int) -> bool:
    """Column names are words that do not come again in their own column."""
    below = rows[index + 1 : index + HEAD_ROWS]

    def is_value(column: int, cell: str) -> bool:
        return is_number(cell) or any(cell_at(row, column) == cell for row in below)

    cells = islice(enumerate(rows[index]), 1, _PROBED_COLUMNS)
    verdicts = [is_value(column, cell) for column, cell in cells if cell]
    return 2 * sum(verdicts) >= max(1, len(verdicts))


def _is_title(rows: Sequence[Row], index: int) -> bool:
    """A title with separators in it may span a narrow table. The row under it then names the columns: it is words that
    do not come again, and its first is unlike the ids beneath."""
    title = rows[index]
    if reach(title) > _TITLE_CELLS or len(rows) < index + 4:
        return False
    names = rows[index + 1][: reach(rows[index + 1])]
    if len(names) < max(2, reach(title)) or len(set(names)) < len(names) or looks_like_data(rows, index + 1):
        return False
    ids = [row[0] for row in rows[index + 2 : index + HEAD_ROWS]]
    unnumbered = not re.search(r"\d", names[0]) and all(re.search(r"\d", id_) for id_ in ids)
    if not names[0] or ID_HEADER.search(names[0]):
        return unnumbered or not any(not id_ or ID_HEADER.search(id_) for id_ in ids)
    is_name = len(title[0].split()) <= 2 and ID_HEADER.search(title[0]) is not None
    return unnumbered and not is_name and len(" ".join(title).split()) > reach(title)


def _table_width(rows: Sequence[Row]) -> int:
    """The most common length of a row, the longer in a tie, less the columns that are empty throughout."""
    lengths = Counter(map(len, rows))
    usual = max(lengths, key=lambda length: (lengths[length], length))
    return min(usual, max(map(reach, rows)))


def _spans_table(rows: Sequence[Row], index: int, width: int) -> bool:
    """The row is full; or it is nearly so, and data follow."""
    row = rows[index]
    if reach(row) >= width:
        return True
    wide = reach(row) > width / 2 or len(row) == width - 1
    if not wide or index + 1 == len(rows):
        return False
    return looks_like_data(rows, index + 1) and reach(rows[index + 1]) >= reach(row)


def find_header(name: object, rows: Sequence[Row]) -> Header:
    """The first row that spans the table. Titles are narrower, and R's `write.table` leaves a header one cell short."""
    body = [i for i, row in enumerate(rows) if not is_remark(row)]
    if not body:
        raise InputError(f"{name}: it holds no table. Check that it is the right file.")
    body = body[: 2 * HEAD_ROWS]
    width = _table_width([rows[i] for i in body])
    candidates = (i for i in body if _spans_table(rows, i, width) and not _is_title(rows, i))
    index = next(candidates, body[0])
    # The header itself may be written as a remark.
    if index and is_remark(rows[index - 1]) and reach(rows[index - 1]) == width and looks_like_data(rows, index):
        index -= 1
    names = [rows[index][0].lstrip("# "), *rows[index][1:]]
    if len(names) == width - 1:
        names = ["", *names]
    names = names[: max(width, reach(names))]
    return Header(index, padded(names, width))


def note_titles(name: str, rows: Sequence[Row], header: Header, journal: Journal) -> None:
    if any(not is_remark(row) for row in rows[: header.index]):
        journal.note(f"{Path(name).name}: skipped {count(header.index, 'row')} above the header.")
