"""Which columns of a table of genes rank them."""

import re
from collections.abc import Mapping, Sequence

from latentsig.core.errors import InputError, did_you_mean, examples
from latentsig.io.text.layout import is_number
from latentsig.io.text.tables import fold, named_column

_FOLD_CHANGE = re.compile(r"log\d*(fc|fold|ratio)|^lfc(?!se)")
# A signed column has more than this share of its numbers on each side of zero.
_SIGNED_SHARE = 0.05


def _is_signed(cells: Sequence[str]) -> bool:
    """A fair share of the numbers lie on each side of zero."""
    negative = [cell[0] in "-\u2212" for cell in cells if is_number(cell)]
    return _SIGNED_SHARE * len(negative) < sum(negative) < (1 - _SIGNED_SHARE) * len(negative)


def stated_column(name: str, columns: Sequence[str], rank_by: str) -> str:
    """The one of the numeric `columns` that `--rank-by` names."""
    found = [column for column in columns if column == rank_by]
    if not found:
        found = [column for column in columns if fold(column) == fold(rank_by)]
    if len(found) == 1:
        return found[0]
    if not columns:
        raise InputError(f"{name}: it is a list of genes, with no column of numbers to rank. Leave out --rank-by.")
    raise InputError(
        f'{name}: --rank-by is "{rank_by}", which is not one of its numeric columns.{did_you_mean(rank_by, columns)}'
        f" It has: {examples(columns, 20)}."
    )


def ranking_columns(name: str, columns: Mapping[str, Sequence[str]]) -> list[str]:
    """Every column, if all are scores of one kind, such as units' weights. Otherwise it is a table of tests, and only
    its signed statistic or fold change ranks the genes: not a mean, an error or a p-value."""
    names = list(columns)
    if len({re.sub(r"\d+", "", fold(column)) for column in names}) == 1:
        return names
    signed = [column for column in names if _is_signed(columns[column])]
    changes = [column for column in names if _FOLD_CHANGE.search(fold(column))]
    statistic = named_column(names, "t", "stat")
    # The statistic of a likelihood-ratio test has no sign.
    if statistic is not None and (names[statistic] in signed or not set(changes) & set(signed)):
        return [names[statistic]]
    if changes == names or (signed == names and not changes):
        return names
    candidates = changes or signed
    if len(candidates) == 1:
        return candidates
    raise InputError(
        f"{name}: several different columns could rank the genes ({examples(candidates or names, 12)}). "
        "Name one with --rank-by."
    )
