"""GEO's text formats: series matrices, and SOFT files of data sets, families and platforms."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.io.matrix.columns import SYMBOL_NAMES
from latentsig.io.matrix.delimited import Opening, read_delimited
from latentsig.io.matrix.grid import Grid, whole
from latentsig.io.text import limits
from latentsig.io.text.files import TextFile
from latentsig.io.text.layout import Row, cell_at, clean
from latentsig.io.text.numbers import read_numbers
from latentsig.io.text.tables import named_column

_SAMPLE_FIELDS = ("title", "source_name_ch1", "platform_id", "submission_date", "instrument_model")
_SOFT_OPENINGS = ("^database", "^dataset", "^series", "^platform", "^annotation")


def is_series_matrix(rows: list[Row]) -> bool:
    return any(row[0].lower() == "!sample_geo_accession" for row in rows)


def is_soft(rows: list[Row]) -> bool:
    return bool(rows) and rows[0][0].lower().startswith(_SOFT_OPENINGS)


def _characteristic(name: str, cell: str) -> tuple[str, str]:
    """The column and the value of a cell such as `tissue: liver`. One without a key goes under its field's `name`."""
    key, colon, value = cell.partition(":")
    if not colon:
        return name, cell
    key = key.strip().lower()
    if name.endswith("ch2"):
        key += " (channel 2)"
    if key == "sample" or key in _SAMPLE_FIELDS:
        key += " (characteristic)"
    return key, value.strip()


def _sheet(samples: dict[str, list[tuple[str, str]]]) -> pd.DataFrame:
    """One row per sample. Each characteristic is filed under its own key, since rows shift where a sample lacks one."""
    records = []
    for sample, fields in samples.items():
        record = {"sample": sample}
        for name, cell in fields:
            if name.startswith("characteristics") and cell:
                key, value = _characteristic(name, cell)
                if record.get(key, value) != value:
                    value = f"{record[key]}; {value}"
                record[key] = value
            elif name in _SAMPLE_FIELDS:
                record[name] = cell
        records.append(record)
    return pd.DataFrame(records, dtype=object).replace({np.nan: ""})


def series_samples(rows: list[Row]) -> pd.DataFrame:
    described = [row for row in rows if row[0].lower().startswith("!sample_")]
    lines = [(row[0].lower().removeprefix("!sample_"), row[1:]) for row in described]
    samples = {}
    for column, sample in enumerate(dict(lines)["geo_accession"]):
        if sample:
            samples[sample] = [(name, cell_at(cells, column)) for name, cells in lines]
    return _sheet(samples)


def has_values(opening: Opening) -> bool:
    return sum(not row[0].startswith("!") for row in opening.rows) > 1


def read_series_matrix(opening: Opening, journal: Journal) -> Grid:
    if not has_values(opening):
        facts = {row[0].lower(): row[1] for row in opening.rows if len(row) > 1}
        series = facts.get("!series_geo_accession", "GSE...")
        files = facts.get("!series_supplementary_file")
        named = f" ({files})" if files else ""
        raise InputError(
            f"{opening.file}: this series matrix has samples but no values, as is usual for RNA-seq. The counts are in "
            f"the series' supplementary files{named}; `latentsig fetch {series}` gets NCBI's. "
            "Give this file as --samples."
        )
    grid = read_delimited(opening, journal)
    return replace(grid, format="GEO series matrix", genes_in_rows=True, clinical=series_samples(opening.rows))


@dataclass
class Entity:
    """One `^KIND = name` block of a SOFT file. `table` holds unsplit lines, the header first."""

    kind: str
    name: str
    fields: list[tuple[str, str]] = field(default_factory=list)
    table: list[str] = field(default_factory=list)

    def get(self, name: str) -> str:
        return dict(self.fields).get(name, "")

    def columns(self, *names: str) -> dict[str, str]:
        """The first column's ids, each with its cell of the first column found among `names`."""
        column = named_column(self.table[0].split("\t"), *names) if self.table else None
        if column is None:
            return {}
        rows = (line.split("\t") for line in self.table[1:])
        return {clean(row[0]): clean(cell_at(row, column)) for row in rows}


def read_entities(path: Path) -> list[Entity]:
    entities = [Entity("", "")]
    for line in TextFile(path).lines(most=limits.SOFT_CHARACTERS):
        if line.startswith(("^", "!")):
            key, _, value = line[1:].partition("=")
            if line[0] == "^":
                entities.append(Entity(key.strip().lower(), value.strip()))
            else:
                field_name = key.strip().lower().partition("_")[2]
                entities[-1].fields.append((field_name, value.strip()))
        elif line.strip() and line[0] != "#":
            entities[-1].table.append(line.rstrip("\n"))
    return entities


def platform_symbols(entities: list[Entity]) -> dict[str, str]:
    """Probe to symbol, or to whatever other gene id a platform's table offers."""
    symbols: dict[str, str] = {}
    platforms = [entity for entity in entities if entity.kind in ("platform", "annotation")]
    for entity in platforms:
        symbols |= entity.columns(*SYMBOL_NAMES, "ilmngene", "entrezgeneid", "geneid", "gene", "orf")
        # Affymetrix gene arrays: "accession // symbol // title // ..."
        assigned = entity.columns("geneassignment").items()
        symbols |= {probe: cell.split("//")[1].strip() for probe, cell in assigned if "//" in cell}
    return symbols


def soft_samples(entities: list[Entity]) -> pd.DataFrame:
    samples = {entity.name: entity.fields for entity in entities if entity.kind == "sample"}
    subsets = [entity for entity in entities if entity.kind == "subset"]
    for subset in subsets:
        described = ("characteristics", f"{subset.get('type')}: {subset.get('description')}")
        for sample in subset.get("sample_id").split(","):
            samples.setdefault(sample.strip(), []).append(described)
    return _sheet(samples)


def _sample_values(place: str, cells: dict[str, str]) -> pd.Series:
    numbers = read_numbers(place, list(cells.values()), lambda _: place)
    return pd.Series(numbers, list(cells))


def read_soft(opening: Opening, journal: Journal) -> Grid:
    name = str(opening.file)
    entities = read_entities(opening.file.path)
    clinical = soft_samples(entities)
    if any(entity.kind == "dataset" and entity.table for entity in entities):
        return replace(read_delimited(opening, journal), format="GEO data set", genes_in_rows=True, clinical=clinical)
    measured = {}
    for entity in entities:
        if entity.kind == "sample" and (cells := entity.columns("value")):
            measured[entity.name] = _sample_values(f"{name}, sample {entity.name}", cells)
    if not measured:
        raise InputError(
            f"{name}: this SOFT file holds no sample values. If it is a platform, give it as --annotation."
        )
    frame = pd.DataFrame(measured)
    symbols = platform_symbols(entities)
    platforms = Counter(entity.get("platform_id") for entity in entities if entity.name in measured)
    return Grid(
        name,
        "GEO family",
        list(frame.index),
        list(measured),
        whole(frame.to_numpy()),
        genes_in_rows=True,
        symbols=[symbols.get(probe, "") for probe in frame.index],
        clinical=clinical,
        selection=("platform_id", platforms.most_common(1)[0][0]) if len(platforms) > 1 else None,
    )
