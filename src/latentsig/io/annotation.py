"""A user's gene annotation: a GEO platform, a GTF, or a table of id and symbol."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.genes.identifiers import stable_id
from latentsig.io import geo
from latentsig.io.delimited import open_text
from latentsig.io.matrix_columns import SYMBOL_NAMES
from latentsig.io.tables import WORKBOOKS, fold, frame_as_text, named_column, read_table
from latentsig.io.text import TextFile, is_path, record

_ID_NAME = re.compile("(ensembl|entrez|probe(set)?|gene)?(gene)?(id)?")
_ATTRIBUTE = re.compile(r'(\w+) "([^"]*)"')


@dataclass(frozen=True)
class Annotation:
    """Indexed by id without its version. `symbol` is always there; `biotype`, `chromosome`, `start` and `end` may
    be."""

    name: str
    table: pd.DataFrame

    def symbols_for(self, genes: Iterable[str], journal: Journal) -> list[str]:
        lookup = self.table["symbol"].to_dict()
        symbols = [lookup.get(stable_id(gene), "") for gene in genes]
        if not any(symbols):
            raise InputError(
                f"{self.name} names none of the genes. It has {examples(lookup)}; the data have {examples(genes)}. "
                "Give the annotation of this platform."
            )
        journal.note(f"{Path(self.name).name} names {sum(map(bool, symbols)):,} of {len(symbols):,} genes.")
        return symbols


def _read_gtf(path: Path) -> pd.DataFrame:
    """Each gene's own line or, in a GTF without those, its first."""
    genes: dict[str, tuple[str, str, str, int, int]] = {}
    for line in TextFile(path).lines(most=8 << 30):
        cells = line.split("\t")
        if len(cells) < 9 or not (cells[3] + cells[4]).isdecimal() or not (cells[3] and cells[4]):
            continue
        first = _ATTRIBUTE.search(cells[8])
        if first and (cells[2] == "gene" or first[2] not in genes):
            found = dict(_ATTRIBUTE.findall(cells[8]))
            biotype = found.get("gene_type") or found.get("gene_biotype", "")
            row = found.get("gene_name", ""), biotype, cells[0], int(cells[3]), int(cells[4])
            genes.setdefault(found.get("gene_id", ""), row)
    return pd.DataFrame(list(genes.values()), list(genes), ["symbol", "biotype", "chromosome", "start", "end"])


def _from_table(name: str, table: pd.DataFrame) -> pd.DataFrame:
    names = list(table.columns)
    if len(names) < 2:
        raise InputError(f"{name}: it has one column. An annotation has ids in its first and symbols in another.")
    symbol = named_column(names, *SYMBOL_NAMES, "gene", "name")
    if symbol is None and len(names) > 2:
        raise InputError(f'{name}: none of its columns ({examples(names, 12)}) is called "symbol". Rename that one.')
    if symbol is None:
        # Two columns without a known name may have no header at all.
        table = pd.DataFrame([names, *table.to_numpy().tolist()], dtype=object)
    symbol = 1 if symbol is None else symbol
    places = {"symbol": symbol, "biotype": named_column(names, "biotype", "genetype", "genebiotype")}
    described = {key: table.iloc[:, place].to_numpy() for key, place in places.items() if place is not None}
    # A table such as HGNC's has several kinds of id, and any may be the one in the data.
    ids = [i for i, column in enumerate(names) if i != symbol and _ID_NAME.fullmatch(fold(column))]
    return pd.concat(
        [pd.DataFrame(described, table.iloc[:, i].to_numpy()) for i in dict.fromkeys([0 if symbol else 1, *ids])]
    )


def read_annotation(source: Any, journal: Journal) -> Annotation:
    if not is_path(source):
        return _parse(source, journal)
    if str(source) not in journal.annotations:
        journal.annotations[str(source)] = _parse(source, journal)
    return journal.annotations[str(source)]


def _parse(source: Any, journal: Journal) -> Annotation:
    if isinstance(source, pd.DataFrame | pd.Series):
        name = "the annotation DataFrame"
        table = _from_table(name, frame_as_text(pd.DataFrame(source)))
    else:
        name, path = str(source), record(source, journal)
        if ".gtf" in path.name.lower():
            table = _read_gtf(path)
        elif path.suffix.lower() not in WORKBOOKS and geo.is_soft(open_text(path).rows):
            table = pd.Series(geo.platform_symbols(geo.read_entities(path)), dtype=object).to_frame("symbol")
        else:
            table = _from_table(name, read_table(path, journal))
    if table.empty:
        raise InputError(
            f"{name}: found no gene symbols in it. Give a GEO platform, a GTF or a table of id and symbol."
        )
    table = table.set_axis([stable_id(id_) for id_ in table.index]).sort_values(
        "symbol", key=lambda s: s == "", kind="stable"
    )
    return Annotation(name, table[~table.index.duplicated()])
