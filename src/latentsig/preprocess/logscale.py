"""Which genes are measured well enough to use, and how each scale becomes a log scale."""

from dataclasses import dataclass

import numpy as np

from latentsig.core.arrays import Array, blocks
from latentsig.core.errors import InputError
from latentsig.core.recipe import Preprocess
from latentsig.preprocess.tmm import log_cpm, tmm_factors


def usable_genes(values: Array, scale: str, settings: Preprocess) -> Array:
    """Indices of the genes that vary, are mostly observed and, unless logged already, are expressed often enough."""
    usable = np.fmax.reduce(values) > np.fmin.reduce(values)
    usable &= np.isnan(values).mean(axis=0) <= settings.max_missing
    if scale != "log":
        expressed = values > 0
        if scale == "counts":
            expressed &= values >= settings.min_cpm * 1e-6 * np.nansum(values, axis=1, keepdims=True)
        usable &= expressed.mean(axis=0) >= settings.min_expressed
    if not usable.any():
        raise InputError(
            f"None of the {values.shape[1]:,} genes varies and is expressed in these {len(values)} samples. "
            "Check the matrix, or lower preprocess.min_expressed in a recipe file."
        )
    return np.flatnonzero(usable)


def linear_offset(values: Array, settings: Preprocess) -> float:
    """What to add before a logarithm. Taken from the data, so that the unit (TPM, RPKM, intensity) changes nothing."""
    sampled = values[:: max(1, values.size >> 20)]
    return float(np.quantile(sampled[sampled > 0], settings.offset_quantile)) if (sampled > 0).any() else 1.0


def log_linear(values: Array, offset: float) -> Array:
    return np.log2(np.maximum(values, 0) + values.dtype.type(offset))


@dataclass(frozen=True)
class Logged:
    """`values` are log2, for the columns in `genes`. Counts also have effective library `sizes`."""

    genes: Array
    values: Array
    sizes: Array | None


def log_values(values: Array, scale: str, usable: Array, settings: Preprocess, genes: Array | None = None) -> Logged:
    """For tests on a whole cohort: `genes` (by default the `usable` ones) on the log scale that the usable ones set."""
    logged, sizes = values.take(usable, axis=1), None
    offset = linear_offset(logged, settings) if scale == "linear" else 0.0
    if scale == "counts":
        sizes = np.nansum(logged, axis=1, dtype=np.float64) * tmm_factors(logged)
    if genes is not None:
        logged = values.take(genes, axis=1)
    for rows in blocks(*logged.shape) if scale != "log" else ():
        logged[rows] = log_linear(logged[rows], offset) if sizes is None else log_cpm(logged[rows], sizes[rows])
    return Logged(usable if genes is None else genes, logged, sizes)
