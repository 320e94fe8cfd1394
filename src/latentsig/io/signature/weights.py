"""Signatures as tables of `gene` and `weight`, with a `signature` column where one table holds several."""

import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, choose, examples
from latentsig.core.journal import Journal
from latentsig.core.signature import GeneWeights
from latentsig.genes.dates import repair_dates
from latentsig.genes.identifiers import to_symbols
from latentsig.io.text.files import is_path, record
from latentsig.io.text.numbers import read_numbers
from latentsig.io.text.tables import frame_as_text, named_column, read_table

_GENE_NAMES = ("gene", "geneid", "genes", "symbol", "genesymbol", "genename", "id", "probe", "index")
_SYMBOL_NAMES = ("symbol", "genesymbol", "genename")
_WEIGHT_NAMES = ("weight", "weights", "coefficient", "coef", "beta")
_CLASS_PREFIX = "weight_"


def _weight_columns(name: str, columns: list[str]) -> list[str]:
    single = named_column(columns, *_WEIGHT_NAMES)
    found = [columns[single]] if single is not None else [c for c in columns if c.startswith(_CLASS_PREFIX)]
    if not found or named_column(columns, *_GENE_NAMES) is None:
        raise InputError(
            f'{name}: this is neither a signature file nor a table with the columns "gene" and "weight". It has:'
            f" {examples(columns, 12)}."
        )
    return found


def _checked(name: str, title: str, genes: Array, weights: Array, journal: Journal) -> Array:
    if twice := sorted(set(genes[pd.Index(genes).duplicated()])):
        raise InputError(f"{name}: {title} lists {examples(twice)} more than once. Keep one row per gene.")
    if np.isnan(weights).all():
        journal.note("A signature without weights is taken as the mean of its genes.")
        return np.full(weights.shape, 1 / len(weights))
    if (unweighted := ~np.isfinite(weights).all(axis=1)).any():
        raise InputError(f"{name}: {title} has no weight for {examples(genes[unweighted])}. Give one, or drop the row.")
    if not weights.any(axis=0).all():
        raise InputError(f"{name}: every weight of {title} is zero. Check that it is the right column.")
    return weights


def read_weights(source: Any, journal: Journal) -> tuple[GeneWeights, ...]:
    """Every signature of a file or a DataFrame, in its order."""
    if is_path(source):
        name = str(source)
        table = read_table(record(source, journal), journal)
        sole_title = Path(name).name.split(".")[0]
    elif isinstance(source, pd.DataFrame | pd.Series):
        name = "The table of weights"
        table = frame_as_text(pd.DataFrame(source))
        sole_title = "weights"
    else:
        raise InputError(f"The signature is a {type(source).__name__}. Give a path, or a DataFrame of gene and weight.")
    columns = list(table.columns)
    weighted = _weight_columns(name, columns)

    def cells(*choices: str) -> Array | None:
        place = named_column(columns, *choices)
        return None if place is None else table.iloc[:, place].to_numpy(object)

    genes = np.array(repair_dates(list(np.asarray(cells(*_GENE_NAMES))), journal), object)
    if not len(genes) or "" in genes:
        raise InputError(f"{name}: every row needs a gene, and there must be at least one row.")
    given = cells(*_SYMBOL_NAMES)
    symbols = to_symbols(genes, None if given is None else list(given))
    numbers = [read_numbers(name, list(table[column]), lambda row: f"{name}, {genes[row]}") for column in weighted]
    weights = np.column_stack(numbers)
    titles = cells("signature")
    if titles is None:
        titles = np.full(len(genes), sole_title, object)
    if "" in titles:
        raise InputError(f'{name}: {examples(genes[titles == ""])} has no "signature". Name it in every row.')

    outputs = tuple(column.removeprefix(_CLASS_PREFIX) for column in weighted) if len(weighted) > 1 else ()
    signatures = []
    spellings = [unicodedata.normalize("NFKC", title).casefold().rstrip(".") for title in titles]
    for rows in pd.Series(titles).groupby(spellings, sort=False).indices.values():
        title = titles[rows[0]]
        own = _checked(name, title, genes[rows], weights[rows], journal)
        signatures.append(GeneWeights(title, genes[rows], symbols[rows], own, outputs))
    return tuple(signatures)


def one_signature(signatures: tuple[GeneWeights, ...], name: str | None) -> GeneWeights:
    names = [signature.name for signature in signatures]
    if name is not None:
        return signatures[names.index(choose("--signature-name", name, names))]
    if len(signatures) > 1:
        raise InputError(f"The table holds {len(names)} signatures ({examples(names)}). Choose with --signature-name.")
    return signatures[0]
