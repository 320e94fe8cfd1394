"""Which genes are measured well enough to use, and how each scale becomes a log scale."""

from dataclasses import dataclass

import numpy as np

from latentsig.core.arrays import Array, blocks, sample_rows
from latentsig.core.cohort import is_logged
from latentsig.core.errors import InputError
from latentsig.core.recipe import PreprocessSettings
from latentsig.preprocess.levelling import fit_levelling, level_offsets, levelled
from latentsig.preprocess.tmm import log_cpm, tmm_factors

_PROBED_CELLS = 1 << 21
_FEWEST_PROBED = 8
# One read is at most this quantile of the positive values.
_ONE_READ_QUANTILE = 0.05
# Without zeros, a test adds the smallest value over this.
_NEGLIGIBLE_DIVISOR = 100


def usable_genes(values: Array, scale: str, settings: PreprocessSettings) -> Array:
    """Indices of the genes that vary, are mostly observed and, unless logged already, are expressed often enough."""
    usable = np.fmax.reduce(values) > np.fmin.reduce(values)
    usable &= np.isnan(values).mean(axis=0) <= settings.max_missing
    if not is_logged(scale):
        expressed = values > 0
        if scale == "counts":
            depths = np.nansum(values, axis=1, keepdims=True)
            expressed &= values >= settings.min_cpm * 1e-6 * depths
        usable &= expressed.mean(axis=0) >= settings.min_expressed
    if not usable.any():
        raise InputError(
            f"None of the {values.shape[1]:,} genes varies and is expressed in these {len(values)} samples. "
            "Check the matrix, or lower preprocess.min_expressed in a recipe file."
        )
    return np.flatnonzero(usable)


def _probe(values: Array) -> Array:
    most = max(_FEWEST_PROBED, _PROBED_CELLS // values.shape[1])
    return values[sample_rows(len(values), most)]


def linear_offset(values: Array, settings: PreprocessSettings) -> float:
    """What a model adds before a logarithm: enough to quieten the weakest genes. It is taken from the data, so that
    the unit (TPM, RPKM, intensity) changes nothing."""
    probe = _probe(values)
    positive = probe[probe > 0]
    return float(np.quantile(positive, settings.offset_quantile)) if len(positive) else 1.0


def detection_offset(values: Array) -> float:
    """What a test adds before a logarithm: as little as will do, since more would shrink fold changes.

    In a gene that is sometimes zero, the smallest other value is about one read. Half of that is voom's half count.
    Negative values, left by subtracting a background, show the noise directly.
    """
    probe = _probe(values)
    smallest = np.where(probe > 0, probe, np.inf).min(axis=0)
    expressed = np.isfinite(smallest)
    if not expressed.any():
        return 1.0
    weak = expressed & (probe <= 0).any(axis=0)
    if not weak.any():
        return float(smallest.min()) / _NEGLIGIBLE_DIVISOR
    # Genes that are switched off in some samples and strong in the rest say nothing of the limit of detection.
    one_read = min(np.median(smallest[weak]), np.quantile(probe[probe > 0], _ONE_READ_QUANTILE))
    negative = probe[probe < 0]
    noise = -np.median(negative) if len(negative) else 0
    return float(max(one_read / 2, noise))


def log_linear(values: Array, offset: float) -> Array:
    return np.log2(np.maximum(values, 0) + values.dtype.type(offset))


@dataclass(frozen=True)
class Logged:
    """`values` are log2, for the columns in `genes`. Counts also have effective library `sizes`; other samples may
    have been `levelled`."""

    genes: Array
    values: Array
    sizes: Array | None
    levelled: bool


def log_values(
    values: Array,
    scale: str,
    usable: Array,
    settings: PreprocessSettings,
    genes: Array | None = None,
    classes: Array | None = None,
) -> Logged:
    """A whole cohort at once: `genes` (by default the `usable` ones) on the log scale that the usable ones set.

    With `classes`, the values are for testing those. Otherwise they are for a model.
    """
    basis = values.take(usable, axis=1)
    if genes is None:
        genes = usable
        logged = basis
    else:
        logged = values.take(genes, axis=1)
    if scale == "counts":
        sizes = np.nansum(basis, axis=1, dtype=np.float64) * tmm_factors(basis)
        for rows in blocks(*logged.shape):
            logged[rows] = log_cpm(logged[rows], sizes[rows])
        return Logged(genes, logged, sizes, levelled=False)

    linear = scale == "linear"
    levelling = fit_levelling(basis, linear, classes) if settings.level else None
    offsets = np.zeros(len(basis)) if levelling is None else level_offsets(levelling, basis, linear)
    added = 0.0
    if linear:
        added = linear_offset(basis, settings) if classes is None else detection_offset(basis)
    for rows in blocks(*logged.shape):
        if levelling is not None:
            logged[rows] = levelled(levelling, logged[rows], offsets[rows], linear)
        if linear:
            logged[rows] = log_linear(logged[rows], added)
    return Logged(genes, logged, None, levelled=bool(offsets.any()))
