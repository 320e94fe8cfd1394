"""Turning a grid into a samples x genes matrix with both axes sorted, so that the file's order changes no result."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from latentsig.core.arrays import Array, LazyRows, Matrix, blocks, sample_rows
from latentsig.core.cohort import LAST_CYCLE, ScaleHint
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.parallel import in_background
from latentsig.core.phrases import agreeing, count
from latentsig.genes.dates import repair_dates
from latentsig.io.matrix.grid import Grid, Piece
from latentsig.io.matrix.scale import XENA_COUNTS, Scale, settle_scale
from latentsig.io.text import limits
from latentsig.io.text.tables import TOTALS

STREAMED_FROM_CELLS = 1 << 27
_TALLIES = ("__", "n_unmapped", "n_multimapping", "n_nofeature", "n_ambiguous", "no_feature", "not_aligned")
# The scale is judged on this many values, from at least so many samples.
_SCALE_CELLS = 1 << 19
_SCALE_SAMPLES = 8
_MAPPED_CELLS = 1 << 25
# A sample is on another scale if more than this many distinct values, and a tenth of all, are out of range.
_MOST_STRAYS = 10
_SUMMED = ("counts", XENA_COUNTS)
# Squares of anything larger overflow float32.
_LARGEST = 1e18


@dataclass(frozen=True)
class Assembled:
    """`first` is each gene's first place on the grid's gene axis."""

    values: Matrix
    genes: Array
    first: Array
    scale: str


def _gene_order(name: str, ids: list[str], journal: Journal) -> tuple[Array, Array, Array]:
    """The sorted genes; the places of their rows, in that order; and where each gene's rows start among these."""
    ids = repair_dates(ids, journal)
    tallies = {id_ for id_ in ids if id_.lower().startswith(_TALLIES) or id_.lower() in TOTALS}
    if tallies:
        journal.note(f"{Path(name).name}: these rows are summary counts, not genes: {examples(sorted(tallies))}.")
    order = sorted((i for i, id_ in enumerate(ids) if id_ and id_ not in tallies), key=ids.__getitem__)
    if not order:
        raise InputError(f"{name}: no row has a gene id. Put the ids in the first column.")
    if "" in ids:
        journal.note(f"{Path(name).name}: left out {count(ids.count(''), 'row')} without an id.")
    ordered = np.array([ids[i] for i in order], object)
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    return ordered[starts], np.array(order), starts


def _store(shape: tuple[int, int], file: IO[bytes] | None) -> Callable[[], Array]:
    """A function that gives the raw matrix. One on disk is mapped anew each time, so that its pages leave memory."""
    if file is None:
        array = np.empty(shape, np.float32)
        return lambda: array
    file.truncate(4 * shape[0] * shape[1])
    return lambda: np.memmap(file, np.float32, "r+", shape=shape)


def _fill(grid: Grid, genes_in_rows: bool, places: list[int], store: Callable[[], Array]) -> None:
    destination = np.full(len(grid.sample_ids(genes_in_rows)), -1)
    destination[places] = np.arange(len(places))

    def place(piece: Piece) -> None:
        if genes_in_rows:
            genes, samples, block = piece
            block = block.T
        else:
            samples, genes, block = piece
        targets = destination[samples]
        chosen = targets >= 0
        if not chosen.all():
            targets = targets[chosen]
            block = block[chosen]
        for part in blocks(len(targets), store().shape[1], _MAPPED_CELLS):
            with np.errstate(over="ignore"):
                store()[targets[part], genes] = block[part]

    for _ in in_background(place, grid.pieces()):
        pass


def _note_repeated_genes(genes: Array, row_counts: Array, scale: Scale, journal: Journal) -> None:
    twice = genes[row_counts > 1]
    if len(twice):
        rule = "summed" if scale.name in _SUMMED else "averaged"
        journal.note(
            f"{count(len(twice), 'gene')} {agreeing(len(twice), 'has', 'have')} several rows, which were {rule}:"
            f" {examples(twice)}."
        )


def _read_in_place(raw: Array, read: Callable[[Array], Array], width: int) -> Array:
    """No block is written beyond where it was read, so the tidy matrix, of `width` genes, takes the raw one's
    memory."""
    samples = len(raw)
    tidy = raw.reshape(-1)[: samples * width].reshape(samples, width)
    parts = list(blocks(*raw.shape))
    rows = (np.arange(part.start, part.stop) for part in parts)
    for part, block in zip(parts, in_background(read, rows), strict=True):
        tidy[part] = block
    return tidy


