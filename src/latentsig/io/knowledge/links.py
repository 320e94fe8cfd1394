"""Protein networks: STRING's exports and bulk links, and plain edge lists."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, did_you_mean
from latentsig.core.journal import Journal
from latentsig.core.recipe import NetworkSettings, load_recipe
from latentsig.genes.identifiers import to_labels
from latentsig.io.matrix.delimited import Opening, open_text
from latentsig.io.text.files import TextFile, readable, record
from latentsig.io.text.layout import find_header
from latentsig.io.text.numbers import read_numbers
from latentsig.io.text.tables import fold, frame_as_text, named_column, read_rows, table_of
from latentsig.io.text.workbooks import WORKBOOKS

# Each channel's column in STRING's bulk files and in its exports.
CHANNELS = {
    "experimental": ("experimental", "experiments", "experimentallydeterminedinteraction", "escore"),
    "database": ("database", "databaseannotated", "dscore"),
    "coexpression": ("coexpression", "ascore"),
    "textmining": ("textmining", "automatedtextmining", "tscore"),
    "neighborhood": ("neighborhood", "neighborhoodonchromosome", "nscore"),
    "fusion": ("fusion", "genefusion", "fscore"),
    "cooccurrence": ("cooccurence", "phylogeneticcooccurrence", "pscore"),
    "combined": ("combinedscore",),
}
_STRING_PRIOR = 0.041
# STRING's bulk files give scores in thousandths.
_FULL_SCORE = 1000
_FIRST_END = ("node1", "gene1", "protein1", "preferrednamea", "source", "from", "genea", "a")
_SECOND_END = ("node2", "gene2", "protein2", "preferrednameb", "target", "to", "geneb", "b")
_STRING_SECOND_END = _SECOND_END[:4]
_NODE_WORDS = ("gene", "symbol", "protein", "node", "interactor")

# The key in an edge table's `attrs` of the filter that it has passed.
EDGE_FILTER = "edge_filter"


@dataclass(frozen=True)
class EdgeFilter:
    """Edges were kept if these channels together gave them at least `min_score`."""

    channels: tuple[str, ...]
    min_score: float


def _choose_filter(
    name: str, names: list[str], settings: NetworkSettings, stated: Collection[str], journal: Journal
) -> EdgeFilter | None:
    """Default settings give way to what the file has. Those that the user chose are applied or refused."""
    channels = tuple(dict.fromkeys(settings.channels))
    for channel in channels:
        if channel not in CHANNELS:
            raise InputError(
                f'There is no channel "{channel}".{did_you_mean(channel, CHANNELS)} The choices are:'
                f" {', '.join(CHANNELS)}."
            )
    if "combined" in channels and len(channels) > 1:
        raise InputError('--channels: "combined" already includes the others. Give it alone, or leave it out.')
    present = [channel for channel in CHANNELS if named_column(names, *CHANNELS[channel]) is not None]
    lacking = ", ".join(channel for channel in channels if channel not in present)
    if not lacking:
        return EdgeFilter(channels, settings.min_score)
    default = load_recipe().network
    has = f"Its channels: {', '.join(present) or 'none'}."
    if "channels" in stated or settings.channels != default.channels:
        raise InputError(
            f"{name}: it has no scores for {lacking}. {has} Change or leave out --channels (network.channels in a"
            " recipe)."
        )
    if "combined" in present:
        journal.decide(f"{Path(name).name} has no scores for {lacking}, so its combined score was used.")
        return EdgeFilter(("combined",), settings.min_score)
    if "min_score" in stated or settings.min_score != default.min_score:
        raise InputError(
            f"{name}: it has no scores for {lacking} to filter by. {has} Leave out --min-score (network.min_score in a"
            ' recipe), name its channels, or call its column of scores "combined_score".'
        )
    journal.decide(f"{Path(name).name} has no scores for {lacking}, so every edge was used.")
    return None


def _score_columns(names: list[str], applied: EdgeFilter | None) -> list[int]:
    if applied is None:
        return []
    columns = [named_column(names, *CHANNELS[channel]) for channel in applied.channels]
    return [column for column in columns if column is not None]


def _confident(scores: Array, limit: float) -> Array:
    """Channels combine as STRING's do: each without the prior, as independent evidence, and the prior added back."""
    evidence = np.maximum(np.nan_to_num(scores) - _STRING_PRIOR, 0) / (1 - _STRING_PRIOR)
    doubt = np.prod(1 - evidence, axis=0)
    combined = 1 - doubt * (1 - _STRING_PRIOR)
    return combined >= limit - 1e-9


def _is_bulk_file(opening: Opening) -> bool:
    """STRING's protein ids start with the number of their species."""
    species = opening.rows[-1][0].split(".")[0]
    return opening.rows[0][:2] == ["protein1", "protein2"] and species.isdigit()


def _arrays(batch: pa.RecordBatch, names: list[str]) -> list[Array]:
    return [batch[name].to_numpy(zero_copy_only=False) for name in names]


