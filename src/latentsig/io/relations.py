"""Tables of regulators and their targets, and of genes and diseases."""

from typing import Any

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, did_you_mean, examples
from latentsig.core.journal import Journal
from latentsig.genes.identifiers import to_labels, to_symbols
from latentsig.io.matrix_columns import SYMBOL_NAMES
from latentsig.io.tables import frame_as_text, named_column, read_table
from latentsig.io.text import record


def _any_table(source: Any, what: str, journal: Journal) -> tuple[str, pd.DataFrame]:
    if isinstance(source, pd.DataFrame):
        return f"the {what} DataFrame", frame_as_text(source.reset_index(drop=True))
    return str(source), read_table(record(source, journal), journal)


def read_regulation(source: Any, journal: Journal) -> pd.DataFrame:
    """`regulator` and `target`, as current symbols. An Ensembl column, where there is one, settles the name."""
    name, table = _any_table(source, "targets", journal)
    names = list(table.columns)
    if len(names) < 2:
        raise InputError(f"{name}: it has one column. Give a regulator and a target on each line, under a header.")

    def labels(fallback: int, *choices: str) -> Array:
        column, ids = named_column(names, *choices), named_column(names, *(f"{choice}ensembl" for choice in choices))
        written = to_labels(list(table.iloc[:, fallback if column is None else column]))
        return (
            written if ids is None else np.where((by_id := to_symbols(list(table.iloc[:, ids]))) != "", by_id, written)
        )

    regulators = labels(0, "regulator", "lncrna", "ncrna", "ncrnasymbol", "source", "tf")
    pairs = pd.DataFrame({"regulator": regulators, "target": labels(1, "target", "targetgene", "targetsymbol", "mrna")})
    return pairs[(pairs != "").all(axis=1)]


def read_disease_genes(source: Any, disease: str, journal: Journal) -> frozenset[str]:
    """The genes of every disease whose name contains all the words of `disease`."""
    name, table = _any_table(source, "disease", journal)
    names = list(table.columns)
    gene, named = (
        named_column(names, *SYMBOL_NAMES, "ncrnasymbol", "gene", "lncrna"),
        named_column(names, "disease", "diseasename", "doidname"),
    )
    if gene is None or named is None:
        raise InputError(f'{name}: it needs columns called "symbol" and "disease". It has: {examples(names, 12)}.')
    diseases = table.iloc[:, named]
    matching = sorted(
        one for one in set(diseases) if all(word in one.casefold() for word in disease.casefold().split())
    )
    if not matching:
        raise InputError(
            f'{name} has no disease called "{disease}".{did_you_mean(disease, set(diseases))} Use one of its names.'
        )
    genes = frozenset(to_labels(list(table.iloc[:, gene][diseases.isin(matching)])))
    journal.note(f'"{disease}" matched {examples(matching)}, with {len(genes)} genes.')
    return genes
