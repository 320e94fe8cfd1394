"""Expression data and sample tables in R's classes, Bioconductor's among them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.io.rfiles.objects import RValue, read_objects
from latentsig.io.text import limits

# An object with this share of the largest one's numbers could be the matrix as well.
_RIVAL_SHARE = 0.25
_DEEPEST_LIST = 2


@dataclass(frozen=True)
class RDataset:
    """One object: a matrix or a table as `values`. A container, whose `kind` is its class, has its genes in rows, and
    may describe its `samples` and `genes`. `assays` names all its matrices, the one in `values` first."""

    name: str
    values: pd.DataFrame
    kind: str = ""
    samples: pd.DataFrame | None = None
    genes: pd.DataFrame | None = None
    assays: tuple[str, ...] = ()

    @property
    def numbers(self) -> int:
        return len(self.values) * sum(kind.kind in "fiu" for kind in self.values.dtypes)


def _names(value: RValue | None) -> pd.Index | None:
    """Row or column names. R stores those that only count the rows as NA and their number."""
    names = None if value is None else value.vector()
    if names is None or (value is not None and value.type != "STR" and np.isnan(names).any()):
        return None
    return pd.Index(names)


def _matrix(value: RValue) -> pd.DataFrame | None:
    parts = value.attributes
    if "dgCMatrix" in value.classes:
        rows, columns = parts["Dim"].numbers().tolist()
        limits.check_shape("The sparse matrix", rows, columns)
        sparse = csc_array((parts["x"].numbers(), parts["i"].numbers(), parts["p"].numbers()), (rows, columns))
        sparse.check_format()
        cells = sparse.toarray()
    elif "dim" in parts and len(shape := parts["dim"].numbers()) == 2 and value.type in ("INT", "REAL", "STR"):
        cells = value.vector().reshape(shape, order="F")
    else:
        return None
    dimnames = parts.get("dimnames") or parts.get("Dimnames")
    row_names, column_names = [_names(names) for _, names in dimnames.items()] if dimnames else (None, None)
    return pd.DataFrame(cells, row_names, column_names, copy=False)


def _table(value: RValue | None) -> pd.DataFrame | None:
    """A data frame, or one of Bioconductor's two kinds. Columns that hold lists or matrices are left out."""
    if value is None:
        return None
    parts = value.attributes
    if "AnnotatedDataFrame" in value.classes:
        return _table(parts["data"])
    if "data.frame" in value.classes:
        columns = value.items()
        index = _names(parts.get("row.names"))
    elif "listData" in parts and "nrows" in parts:
        columns = parts["listData"].items()
        index = _names(parts["rownames"])
    else:
        return None
    plain = [(name, column.vector()) for name, column in columns if "dim" not in column.attributes]
    plain = [(name, cells) for name, cells in plain if cells is not None]
    table = pd.DataFrame(dict(enumerate(cells for _, cells in plain)), index)
    return table.set_axis([name for name, _ in plain], axis=1)


def _assays(value: RValue) -> list[tuple[str, RValue]]:
    """Those of a SummarizedExperiment. Older ones keep them in a reference class."""
    holder = value.attributes["assays"].attributes
    data = holder["data"] if "data" in holder else dict(holder[".xData"].items())["data"]
    return data.attributes["listData"].items()


def _container(name: str, value: RValue) -> RDataset | None:
    parts = value.attributes
    listed = dict(value.items())
    if "assayData" in parts:
        assays = parts["assayData"].items()
        samples = _table(parts.get("phenoData"))
        genes = _table(parts.get("featureData"))
    elif "assays" in parts and "colData" in parts:
        assays = _assays(value)
        samples = _table(parts["colData"])
        genes = _described_rows(value)
    elif {"DGEList", "EList"} & set(value.classes):
        assays = [(key, listed[key]) for key in ("counts", "E") if key in listed]
        samples = _table(listed.get("samples") or listed.get("targets"))
        genes = _table(listed.get("genes"))
    else:
        return None
    assays.sort(key=lambda assay: assay[0] not in ("exprs", "counts"))
    values = next((found for _, one in assays[:1] for found in (_matrix(one), _table(one)) if found is not None), None)
    if values is None:
        raise InputError(f'the {value.classes[0]} "{name}" holds no matrix in memory. Save as.matrix(assay(x)).')
    # A SummarizedExperiment may keep the names beside its matrices and not in them.
    if "colData" in parts and samples is not None and not isinstance(samples.index, pd.RangeIndex):
        values = values.set_axis(samples.index, axis=1)
    if (row_names := _row_names(value)) is not None:
        values = values.set_axis(row_names)
    return RDataset(name, values, value.classes[0], samples, genes, tuple(key for key, _ in assays))


