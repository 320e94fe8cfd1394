"""Normalisation that is fitted on training samples and then treats every sample on its own."""

from dataclasses import replace

import numpy as np

from latentsig.core.arrays import Array, Matrix, Rows, blocks, column_deviations, largest, row_medians, sample_rows
from latentsig.core.fitted import Normaliser
from latentsig.core.recipe import PreprocessSettings
from latentsig.preprocess.levelling import fit_levelling, level_offsets, levelled
from latentsig.preprocess.logscale import linear_offset, log_linear, usable_genes
from latentsig.preprocess.tmm import effective_sizes, log_cpm

# Means and SDs are settled long before this many samples, and fitting holds them all in memory.
MOST_FITTED = 1500
_SMALLEST_BATCH = 3
_UNUSED = np.empty(0, np.float32)


def fit_normaliser(
    values: Matrix, rows: Array, scale: str, settings: PreprocessSettings, batches: Array | None = None
) -> tuple[Normaliser, Array | None]:
    """Fit on `rows` of `values`. `batches` codes every row of `values`, with -1 for unknown.

    Also returns those rows normalised, unless they were too many and a sample of them was used.
    """
    used = rows[sample_rows(len(rows), MOST_FITTED)]
    x = values[used]
    kept = usable_genes(x, scale, settings)
    x = x.take(kept, axis=1)
    # Quantile normalisation levels the samples anyway.
    levels = settings.level and not settings.quantile and scale != "counts"
    fitted = Normaliser(
        scale,
        kept,
        reference=_mean_profile(x) if scale == "counts" else _UNUSED,
        offset=linear_offset(x, settings) if scale == "linear" else 0.0,
        fill=_UNUSED,
        quantiles=_UNUSED,
        min_max=settings.min_max,
        batch_shift=np.empty((0, len(kept)), np.float32),
        centre=np.zeros(len(kept), np.float32),
        spread=np.ones(len(kept), np.float32),
        levelling=fit_levelling(x, scale == "linear") if levels else None,
    )
    x = to_log(fitted, x)
    fitted = replace(fitted, fill=row_medians(x.T))
    np.copyto(x, fitted.fill, where=np.isnan(x))
    if settings.quantile:
        fitted = replace(fitted, quantiles=np.sort(x, axis=1).mean(axis=0))
    x = _reshape_samples(fitted, x)
    if batches is not None:
        fitted = replace(fitted, batch_shift=_batch_shifts(x, batches[used], batches.max() + 1))
        x -= _shift_of(fitted, batches[used])
    if settings.standardise:
        fitted = replace(fitted, centre=x.mean(axis=0), spread=spread_of(x, settings.spread_floor))
        x -= fitted.centre
        x /= fitted.spread
    if len(used) < len(rows):
        return fitted, None
    return fitted, x


def normalise(
    fitted: Normaliser, values: Matrix, rows: Array, batches: Array | None = None, columns: Array | None = None
) -> Array:
    """`rows` of `values` as finite model inputs: samples x kept genes, or only the `columns` of those."""
    wanted = slice(None) if columns is None else columns
    out = np.empty((len(rows), len(fitted.kept[wanted])), np.float32)
    for block in blocks(len(rows), values.shape[1]):
        x = to_log(fitted, values[rows[block]].take(fitted.kept, axis=1))
        np.copyto(x, fitted.fill, where=np.isnan(x))
        x = _reshape_samples(fitted, x)
        if batches is not None:
            x -= _shift_of(fitted, batches[rows[block]])
        out[block] = (x[:, wanted] - fitted.centre[wanted]) / fitted.spread[wanted]
    return out


def most_variable(fitted: Normaliser, x: Rows, count: int) -> Array:
    """The `count` kept genes that vary most on the log scale, in order of position; all of them for 0."""
    deviations = column_deviations(x) * fitted.spread
    if count == 0:
        count = x.shape[1]
    return np.sort(largest(deviations, count))


def fit_and_normalise(
    values: Matrix, rows: Array, scale: str, settings: PreprocessSettings, batches: Array | None = None
) -> tuple[Normaliser, Array]:
    fitted, x = fit_normaliser(values, rows, scale, settings, batches)
    if x is None:
        x = normalise(fitted, values, rows, batches)
    return fitted, x


def to_log(fitted: Normaliser, x: Array) -> Array:
    """Raw values of the kept genes on the log scale. Missing values stay missing."""
    if fitted.scale == "counts":
        return log_cpm(x, effective_sizes(x, fitted.reference))
    linear = fitted.scale == "linear"
    if fitted.levelling is not None:
        offsets = level_offsets(fitted.levelling, x, linear)
        x = levelled(fitted.levelling, x, offsets, linear)
    return log_linear(x, fitted.offset) if linear else x


def spread_of(x: Array, floor: float) -> Array:
    """Each column's SD plus `floor` times the median SD, which keeps nearly constant genes small."""
    deviations = column_deviations(x)
    return np.maximum(deviations + np.float32(floor) * np.median(deviations), np.float32(1e-12))


def _mean_profile(counts: Array) -> Array:
    sizes = np.maximum(np.nansum(counts, axis=1, keepdims=True), 1)
    observed = (~np.isnan(counts)).sum(axis=0).astype(np.float32)
    mean_shares = np.nansum(counts / sizes, axis=0) / observed
    return mean_shares * sizes.mean()


def _reshape_samples(fitted: Normaliser, x: Array) -> Array:
    """Quantile normalisation, with tied values sharing their mean rank, and min-max scaling."""
    if len(fitted.quantiles):
        positions = np.arange(len(fitted.quantiles))
        for row in x:
            _, which, ties = np.unique(row, return_inverse=True, return_counts=True)
            mean_ranks = ties.cumsum() - (ties + 1) / 2
            row[:] = np.interp(mean_ranks, positions, fitted.quantiles)[which]
    if fitted.min_max:
        x -= x.min(axis=1, keepdims=True)
        x /= np.maximum(x.max(axis=1, keepdims=True), np.float32(1e-12))
    return x


def _batch_shifts(x: Array, batches: Array, count: int) -> Array:
    """Each batch's offset from the overall mean. A tiny batch gets none: its mean would be its samples' biology."""
    shifts = np.zeros((count, x.shape[1]), np.float32)
    overall = x.mean(axis=0)
    sizes = np.bincount(batches[batches >= 0])
    for batch in np.flatnonzero(sizes >= _SMALLEST_BATCH):
        shifts[batch] = x[batches == batch].mean(axis=0) - overall
    return shifts


def _shift_of(fitted: Normaliser, batches: Array) -> Array:
    return fitted.batch_shift[batches] * (batches >= 0)[:, None]
