"""Bringing linear or logged samples to one level, as TMM does for counts.

A difference in depth, loading or brightness moves every gene of a sample alike. Biology also moves a sample's median
gene, but it moves some genes far and others the opposite way. Only offsets of the first kind are removed, so data that
are normalised already stay as they are.
"""

import numpy as np
import scipy

from latentsig.core.arrays import Array, row_medians, sample_rows
from latentsig.core.fitted import Levelling

LEVELLED = (
    "The samples differed in overall level, so they were median-normalised. Set preprocess.level = false in a recipe"
    " to turn this off."
)

_MOST_GENES = 2000
_FEWEST_GENES = 20
_MOST_SAMPLES = 500
# A smaller matrix may hold genes that were chosen because they vary, and such genes move together.
_WHOLE_PROFILE = 5000
# How unevenly genes may follow the offsets: the SD of their slopes, which are all 1 for a pure change of level.
_MOST_UNEVEN = 0.65
# Smaller offsets, in SDs of a typical gene, do no harm.
_SMALLEST_OFFSET = 0.12
_SMALLEST_OFFSET_SELECTED = 0.35
# The share of genes that must be higher in one class, in a whole profile and in a selection of at least so many.
_NEARLY_ALL = 0.78
_NEARLY_ALL_SELECTED = 0.88
_FEWEST_SELECTED = 250
# A floor: so many of a sample's genes lie at its lowest value, in this share of samples, which nearly all agree on it.
_FEWEST_AT_FLOOR = 3
_SHARE_AT_FLOOR = 0.01
_SAMPLES_WITH_FLOOR = 0.25
_AGREEING_ON_FLOOR = 0.9
_MOST_BELOW_FLOOR = 0.1
# A ceiling: over this share of samples reach the highest value.
_SAMPLES_WITH_CEILING = 0.25
# The weakest genes, which show an added 1 unless they would follow a sample's level nearly fully even so.
_WEAK_QUANTILE = 0.1
_NEARLY_FULLY = 0.95
# Offsets are noise below these, in SDs of a typical gene, over the root of the number of genes and of samples.
_GENE_NOISE = 3
_SAMPLE_NOISE = 1.5
# The most of a sample that may be missing, and of a gene that may be zero.
_MOST_MISSING = 0.5
_MOST_ZEROS = 0.1
# One sample in so many, those with the largest offsets, may be a stray.
_SAMPLES_A_STRAY = 20
# Among samples on one level, one is moved beyond this multiple of the largest usual offset.
_STRAY_MULTIPLE = 2


def floor_of(logs: Array) -> float | None:
    """The value that stands for zero, as 0 does in log2(x + 1): many genes have it, in sample after sample."""
    lowest = np.fmin.reduce(logs, axis=1)
    at_lowest = (logs == lowest[:, None]).sum(axis=1)
    piled = at_lowest >= max(_FEWEST_AT_FLOOR, _SHARE_AT_FLOOR * logs.shape[1])
    if piled.mean() < _SAMPLES_WITH_FLOOR:
        return None
    # Values that also stop at a ceiling were clipped, as ratios often are.
    capped = (logs == np.nanmax(logs)).any(axis=1)
    if len(logs) > 4 and capped.mean() > _SAMPLES_WITH_CEILING:
        return None
    floor = np.median(lowest[piled])
    agreeing = np.mean(lowest[piled] == floor)
    below = np.mean(lowest < floor)
    if agreeing >= _AGREEING_ON_FLOOR and below <= _MOST_BELOW_FLOOR:
        return float(floor)
    return None


def _had_one_added(logs: Array) -> bool:
    """Whether these are log2(x + 1) though no x is zero. The weakest genes then follow a sample's level only in
    part."""
    if np.nanmin(logs) < 0 or logs.shape[1] < 5 * _FEWEST_GENES:
        return False
    medians = np.nan_to_num(row_medians(logs.T), nan=np.inf)
    weak = medians <= np.quantile(medians, _WEAK_QUANTILE, method="lower")
    strong = medians >= np.median(medians)
    # The slope of log(x + 1) in log x is x / (x + 1). Without the added 1, it is 1.
    expected_slope = float(np.mean(1 - np.exp2(-medians[weak])))
    if not expected_slope < _NEARLY_FULLY:
        return False
    offsets = _offsets(logs[:, strong], medians[strong])
    offsets = offsets - offsets.mean()
    weak_offsets = _offsets(logs[:, weak], medians[weak])
    midway = (1 + expected_slope) / 2
    return bool(offsets @ weak_offsets < midway * (offsets @ offsets))


def _pure_logs(x: Array, linear: bool, floor: float | None) -> Array:
    """Values on which a change of level is a shift. Zero becomes minus infinity."""
    if not linear and floor is None:
        return x
    amounts = x if floor is None else np.exp2(x) - np.exp2(x.dtype.type(floor))
    with np.errstate(divide="ignore"):
        return np.log2(np.maximum(amounts, 0))


def _offsets(logs: Array, medians: Array) -> Array:
    offsets = row_medians(logs - medians)
    measured = np.isfinite(logs).sum(axis=1) >= min(_FEWEST_GENES, len(medians))
    return np.where(measured & np.isfinite(offsets), offsets, 0)


