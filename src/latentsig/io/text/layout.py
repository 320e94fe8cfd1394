"""Where a table is in a file: its separator, and the header under any titles and comments."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from latentsig.core.errors import InputError
from latentsig.io.text import limits

Row = list[str]

HEAD_ROWS = 60
ID_HEADER = re.compile(
    r"gene|probe|symbol|ensembl|entrez|feature|transcript|name|\b(id|sample|patient)s?\b|_id|id_ref", re.I
)
_TITLE_CELLS = 4
_HEAD_CHARACTERS = 4 << 20
_NUMBER = re.compile("[-+\u2212]?(\\d[\\d.,' \u00a0\u202f]*|[.,]\\d+)([eE][-+]?\\d+)?")
# A spreadsheet shows a cell as text if it starts with an apostrophe. This product writes such cells too.
_ESCAPED = re.compile(r"^'(?=[-=+@])")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def clean(cell: str) -> str:
    cell = cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell).replace("\u00a0", " ").strip()
    return _ESCAPED.sub("", cell) if cell[:1] == "'" else cell


def reach(row: Row) -> int:
    """The length of a row without its trailing empty cells."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)


def is_remark(row: Row) -> bool:
    return bool(row) and row[0].startswith(("#", "!", "^"))


def split(name: object, lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, Row]]:
    """Each row that holds something, with the number of the line on which it ends."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    if delimiter == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    previous = 0
    try:
        for cells in reader:
            if reader.line_num - previous > 1 and any(cell.count(delimiter) >= len(cells) / 2 for cell in cells[-1:]):
                raise csv.Error("a quotation mark is never closed")
            previous = reader.line_num
            row = [clean(cell) for cell in cells]
            if any(row):
                yield reader.line_num, row
    except csv.Error as error:
        raise InputError(f"{name}, line {previous + 1}: {error}. Correct that line.") from None


def head(lines: Iterable[str]) -> list[str]:
    """The first lines, up to a few dozen that are neither blank nor remarks."""
    taken, rows, size = [], 0, 0
    for line in lines:
        taken.append(line)
        if line.strip(' \t,;"\n') and not line.lstrip('"').startswith(("#", "!", "^")):
            rows, size = rows + 1, size + len(line)
        if rows >= HEAD_ROWS or (size > _HEAD_CHARACTERS and rows > 8) or len(taken) > 100_000:
            break
    return taken


def find_delimiter(lines: Sequence[str]) -> str:
    """The separator that cuts the most lines into one same number of cells. Spaces count only if no other does."""
    body = [line for line in lines if line.strip() and not line.lstrip('"').startswith(("#", "^"))]
    body = [re.sub(r'"[^"]*"', "q", line) for line in body[-HEAD_ROWS:]]

    def agreement(delimiter: str) -> float:
        counts = [len(line.split()) - 1 if delimiter == " " else line.count(delimiter) for line in body]
        usual = Counter(count for count in counts if count).most_common(1)
        # Rows may be ragged, and a header one cell short: having the separator at all counts for most.
        return sum(1.0 if count == usual[0][0] else 0.7 for count in counts if count) / max(1, len(body))

    if agreement("\t") > 0.5:
        return "\t"
    best = max(";,|", key=lambda delimiter: agreement(delimiter) + {";": 0.02, ",": 0, "|": -0.02}[delimiter])
    return best if agreement(best) > 0.3 else " " if agreement(" ") > 0.5 and not agreement("\t") else "\t"


@dataclass(frozen=True)
class Header:
    """`index` is the header's place among the rows. `names` has one entry a column, and "" for an unnamed one."""

    index: int
    names: Row


def looks_like_data(rows: Sequence[Row], index: int) -> bool:
    """Column names are words that do not come again in their own column."""
    below = rows[index + 1 : index + HEAD_ROWS]
    cells = [(column, cell) for column, cell in islice(enumerate(rows[index]), 1, 200) if cell]
    repeated = sum(
        is_number(cell) or any(row[column : column + 1] == [cell] for row in below) for column, cell in cells
    )
    return 2 * repeated >= max(1, len(cells))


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
    is_name = len(title[0].split()) <= 2 and ID_HEADER.search(title[0])
    return unnumbered and not is_name and len(" ".join(title).split()) > reach(title)


def find_header(name: object, rows: Sequence[Row]) -> Header:
    """The first row that spans the table. Titles are narrower, and R's `write.table` leaves a header one cell short."""
    body = [i for i, row in enumerate(rows) if not is_remark(row)]
    if not body:
        raise InputError(f"{name}: it holds no table. Check that it is the right file.")
    body = body[: 2 * HEAD_ROWS]
    usual = max(Counter(len(rows[i]) for i in body).items(), key=lambda item: item[::-1])[0]
    width = min(usual, max(reach(rows[i]) for i in body))

    def spans(i: int) -> bool:
        if len(rows[i]) >= width and reach(rows[i]) >= width:
            return True
        wide = reach(rows[i]) > width / 2 or len(rows[i]) == width - 1
        return wide and i + 1 < len(rows) and looks_like_data(rows, i + 1) and reach(rows[i + 1]) >= reach(rows[i])

    index = next((i for i in body if spans(i) and not _is_title(rows, i)), body[0])
    if index and is_remark(rows[index - 1]) and reach(rows[index - 1]) == width and looks_like_data(rows, index):
        index -= 1
    names = [rows[index][0].lstrip("# "), *rows[index][1:]]
    if len(names) == width - 1:
        names = ["", *names]
    return Header(index, names[: max(width, reach(names))] + [""] * (width - len(names)))
