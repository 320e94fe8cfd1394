"""One count file a sample, alone or in a folder with whatever else the counting tool wrote."""

import hashlib
import re
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Input, Journal
from latentsig.io.matrix.columns import repeated
from latentsig.io.matrix.delimited import grid_of_rows, open_text, read_delimited, sample_name
from latentsig.io.matrix.grid import Grid, dense, whole
from latentsig.io.matrix.strands import STRANDS, common_strand, strand_of
from latentsig.io.text import limits
from latentsig.io.text.files import sha256

_PLAIN_ENDINGS = (".txt", ".tsv", ".csv", ".tab", ".gz", ".out")
_ENDINGS = (*_PLAIN_ENDINGS, ".counts", ".count", ".results", ".sf")
_TRANSCRIPT_MAP = re.compile(r"(tx2gene|t2g).*\.(tsv|csv|txt)(\.gz)?$", re.IGNORECASE)


def _counts(grid: Grid) -> Array:
    return dense(grid, np.empty((len(grid.row_ids), len(grid.column_ids)), np.float32))


def one_strand(grid: Grid, journal: Journal) -> Grid:
    """A STAR file as the one sample that it is. Any other grid is unchanged."""
    if grid.format != "count file" or grid.column_ids != STRANDS:
        return grid
    counts = _counts(grid)
    strand = common_strand(grid.name, [strand_of(grid.row_ids, counts)], journal)
    return replace(grid, column_ids=[sample_name(Path(grid.name).name)], pieces=whole(counts[:, [strand]]), top=None)


def _kind(path: Path) -> str | None:
    """A mark that the count files of one tool share, or None for the logs and manifests beside them."""
    if path.suffix.lower() not in _ENDINGS or path.name.startswith(".") or "isoforms" in path.name:
        return None
    first = grid_of_rows(str(path), open_text(path).rows[:8], Journal())
    if first.format == "count file":
        return f"{first.corner}, {len(first.column_ids)}, {first.transcripts}"
    if len(first.column_ids) == 1 and (first.corner == "Geneid" or first.column_ids[0].endswith((".bam", ".sam"))):
        return first.corner
    return None


def _ending(path: Path) -> str:
    return path.name.removeprefix(sample_name(path.name))


def _gene_level(kinds: list[list[Path]]) -> list[list[Path]]:
    """Salmon's sums by gene stand in for its transcripts, if every sample has them."""
    for sums in kinds:
        transcripts = sorted(path.with_name(path.name.replace(".genes.sf", ".sf")) for path in sums)
        if transcripts != sums and transcripts in kinds:
            return [paths for paths in kinds if paths != transcripts]
    if any(path.name.endswith("quant.sf") for path in chain.from_iterable(kinds)):
        return [paths for paths in kinds if ".genes.sf" not in paths[0].name]
    return kinds


def _line_count(path: Path) -> int:
    return sum(1 for _ in open_text(path).file.lines())


def _count_files(folder: Path, files: list[Path], journal: Journal) -> list[Path]:
    by_kind: dict[str, list[Path]] = {}
    unreadable = {}
    for path in files:
        try:
            if (kind := _kind(path)) is not None:
                by_kind.setdefault(kind, []).append(path)
        except InputError as error:
            unreadable[path] = error
    kinds = _gene_level(list(by_kind.values()))
    if len(kinds) > 1:
        # Pipelines also count by biotype or chromosome, for their quality reports.
        rows = [_line_count(paths[0]) for paths in kinds]
        kinds = [paths for paths, count in zip(kinds, rows, strict=True) if 2 * count > max(rows)]
    if len(kinds) > 1:
        raise InputError(
            f"{folder}: it holds count files of several kinds, such as "
            f"{examples(paths[0].relative_to(folder) for paths in kinds)}. Give a folder with one kind."
        )
    chosen = kinds[0] if kinds else []
    endings = {_ending(path) for path in chosen} - {"", *_PLAIN_ENDINGS}
    names = {path.name for path in chosen}
    for path, failure in unreadable.items():
        # A file that is named like the samples' is a damaged sample.
        named_alike = _ending(path) in endings or path.name in names
        if named_alike or (not chosen and _ending(path) not in ("", *_PLAIN_ENDINGS)):
            raise failure
    if not chosen:
        raise InputError(
            f"{folder}: found no HTSeq, STAR, RSEM, Salmon or kallisto file in it. Give such a folder, or a matrix."
        )
    if len(by_kind) > 1:
        journal.decide(
            f"{folder.name}: it holds several kinds of count file, and those like {chosen[0].relative_to(folder)} were"
            " read."
        )
    return chosen


def _sample_names(folder: Path, paths: list[Path]) -> list[str]:
    """The files' names or, where those are the tool's own, the first level of folders that tells them apart."""
    names = [sample_name(path.name) for path in paths]
    if not repeated(names) and names not in (["quant"], ["abundance"]):
        return names
    parts = [path.relative_to(folder).parts for path in paths]
    levels = list(zip(*parts, strict=False))
    distinct = (level for level in levels if not repeated(level))
    return list(next(distinct, levels[0]))


def _in_order_of(first: Grid, grid: Grid) -> Array:
    counts = _counts(grid)
    if grid.row_ids == first.row_ids:
        return counts
    if sorted(grid.row_ids) != sorted(first.row_ids):
        raise InputError(
            f"{grid.name}: its {len(grid.row_ids):,} genes are not the {len(first.row_ids):,} of {first.name}. Check"
            " that both files are complete, and count all samples against one annotation."
        )
    sorted_counts = counts[np.argsort(grid.row_ids)]
    ranks = np.argsort(np.argsort(first.row_ids))
    return sorted_counts[ranks]


def read_folder(folder: Path, journal: Journal) -> Grid:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    paths = _count_files(folder, files, journal)
    if skipped := sorted(set(files) - set(paths)):
        journal.note(f"{folder.name}: skipped these other files: {examples(path.name for path in skipped)}.")
    grids = (read_delimited(open_text(path), Journal()) for path in paths)
    first = next(grids)
    limits.check_shape(str(folder), len(first.row_ids), len(paths))
    samples = [_counts(first), *(_in_order_of(first, grid) for grid in grids)]
    column = 0
    if first.column_ids == STRANDS:
        column = common_strand(str(folder), [strand_of(first.row_ids, counts) for counts in samples], journal)
    checksums = "".join(map(sha256, paths))
    journal.inputs.append(Input(str(folder), hashlib.sha256(checksums.encode()).hexdigest()))
    return replace(
        first,
        name=str(folder),
        format="folder",
        column_ids=_sample_names(folder, paths),
        pieces=whole(np.array([counts[:, column] for counts in samples]).T),
        genes_in_rows=True,
        scale="counts",
        top=None,
        transcript_map=next((path for path in files if _TRANSCRIPT_MAP.search(path.name)), None),
    )
