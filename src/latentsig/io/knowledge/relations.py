"""Tables of regulators and their targets, and of genes and diseases."""

from typing import Any

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, did_you_mean, examples
from latentsig.core.journal import Journal
from latentsig.core.phrases import count
from latentsig.genes.identifiers import to_labels, to_symbols
from latentsig.io.knowledge.diseases import is_named
from latentsig.io.matrix.columns import SYMBOL_NAMES
from latentsig.io.text.files import record
from latentsig.io.text.tables import fold, frame_as_text, named_column, read_table


def _any_table(source: Any, what: str, journal: Journal) -> tuple[str, pd.DataFrame]:
    if isinstance(source, pd.DataFrame):
        return f"the {what} DataFrame", frame_as_text(source.reset_index(drop=True))
    return str(source), read_table(record(source, journal), journal)


def _labels(table: pd.DataFrame, fallback: int, *choices: str) -> Array:
    """The genes of the column named as one of `choices`, or else of the one at `fallback`."""
    names = list(table.columns)
    column = named_column(names, *choices)
    if column is None:
        column = fallback
    written = to_labels(list(table.iloc[:, column]))
    ensembl = named_column(names, *(f"{choice}ensembl" for choice in choices))
    if ensembl is None:
        return written
    by_id = to_symbols(list(table.iloc[:, ensembl]))
    return np.where(by_id != "", by_id, written)


def read_regulation(source: Any, journal: Journal) -> pd.DataFrame:
    """`regulator` and `target`, as current symbols. An Ensembl column, where there is one, settles the name."""
    name, table = _any_table(source, "targets", journal)
    names = list(table.columns)
    if len(names) < 2:
        raise InputError(f"{name}: it has one column. Give a regulator and a target on each line, under a header.")

    regulators = _labels(table, 0, "regulator", "lncrna", "ncrna", "ncrnasymbol", "source", "tf")
    targets = _labels(table, 1, "target", "targetgene", "targetsymbol", "mrna")
    pairs = pd.DataFrame({"regulator": regulators, "target": targets})
    return pairs[(pairs != "").all(axis=1)]


def _is_human(species: str) -> bool:
    return fold(species) in ("", "human", "hsa", "hsapiens", "9606") or "homosapiens" in fold(species)


def _is_genes_own(category: str) -> bool:
    """Other RNAs, such as circular ones, are listed under the symbol of the gene that hosts them."""
    kind = fold(category)
    return not kind.endswith("rna") or kind in ("lncrna", "lincrna", "longnoncodingrna", "mrna")


def _human_genes(name: str, table: pd.DataFrame, journal: Journal) -> pd.DataFrame:
    rules = (
        (("species", "organism", "taxon", "taxid"), _is_human),
        (("ncrnacategory", "ncrnatype", "rnatype", "category"), _is_genes_own),
    )
    for choices, is_kept in rules:
        column = named_column(list(table.columns), *choices)
        if column is None:
            continue
        cells = table.iloc[:, column]
        others = [cell for cell in cells.unique() if not is_kept(cell)]
        left_out = cells.isin(others)
        if others and left_out.all():
            raise InputError(
                f'{name}: for this disease, "{cells.name}" is always {examples(others)}. Give a table of human genes.'
            )
        if others:
            journal.decide(
                f'Left out {count(left_out.sum(), "disease link")} whose "{cells.name}" is {examples(others)}.'
            )
        table = table[~left_out]
    return table


def read_disease_genes(source: Any, disease: str, journal: Journal) -> frozenset[str]:
    """The human genes of every disease whose name has all the words of `disease`."""
    name, table = _any_table(source, "disease", journal)
    names = list(table.columns)
    gene = named_column(names, *SYMBOL_NAMES, "ncrnasymbol", "gene", "lncrna")
    named = named_column(names, "disease", "diseasename", "doidname")
    if gene is None or named is None:
        raise InputError(f'{name}: it needs columns called "symbol" and "disease". It has: {examples(names, 12)}.')
    diseases = table.iloc[:, named]
    matching = sorted(heading for heading in set(diseases) if is_named(disease, heading))
    if not matching:
        raise InputError(
            f'{name} has no disease called "{disease}".{did_you_mean(disease, set(diseases))} Use one of its names.'
        )
    links = _human_genes(name, table[diseases.isin(matching)], journal)
    genes = frozenset(to_labels(list(links.iloc[:, gene])))
    journal.decide(f'"{disease}" matched {examples(repr(heading) for heading in matching)}, with {len(genes)} genes.')
    return genes