def _ranges(value: RValue) -> dict[str, RValue]:
    return value.attributes["rowRanges"].attributes if "rowRanges" in value.attributes else {}


def _described_rows(value: RValue) -> pd.DataFrame | None:
    return _table(_ranges(value).get("elementMetadata") or value.attributes.get("elementMetadata"))


def _row_names(value: RValue) -> pd.Index | None:
    ranges = _ranges(value)
    holder = ranges.get("ranges") or ranges.get("partitioning") or value
    return _names(holder.attributes.get("NAMES"))


def _datasets(name: str, value: RValue, depth: int = 0) -> Iterator[RDataset]:
    """Lists are looked into: `getGEO` returns one, and so does many a script."""
    if container := _container(name, value):
        yield container
    elif (plain := _table(value)) is not None or (plain := _matrix(value)) is not None:
        yield RDataset(name, plain)
    elif value.type == "VEC" and depth < _DEEPEST_LIST:
        for key, item in value.items():
            yield from _datasets(f"{name}${key}", item, depth + 1)


def read_datasets(path: Path) -> list[RDataset]:
    """Those with the most numbers first."""
    objects = read_objects(path)
    try:
        found = [dataset for name, value in objects for dataset in _datasets(name, value)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (KeyError, ValueError, IndexError) as error:
        raise InputError(f"{path}: an object in it is not as R's classes define it ({error}). Save it again.") from None
    if not found:
        held = examples(f"{name} ({(value.classes or [value.type.lower()])[0]})" for name, value in objects)
        raise InputError(
            f"{path}: it holds {held}, and no matrix, data frame, ExpressionSet, SummarizedExperiment or DGEList. Save"
            " one of those."
        )
    return sorted(found, key=lambda dataset: -dataset.numbers)


def _only(path: Path, candidates: list[RDataset], role: str) -> RDataset:
    if len(candidates) > 1:
        shapes = (f"{one.name} ({len(one.values):,} x {one.values.shape[1]:,})" for one in candidates)
        raise InputError(
            f"{path}: any of {examples(shapes)} could be {role}. In R, save the one that you mean with saveRDS()."
        )
    return candidates[0]


def _sample_tables(datasets: list[RDataset], matrix: RDataset) -> list[RDataset]:
    """The other objects with a row for each of the matrix's samples."""
    names = set(map(str, min(matrix.values.columns, matrix.values.index, key=len)))

    def describes(table: pd.DataFrame) -> bool:
        columns = [table.index, *(table.iloc[:, place] for place in range(table.shape[1]))]
        return any(2 * len(names & set(map(str, column))) > len(names) for column in columns)

    return [one for one in datasets if one is not matrix and not one.kind and describes(one.values)]


def read_expression(path: Path, journal: Journal) -> tuple[RDataset, pd.DataFrame | None]:
    """The expression data, and the table of its samples if the file has exactly one."""
    datasets = read_datasets(path)
    rivals = [one for one in datasets if one.numbers >= _RIVAL_SHARE * datasets[0].numbers]
    tables = _sample_tables(datasets, rivals[0])
    matrix = _only(path, [one for one in rivals if not any(one is table for table in tables)], "the expression data")
    if len(datasets) > 1:
        journal.decide(f'{path.name}: "{matrix.name}" is read as the expression data.')
    if len(matrix.assays) > 1:
        journal.decide(f'{path.name}: of the assays {examples(matrix.assays)}, "{matrix.assays[0]}" is read.')
    if matrix.samples is not None:
        return matrix, matrix.samples.set_axis(matrix.values.columns)
    return matrix, tables[0].values if len(tables) == 1 else None


def read_sample_table(path: Path) -> pd.DataFrame:
    """The file's only table, or the one that describes its expression data."""
    datasets = read_datasets(path)
    first = datasets[0]
    if first.samples is not None:
        return first.samples.set_axis(first.values.columns)
    return _only(path, _sample_tables(datasets, first) or datasets, "the sample table").values