def assemble(
    grid: Grid,
    genes_in_rows: bool,
    places: list[int],
    scale: str | None,
    hint: ScaleHint | None,
    journal: Journal,
    streamed: bool = False,
) -> Assembled:
    """The samples at `places`, in that order. If `streamed`, a large matrix is kept in a temporary file."""
    ids = grid.gene_ids(genes_in_rows)
    genes, order, starts = _gene_order(grid.name, ids, journal)
    shape = len(places), len(ids)
    streamed = streamed and shape[0] * shape[1] > STREAMED_FROM_CELLS
    limits.check_shape(grid.name, *shape, in_memory=not streamed)
    store = _store(shape, tempfile.TemporaryFile() if streamed else None)  # noqa: SIM115
    _fill(grid, genes_in_rows, places, store)

    probed = sample_rows(shape[0], max(_SCALE_SAMPLES, _SCALE_CELLS // shape[1]))
    probe = store()[probed].take(order, axis=1)
    found = settle_scale(grid.name, probe, np.array(ids, object)[order], scale, grid.scale, hint, journal)
    _note_repeated_genes(genes, np.diff(starts, append=len(order)), found, journal)

    sample_ids = grid.sample_ids(genes_in_rows)
    strays: dict[tuple[str, str], float] = {}

    def read(rows: Array) -> Array:
        out = np.empty((len(rows), len(genes)), np.float32)
        for part in blocks(len(rows), shape[1]):
            block = store()[rows[part]].take(order, axis=1)
            samples = [sample_ids[places[row]] for row in rows[part]]
            for row, column in _strays(grid.name, block, samples, found, journal):
                strays[samples[row], ids[order[column]]] = block[row, column]
                block[row, column] = np.nan
            out[part] = _tidy(grid.name, block, starts, found)
        return out

    values: Matrix
    if streamed:
        values = LazyRows((shape[0], len(genes)), read)
        read(probed)
    else:
        values = _read_in_place(store(), read, len(genes))
    if strays:
        cells = (f"{value:g} ({gene} in {sample})" for (sample, gene), value in sorted(strays.items()))
        journal.caution(f"These cells lie far outside all others, and are treated as missing: {examples(cells)}.")
    if found.zero_is_missing and (probe == 0).any():
        journal.decide("Zeros are treated as missing, since they lie far from every measured value.")
    return Assembled(values, genes, order[starts], "counts" if found.name == XENA_COUNTS else found.name)


def _strays(name: str, block: Array, samples: list[str], scale: Scale, journal: Journal) -> Array:
    """The (row, column) of each cell that cannot be a measurement. Infinite ones are made missing on the way."""
    outside = (block < max(scale.low, -_LARGEST)) | (block > min(scale.high, _LARGEST))
    if not outside.any():
        return np.empty((0, 2), np.intp)
    infinite = np.abs(block) > _LARGEST
    if infinite.any():
        journal.note("Infinite values are treated as missing.")
        block[infinite] = np.nan
        outside &= ~infinite
    for row in np.flatnonzero(outside.sum(axis=1) > max(_MOST_STRAYS, block.shape[1] / 10)):
        # One value that stands many times is a code for "missing".
        if len(np.unique(block[row, outside[row]])) > _MOST_STRAYS:
            raise InputError(
                f"{name}: sample {samples[row]} reaches {np.nanmax(block[row]):,.0f}, and the others are {scale.name}"
                " values. Put all samples on one scale, or leave that one out."
            )
    return np.argwhere(outside)


def _tidy(name: str, block: Array, starts: Array, scale: Scale) -> Array:
    if scale.zero_is_missing:
        block[block == 0] = np.nan
    if scale.name == "ct":
        block = LAST_CYCLE - block
    if scale.name == XENA_COUNTS:
        block = np.round(np.exp2(block) - 1)
    if scale.name in _SUMMED and (block < 0).any():
        raise InputError(f"{name}: a count is {np.nanmin(block):g}. Correct it, or use --scale linear.")
    if len(starts) == block.shape[1]:
        return block
    sums = np.add.reduceat(np.nan_to_num(block), starts, axis=1, dtype=np.float64)
    seen = np.add.reduceat(~np.isnan(block), starts, axis=1, dtype=np.float64)
    merged = sums if scale.name in _SUMMED else sums / np.maximum(seen, 1)
    return np.where(seen > 0, merged, np.nan)
