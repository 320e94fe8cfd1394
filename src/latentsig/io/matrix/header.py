"""A matrix's header, which may be missing or take several rows."""

import re
from collections.abc import Sequence
from pathlib import Path

from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.genes.identifiers import to_symbols
from latentsig.io.matrix.columns import ID_NAMES
from latentsig.io.matrix.strands import STRANDS
from latentsig.io.text.layout import Header, Row, cell_at, find_header, is_number, is_remark, note_titles, padded, reach
from latentsig.io.text.numbers import is_missing
from latentsig.io.text.tables import fold

_MOST_SUBHEADERS = 5
_PROBED_COLUMNS = 300
_PROBED_ROWS = 20
# With a smaller share of distinct names, each stands over several columns.
_DISTINCT_NAMES = 0.75


def _shape(id_: str) -> str:
    return re.sub(r"\d+", "0", id_)


def _is_gene(cell: str, below: Sequence[Row]) -> bool:
    """It is numbered like the ids beneath, or is a symbol as they are."""
    if fold(cell) in ("", *ID_NAMES) or is_number(cell):
        return False
    like_the_rest = "0" in _shape(cell) and any(_shape(row[0]) == _shape(cell) for row in below)
    return like_the_rest or all(to_symbols([id_])[0] for id_ in (cell, below[0][0]))


def _is_gene_row(first: Row, below: Sequence[Row]) -> bool:
    """Sample ids may be numbers too, but the cell before them is not a gene."""
    if not below or reach(first) != reach(below[0]) or not is_number(first[reach(first) - 1]):
        return False
    if any(is_number(ours) != is_number(theirs) for ours, theirs in zip(first, below[0], strict=False)):
        return False
    return _is_gene(first[0], below)


def _column(rows: Sequence[Row], column: int) -> list[str]:
    return [cell_at(row, column) for row in rows]


def _missing_header(name: str, rows: Sequence[Row], sample: str) -> Row | None:
    """Names for the columns of HTSeq and STAR, which write none; None if the file has its own."""
    first = rows[0]
    if len(first) == 4 and first[0].startswith("N_") and is_number(first[1]):
        return ["gene", *STRANDS]
    if len(first) == 2 and is_number(first[1]) and fold(first[0]) not in ("", *ID_NAMES):
        if all(row[1].isdigit() for row in rows if row[1:] and row[1]):
            return ["gene", STRANDS[0]]
        # A whole number above decimals is a sample's id.
        return None if first[1].isdigit() else ["gene", sample]
    if is_remark(first) or not _is_gene_row(first, rows[1:_PROBED_ROWS]):
        return None
    # HTSeq's attributes stand between the id and the counts, and of those only a chromosome can be a number.
    last = reach(first) - 1
    described = [column for column in range(1, last) if not all(map(is_number, _column(rows, column)))]
    if last - max(described, default=0) > 1:
        raise InputError(
            f"{name}: its first line is a gene ({examples(first, 3)}), so its samples have no names. Add a header "
            "with the sample ids; htseq-count writes one if given --with-header."
        )
    names = ["gene", *(f"attribute {column}" for column in range(1, last))]
    for column in described:
        if any(to_symbols(_column(rows[:_PROBED_ROWS], column))):
            names[column] = "symbol"
            break
    return [*names, STRANDS[0] if first[last].isdigit() else sample]


def _is_subheader(row: Row, below: Sequence[Row]) -> bool:
    """Words over the columns in which the rows beneath have numbers."""
    numeric = []
    for column in range(1, min(len(row), _PROBED_COLUMNS)):
        if 2 * sum(map(is_number, _column(below, column))) > len(below):
            numeric.append(row[column])
    if any(map(is_number, numeric)):
        return False
    words = sum(not is_missing(cell) and fold(cell) not in ("inf", "none") for cell in numeric)
    return 2 * words > len(numeric) and not _is_gene(row[0], below)


def matrix_header(name: str, rows: Sequence[Row], sample: str, journal: Journal) -> Header:
    """`index` is the last row above the values. `sample` names the one column of a file that has no header."""
    if names := _missing_header(name, rows, sample):
        return Header(-1, names)
    header = find_header(name, rows)
    note_titles(name, rows, header, journal)
    names = header.names
    index = header.index
    for row in rows[index + 1 : index + 1 + _MOST_SUBHEADERS]:
        if is_remark(row) or not _is_subheader(row, rows[index + 2 : index + 13]):
            break
        index += 1
        labels = padded(row, len(names))
        # Where a sample's id stands over several columns, this row says what each of them measures.
        if len(set(names)) < _DISTINCT_NAMES * len(names) and len(set(labels[1:])) > 1:
            joined = [f"{own} {label}".strip() for own, label in zip(names, labels, strict=False)]
            names = [names[0], *joined[1:]]
        journal.note(f"{Path(name).name}: this row is part of the header, not a gene: {examples(row, 3)}.")
    return Header(index, names)
