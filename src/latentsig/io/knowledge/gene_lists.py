"""Gene lists and rankings."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.phrases import count
from latentsig.genes.dates import repair_dates
from latentsig.io.knowledge.rankings import ranking_columns, stated_column
from latentsig.io.matrix.columns import ID_NAMES, SYMBOL_NAMES, repeated
from latentsig.io.text.files import is_path, record
from latentsig.io.text.layout import Row, find_header, is_number, is_remark, reach
from latentsig.io.text.numbers import is_missing, read_numbers
from latentsig.io.text.tables import as_texts, fold, frame_as_text, named_column, read_rows, table_of

# The columns of this product's own tables that hold a gene list and not a ranking.
_LIST_TABLES = ("stability", "publishedcall")
# A score, even a mistyped one, and not a column's name.
_SCORE = re.compile(r"\d[.,]\d|^\W*(\d|inf(inity)?$)", re.I)


def _is_numeric(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(is_number(cell) or fold(cell) == "inf" for cell in present) > len(present)


def _table(name: str, rows: list[Row], journal: Journal) -> pd.DataFrame:
    """Ids and whatever stands beside them. These files often have no header."""
    rows = [row for row in rows if not is_remark(row)]
    if not rows:
        raise InputError(f"{name}: it holds no genes. Give one gene per line.")
    if 2 * sum(reach(row) > 1 for row in rows) <= len(rows):
        # Ids have no spaces, so a line with several words above them is a title.
        ids = [row[0] for row in rows if fold(row[0]) not in ID_NAMES and len(row[0].replace(" /// ", "").split()) == 1]
        return pd.DataFrame({"gene": ids}, dtype=object)
    if len(rows) == 1 and not _is_numeric(rows[0][1:]):
        return pd.DataFrame({"gene": [cell for cell in rows[0] if cell]}, dtype=object)
    header = find_header(name, rows)
    first = rows[header.index]
    if fold(first[0]) not in ("", *ID_NAMES) and all(is_missing(cell) or _SCORE.search(cell) for cell in first[1:]):
        names = ["gene", *(f"score{i or ''}" for i in range(len(first) - 1))]
        rows = [names, *rows[header.index :]]
    return table_of(name, rows, journal)


def _is_scores_by_gene(source: Any) -> bool:
    if not isinstance(source, pd.Series) or isinstance(source.index, pd.RangeIndex):
        return False
    return source.dtype.kind in "fi"


def _gene_table(source: Any, journal: Journal) -> tuple[str, pd.DataFrame]:
    if is_path(source):
        rows = read_rows(record(source, journal), journal)
        return str(source), _table(str(source), rows, journal)
    if isinstance(source, Mapping):
        source = pd.Series(source)
    if isinstance(source, pd.DataFrame) and named_column(list(map(str, source.columns)), "gene") is not None:
        return "the gene table", frame_as_text(source.reset_index(drop=True))
    if isinstance(source, pd.DataFrame) or _is_scores_by_gene(source):
        return "the ranking", frame_as_text(pd.DataFrame(source))
    return "the gene list", pd.DataFrame({"gene": as_texts(source)}, dtype=object)


def _ids(table: pd.DataFrame, journal: Journal) -> list[str]:
    """Symbols where a table has them, since its own ids may be probes."""
    names = list(table.columns)
    key = named_column(names, *ID_NAMES) or 0
    ids = list(table.iloc[:, key])
    symbols = named_column(names, *SYMBOL_NAMES)
    if symbols is not None:
        ids = [symbol or id_ for symbol, id_ in zip(table.iloc[:, symbols], ids, strict=True)]
    return repair_dates(ids, journal)


def _listed(name: str, table: pd.DataFrame, journal: Journal) -> list[str]:
    if "published_call" in table and "label" in table:
        table = table[table["label"] == "progressive"]
    genes = [gene for gene in dict.fromkeys(_ids(table, journal)) if gene]
    if not genes:
        raise InputError(f"{name}: it holds no genes. Give one gene per line.")
    return genes


def read_gene_list(source: Any, journal: Journal) -> list[str]:
    """From a list, a ranking or a table of results; of a `trends.tsv`, the progressive genes."""
    name, table = _gene_table(source, journal)
    return _listed(name, table, journal)


def _check_rankings(name: str, rankings: pd.DataFrame, journal: Journal) -> None:
    for column, values in rankings.items():
        if np.isinf(values).any():
            raise InputError(
                f"{name}: {examples(values.index[np.isinf(values)])} have infinite scores. Give them finite ones."
            )
        if values.nunique() < 2:
            raise InputError(
                f'{name}: every score in "{column}" is the same, so the genes cannot be ranked. Give a statistic such'
                " as t."
            )
        if values.isna().any():
            journal.note(f'Left out {count(values.isna().sum(), "gene")} without a score in "{column}".')
    if twice := repeated(list(rankings.index)):
        journal.note(f"The ranking repeats {count(len(twice), 'gene')}, whose scores were averaged: {examples(twice)}.")


def read_genes(source: Any, journal: Journal, rank_by: str | None = None) -> list[str] | pd.DataFrame:
    """A gene list; or, where numbers stand beside the genes, their rankings, indexed by gene."""
    name, table = _gene_table(source, journal)
    names = list(table.columns)
    key = named_column(names, *ID_NAMES) or 0
    scores = [i for i in range(key + 1, len(names)) if fold(names[i]) not in ID_NAMES and _is_numeric(table.iloc[:, i])]
    if not scores and name.lower().endswith((".rnk", ".rnk.gz")):
        raise InputError(f"{name}: found no scores. A ranking has a gene and a number on each line.")
    if rank_by is not None:
        chosen = [stated_column(name, [names[i] for i in scores], rank_by)]
    elif not scores or named_column(names, *_LIST_TABLES) is not None:
        return _listed(name, table, journal)
    else:
        chosen = ranking_columns(name, {names[i]: table.iloc[:, i].tolist() for i in scores})
    if len(scores) > 1:
        ranked = f'column "{chosen[0]}"' if len(chosen) == 1 else f"each of its {len(chosen)} columns"
        hint = "" if rank_by else " --rank-by overrides this."
        journal.decide(f"{Path(name).name}: genes are ranked by {ranked}.{hint}")
    scores = [i for i in scores if names[i] in chosen]
    ids = _ids(table, journal)

    def place(row: int) -> str:
        return f'{name}, gene "{ids[row][:40]}"'

    columns = {names[i]: read_numbers(name, list(table.iloc[:, i]), place) for i in scores}
    rankings = pd.DataFrame(columns, ids).drop(index="", errors="ignore")
    _check_rankings(name, rankings, journal)
    return rankings.set_axis(["score"], axis=1) if len(scores) == 1 else rankings