def _bulk_links(path: Path, names: list[str], delimiter: str, applied: EdgeFilter | None, journal: Journal) -> Array:
    """STRING's millions of links, filtered as they stream by. Its protein table beside them gives the names."""
    tables = sorted(path.parent.glob("*protein.info*"))
    if not tables:
        raise InputError(
            f"{path} has STRING's protein ids. Put its protein.info file beside it; `latentsig fetch string` gets both."
        )
    wanted = [names[column] for column in _score_columns(names, applied)]
    types = dict.fromkeys(names[:2], pa.string()) | dict.fromkeys(wanted, pa.float64())
    parsing = csv.ParseOptions(delimiter=delimiter)
    converting = csv.ConvertOptions(column_types=types, include_columns=list(types))
    kept = [np.empty((0, 2), object)]
    try:
        with readable(path), TextFile(path).open() as stream:
            for batch in csv.open_csv(stream, parse_options=parsing, convert_options=converting):
                if applied is not None:
                    scores = np.array(_arrays(batch, wanted)) / _FULL_SCORE
                    batch = batch.filter(_confident(scores, applied.min_score))
                kept.append(np.column_stack(_arrays(batch, names[:2])))
    except (pa.ArrowInvalid, pa.ArrowKeyError) as error:
        raise InputError(
            f"{path}: this is not a complete STRING links file ({str(error)[:200]}). Download it again."
        ) from None
    lines = TextFile(record(tables[0], journal)).lines()
    symbol_of = dict(line.split("\t")[:2] for line in lines if "\t" in line)
    codes, proteins = pd.factorize(np.vstack(kept).ravel())
    symbols = np.array([symbol_of.get(protein, protein).strip() for protein in proteins], object)
    return symbols[codes].reshape(-1, 2)


def _edge_table(source: Any, path: Path | None, journal: Journal) -> pd.DataFrame:
    if path is None:
        return frame_as_text(source.reset_index(drop=True))
    rows = read_rows(path, journal)
    # STRING's header starts with "#", as a remark does.
    headers = (i for i, row in enumerate(rows[:5]) if named_column(row, *_STRING_SECOND_END) is not None)
    rows = rows[next(headers, 0) :]
    header = find_header(str(path), rows)
    first = header.names
    # A lone "a" may be a node.
    names_an_end = named_column(first, *_FIRST_END[:-1]) is not None
    if not names_an_end and not any(word in fold(first[0]) for word in _NODE_WORDS):
        numbered = [f"column {i + 1}" for i in range(len(first))]
        rows = [numbered, *rows[header.index :]]
    return table_of(str(path), rows, journal)


def _end_columns(name: str, names: list[str]) -> list[int]:
    if len(names) < 2:
        raise InputError(f"{name}: it has one column. An edge list has two genes on each line.")
    first = named_column(names, *_FIRST_END)
    second = named_column(names, *_SECOND_END)
    if first is not None and second is not None:
        return [first, second]
    # In Cytoscape's SIF the middle column is the kind of interaction.
    return [0, 2] if name.endswith(".sif") and len(names) > 2 else [0, 1]


def _confident_rows(name: str, table: pd.DataFrame, applied: EdgeFilter | None) -> pd.DataFrame:
    columns = _score_columns(list(table.columns), applied)
    if applied is None or not columns:
        return table

    def place(row: int) -> str:
        return f"{name}, edge {row + 1}"

    scores = np.array([read_numbers(name, list(table.iloc[:, column]), place) for column in columns])
    if (scores > 1).sum() > (scores > 0).sum() / 2:
        scores = scores / _FULL_SCORE
    return table.loc[_confident(scores, applied.min_score)]


def read_edges(source: Any, settings: NetworkSettings, journal: Journal, stated: Collection[str] = ()) -> pd.DataFrame:
    """Two columns of current symbols, or of the file's own names where it has no symbol. Its `attrs` hold the filter
    that was applied. `stated` names the settings that were given as options."""
    name = "the edges DataFrame" if isinstance(source, pd.DataFrame) else str(source)
    path = None if isinstance(source, pd.DataFrame) else record(source, journal)
    opening = open_text(path) if path and path.suffix.lower() not in WORKBOOKS else None
    if path and opening and _is_bulk_file(opening):
        applied = _choose_filter(name, opening.rows[0], settings, stated, journal)
        pairs = _bulk_links(path, opening.rows[0], opening.delimiter, applied, journal)
    else:
        table = _edge_table(source, path, journal)
        names = list(table.columns)
        ends = _end_columns(name, names)
        applied = _choose_filter(name, names, settings, stated, journal)
        pairs = _confident_rows(name, table, applied).iloc[:, ends].to_numpy(object)
    pairs = pairs[(pairs != "").all(axis=1)]
    if not len(pairs):
        raise InputError(f"{name}: no edge is left. Check the file, or lower --min-score (now {settings.min_score:g}).")
    codes, genes = pd.factorize(pairs.ravel())
    edges = pd.DataFrame(to_labels(genes)[codes].reshape(-1, 2), columns=["gene1", "gene2"], dtype=object)
    edges.attrs[EDGE_FILTER] = applied
    return edges
