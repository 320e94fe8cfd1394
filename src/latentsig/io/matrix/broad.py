"""The Broad Institute's formats: GCT matrices and CLS labels."""

import re
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.io.matrix.delimited import Opening, read_delimited
from latentsig.io.matrix.grid import Grid
from latentsig.io.text.files import TextFile
from latentsig.io.text.layout import HEAD_ROWS, Header, Row, padded, reach, split


def is_gct(rows: list[Row]) -> bool:
    return rows[0][0] in ("#1.2", "#1.3")


def read_gct(opening: Opening, journal: Journal) -> Grid:
    name = str(opening.file)
    sizes = " ".join(opening.rows[1]).split() if len(opening.rows) > 3 else []
    if len(sizes) not in (2, 4) or not all(re.fullmatch("[0-9]{1,9}", size) for size in sizes):
        raise InputError(f"{name}, line 2: a GCT file gives its numbers of rows and columns here. Correct that line.")
    genes, samples, *annotated = map(int, sizes)
    # Version 1.2 has one column of descriptions, and no rows of sample annotation.
    described, skipped = annotated or (1, 0)
    # The sample annotation may be longer than the rows that are read to find a layout.
    numbered = split(name, opening.file.lines(), opening.delimiter)
    first = list(islice(numbered, skipped + HEAD_ROWS))
    opening = replace(opening, lines=[line for line, _ in first], rows=[row for _, row in first])
    names = opening.rows[2][: reach(opening.rows[2])]
    grid = read_delimited(opening, journal, Header(2, names), described, skipped)
    rows = sum(map(bool, grid.row_ids))
    columns = len(grid.column_ids)
    if rows != genes or columns != samples:
        journal.caution(f"{name} declares {genes:,} x {samples:,} values but holds {rows:,} x {columns:,}.")
    of_samples = slice(1 + described, len(names))
    fields = {"sample": names[of_samples]}
    for row in opening.rows[3 : 3 + skipped]:
        fields[row[0]] = padded(row, len(names))[of_samples]
    clinical = pd.DataFrame(fields, dtype=object) if skipped else None
    return replace(grid, format=f"GCT {opening.rows[0][0][1:]}", genes_in_rows=True, clinical=clinical)


def _classes(path: Path, names: list[str], used: list[str]) -> dict[str, str]:
    """The class of each label, in order of first use.

    GSEA gives the first name to the first label that it meets. GenePattern gives it to label 0.
    """
    if set(used) <= set(names):
        return dict(zip(used, used, strict=True))
    spelt = {name.casefold(): name for name in names}
    stated = {label: spelt[label.casefold()] for label in used if label.casefold() in spelt}
    if len(stated) == len(used):
        return stated
    if set(used) <= set(map(str, range(len(names)))):
        stated = {label: names[int(label)] for label in used}
    elif all(re.fullmatch("[0-9]{1,9}", label) for label in used):
        stated = dict(zip(sorted(used, key=int), names, strict=False))
    by_order = dict(zip(used, names, strict=False))
    for label, name in stated.items():
        if name != by_order[label]:
            raise InputError(
                f'{path}: label {label} is "{by_order[label]}" by GSEA\'s rule, which follows the order of first use, '
                f'and "{name}" by GenePattern\'s, which follows the label itself. Write the class names '
                f"({examples(names)}) in place of the labels on line 3."
            )
    return by_order


def read_cls(path: Path) -> pd.DataFrame:
    """Labels without ids, in the order of the matrix's columns."""
    lines = [cells for line in TextFile(path).lines() if (cells := re.findall(r'[^\s;,"]+', line))]
    if lines and lines[0] == ["#numeric"]:
        profiles = {" ".join(name).lstrip("# "): cells for name, cells in zip(lines[1::2], lines[2::2], strict=False)}
        if len({len(cells) for cells in profiles.values()}) == 1:
            return pd.DataFrame(profiles, dtype=object)
    elif len(lines) >= 3 and lines[1][0].startswith("#"):
        names = " ".join(lines[1])[1:].split()
        labels = list(chain.from_iterable(lines[2:]))
        if lines[0][0] == str(len(labels)) and len(set(labels)) <= len(names):
            meaning = _classes(path, names, list(dict.fromkeys(labels)))
            return pd.DataFrame({"class": [meaning[label] for label in labels]}, dtype=object)
    raise InputError(
        f"{path}: a CLS file has its numbers of samples and classes, then # and the class names, then one label per"
        " sample. These lines are missing or disagree; correct them."
    )