def _differ_in_level(deviations: Array, offsets: Array, whole: bool) -> bool:
    """Whether the offsets are large enough to matter, and the genes all follow them alike."""
    samples, genes = deviations.shape
    offsets = offsets - offsets.mean()
    length = float(np.linalg.norm(offsets))
    if samples < 3 or length == 0:
        return length > 1
    deviations = deviations - deviations.mean(axis=0)
    slopes = offsets @ deviations / length**2
    spreads = np.linalg.norm(deviations - np.outer(offsets, slopes), axis=0) / np.sqrt(samples - 2)
    errors = np.maximum(spreads / length, 1e-6)
    typical_error = float(np.median(errors))
    # A median of few genes is noisy in itself, and with few samples a small offset moves no test.
    harmless = _SMALLEST_OFFSET if whole else _SMALLEST_OFFSET_SELECTED
    smallest = max(harmless, _GENE_NOISE / np.sqrt(genes), _SAMPLE_NOISE / np.sqrt(samples))
    size = offsets.std() / max(float(np.median(spreads)), 1e-9)
    if size < smallest:
        return False
    scatter = np.median(np.abs(slopes - 1) / errors) / scipy.special.stdtrit(samples - 2, 0.75)
    unevenness = typical_error * np.sqrt(max(scatter**2 - 1, 0))
    limit = _MOST_UNEVEN if whole else min(_MOST_UNEVEN, size)
    return bool(unevenness < limit)


def _classes_differ_in_level(deviations: Array, classes: Array, whole: bool) -> bool:
    """Whether nearly all genes are higher in one class than in the rest, which no biology brings about."""
    codes = np.unique(classes)
    if len(codes) < 2 or deviations.shape[1] < _FEWEST_SELECTED:
        return False
    nearly_all = _NEARLY_ALL if whole else _NEARLY_ALL_SELECTED
    for code in codes:
        inside = deviations[classes == code].mean(axis=0)
        outside = deviations[classes != code].mean(axis=0)
        higher = np.mean(inside > outside)
        if max(higher, 1 - higher) > nearly_all:
            return True
    return False


def fit_levelling(x: Array, linear: bool, classes: Array | None = None) -> Levelling | None:
    """From samples x genes. None where too few genes are expressed to tell a sample's level.

    A test between `classes` is biased even by offsets too small to be seen otherwise, if they follow the classes.
    """
    rows = sample_rows(len(x), _MOST_SAMPLES)
    # A sample that is mostly missing says little of its level.
    rows = rows[np.isnan(x[rows]).mean(axis=1) <= _MOST_MISSING]
    if len(rows) < 2:
        return None
    x = x[rows]
    whole = x.shape[1] >= _WHOLE_PROFILE
    genes = sample_rows(x.shape[1], 2 * _MOST_GENES)
    floor = None if linear else floor_of(x)
    if floor is None and not linear and _had_one_added(x[:, genes]):
        floor = 0.0
    logs = _pure_logs(x[:, genes], linear, floor)
    medians = row_medians(logs.T)
    usable = np.isfinite(medians) & (np.isneginf(logs).mean(axis=0) <= _MOST_ZEROS)
    if whole and usable.any():
        usable &= medians >= np.median(medians[usable])
    if usable.sum() < _FEWEST_GENES:
        return None
    logs = logs[:, usable]
    medians = medians[usable]

    offsets = _offsets(logs, medians)
    deviations = np.where(np.isfinite(logs), logs - medians, offsets[:, None])
    # A stray sample or two are no reason to move all the others.
    strays = len(offsets) // _SAMPLES_A_STRAY
    usual = np.argsort(np.abs(offsets), kind="stable")[: len(offsets) - strays]
    differ = _differ_in_level(deviations[usual], offsets[usual], whole)
    if not differ and classes is not None:
        differ = _classes_differ_in_level(deviations, classes[rows], whole)
    if differ:
        return Levelling(genes[usable], medians, 0.0, floor)
    # These samples are on one level. One is moved only if it lies well outside their usual range.
    largest_usual = np.abs(offsets[usual]).max()
    typical_sd = np.median(deviations[usual].std(axis=0))
    tolerance = max(_STRAY_MULTIPLE * largest_usual, typical_sd, 1e-3)
    return Levelling(genes[usable], medians, float(tolerance), floor)


def level_offsets(levelling: Levelling, x: Array, linear: bool) -> Array:
    """What `levelled` removes from each sample, in log2 units."""
    logs = _pure_logs(x[:, levelling.genes], linear, levelling.floor)
    offsets = _offsets(logs, levelling.medians)
    if levelling.tolerance > 0:
        # Among samples on one level, one that is mostly missing gives too little reason to move it.
        offsets[np.isnan(logs).mean(axis=1) > _MOST_MISSING] = 0
    return np.where(np.abs(offsets) > levelling.tolerance, offsets, 0).astype(x.dtype)


def levelled(levelling: Levelling, x: Array, offsets: Array, linear: bool) -> Array:
    """`x` on its own scale, without the samples' `offsets`. Zeros stay zeros."""
    if not offsets.any():
        return x
    factors = np.exp2(-offsets)[:, None]
    if linear:
        return x * factors
    if levelling.floor is None:
        return x - offsets[:, None]
    floor = x.dtype.type(levelling.floor)
    amounts = np.maximum(np.exp2(x - floor) - 1, 0)
    moved = floor + np.log2(1 + amounts * factors)
    return np.where(offsets[:, None] == 0, x, moved)
