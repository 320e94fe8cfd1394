"""Whether values are counts, linear, logged or Ct. The bulk of the values decides, so no stray cell can."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from latentsig.core.arrays import Array, row_medians
from latentsig.core.cohort import HIGH_LOG, SCALES, ScaleHint, could_be_ct, is_logged
from latentsig.core.errors import InputError, choose
from latentsig.core.journal import Journal

XENA_COUNTS = "log2(count + 1)"

# log2 of the largest intensity that any platform reports is below the first. Of the largest count, below the second.
_LARGEST_LOG = 64
_LARGEST_LOG_COUNT = 30
# Where even the weakest values are above this, they are intensities, and a zero is a failure to measure.
_WEAKEST_INTENSITY = 1000
_LARGEST_CT = 50
_MOST_ASSAYS = 1000
# A qPCR panel of more assays than this has wells that never amplified, which give it away.
_MOST_ASSAYS_THAT_ALL_AMPLIFY = 400
_CODES = (99, 999, 9999, 99999, 999999)
# Values are counts if this share is whole; or if most are, and some exceed the second.
_WHOLE_SHARE = 0.99
_LARGE_COUNT = 1000
# Xena's logs are told by those below this, where 2 to their power is within the tolerance of a whole number.
_SMALL_LOG_COUNT = 7
_XENA_TOLERANCE = 0.05
# With this share of negative values, they are centred logs.
_NEGATIVE_SHARE = 0.25
# Values are linear if the largest is this many times the median, and is above the second or skewed within genes.
_LINEAR_RATIO = 10
_LARGE_LINEAR = 20
# A cycler stops no earlier than this.
_EARLIEST_LAST_CYCLE = 35
# How far from the middle rank the undetected values, or the housekeeping genes, must lie to show a direction.
_GAP_OFFSET = 0.15
_HOUSEKEEPING_OFFSET = 0.3
_FEWEST_TELLING = 5
_SAYS_CT = re.compile(r"(?<![a-z])(ct|cq|qpcr|taqman)s?(?![a-z])", re.IGNORECASE)
_HOUSEKEEPING = frozenset(("ACTB", "GAPDH", "B2M", "18S", "RPLP0", "PPIA", "EEF1A1", "RPL13A"))


@dataclass(frozen=True)
class Scale:
    """`name` is one of `SCALES`, or `XENA_COUNTS`. Values outside `low` to `high` cannot be measurements."""

    name: str
    low: float = -np.inf
    high: float = np.inf
    zero_is_missing: bool = False


@dataclass(frozen=True)
class _Bulk:
    """`top` is the largest size that a typical sample reaches, leaving aside its most extreme thousandth."""

    values: Array
    positive: Array
    top: float
    bottom: float

    @property
    def middle(self) -> float:
        return float(np.median(self.positive)) if len(self.positive) else 0.0

    @property
    def weakest(self) -> float:
        return float(np.quantile(self.positive, 0.01)) if len(self.positive) else 0.0

    @property
    def are_intensities(self) -> bool:
        """Whether all values lie far above the first few counts, and so far from any zeros."""
        strong = self.weakest > _WEAKEST_INTENSITY and self.middle > 20 * _WEAKEST_INTENSITY
        return strong and self.positive.min() > _WEAKEST_INTENSITY / 10


def _bulk_of(probe: Array) -> _Bulk:
    usable = np.isfinite(probe)
    coded = np.isin(np.abs(probe), _CODES)
    if coded.sum() < usable.sum() / 2:
        usable &= ~coded
    values = probe[usable]
    sizes = np.where(usable, np.abs(probe), 0)
    sizes = np.sort(sizes[usable.any(axis=1)], axis=1)
    extreme = int(np.ceil(sizes.shape[1] / 1000)) if sizes.shape[1] >= 50 else 0
    top = float(np.median(sizes[:, -1 - extreme]))
    bottom = float(np.quantile(values, 0.001, method="higher"))
    return _Bulk(values, values[values > 0], top, bottom)


def _whole(values: Array, tolerance: float = 0) -> float:
    return float(np.mean(np.abs(values - np.round(values)) <= tolerance)) if len(values) else 0.0


def _skewed_within_genes(probe: Array) -> bool:
    """Whether the strongest genes vary more evenly about their mean once they are logged."""
    levels = np.nan_to_num(row_medians(probe.T))
    count = max(5, probe.shape[1] // 50)
    strongest = probe[:, np.argsort(-levels)[:count]]
    strongest = strongest[:, (strongest > 0).all(axis=0)].astype(np.float64)
    if len(probe) < 8 or not strongest.size:
        return False

    def skew(x: Array) -> float:
        centred = x - x.mean(axis=0)
        deviation = np.maximum(centred.std(axis=0), 1e-30)
        skewness = (centred**3).mean(axis=0) / deviation**3
        return abs(float(np.median(skewness)))

    return skew(np.log(strongest)) < skew(strongest) / 2


def _are_xena_counts(bulk: _Bulk) -> bool:
    small = bulk.positive[bulk.positive < _SMALL_LOG_COUNT]
    if bulk.top > _LARGEST_LOG_COUNT or len(np.unique(small)) <= 10:
        return False
    return _whole(np.exp2(small), _XENA_TOLERANCE) > _WHOLE_SHARE


def _infer(probe: Array, bulk: _Bulk) -> tuple[str, str]:
    values = bulk.values
    top = bulk.top
    if bulk.are_intensities:
        return "linear", f"even the lowest values are near {bulk.weakest:,.0f}, as intensities are"
    if bulk.bottom >= 0:
        whole = _whole(bulk.positive)
        if whole > _WHOLE_SHARE and (values.max() > _LARGEST_LOG_COUNT or values.min() == 0):
            return "counts", "they are whole numbers"
        if whole > 0.5 and values.max() > _LARGE_COUNT:
            return "counts", "most are whole numbers, as estimated counts are"
        if _are_xena_counts(bulk):
            return XENA_COUNTS, "they are the log2 of whole numbers"
    if np.mean(values < 0) > _NEGATIVE_SHARE and np.quantile(np.abs(values), 0.95) < _LARGEST_LOG_COUNT:
        return "log", "they are centred on zero"
    high_logs = bulk.middle >= HIGH_LOG and bulk.weakest >= bulk.middle / 5
    if top > _LARGEST_LOG or (top > _LARGEST_LOG_COUNT and not high_logs):
        return "linear", f"they reach {top:,.0f} in a typical sample"
    mostly_low = bulk.bottom >= 0 and bulk.middle < top / _LINEAR_RATIO
    if mostly_low and (top > _LARGE_LINEAR or _skewed_within_genes(probe)):
        return "linear", "most are far below the largest"
    low, high = np.quantile(values, [0.001, 0.999])
    return "log", f"they lie between {low:.3g} and {high:.3g}"


def _direction(name: str, probe: Array, bulk: _Bulk, genes: Array) -> tuple[str, str] | None:
    """For values that could be Ct or log2 intensities: which, and why. The weak end of a scale is where values go
    missing or pile up, and is far from the housekeeping genes."""
    if len(genes) > _MOST_ASSAYS or bulk.top > _LARGEST_CT:
        return "log", "no qPCR panel has so many genes or such large values"
    levels = row_medians(np.where(probe > 0, probe, np.nan).T)
    order = np.argsort(np.nan_to_num(levels, nan=bulk.middle))
    ranks = np.argsort(order) / max(1, len(genes) - 1)
    gaps = (~(probe > 0)).sum(axis=0) * np.isfinite(levels)
    if np.count_nonzero(gaps) >= _FEWEST_TELLING:
        offset = np.average(ranks, weights=gaps) - 0.5
        if offset > _GAP_OFFSET:
            return "ct", "genes with large values are most often undetected"
        if offset < -_GAP_OFFSET:
            return "log", "genes with small values are most often missing"
    largest = bulk.values.max()
    piled_up = (bulk.values == largest).sum() >= max(_FEWEST_TELLING, 0.01 * len(bulk.values))
    if piled_up and largest >= _EARLIEST_LAST_CYCLE:
        return "ct", f"many stop at {largest:g}, as at the last cycle of a qPCR run"
    housekeeping = ranks[[gene.upper() in _HOUSEKEEPING for gene in genes]]
    if len(housekeeping) and len(genes) >= 8 and abs(np.median(housekeeping) - 0.5) > _HOUSEKEEPING_OFFSET:
        if np.median(housekeeping) < 0.5:
            return "ct", "the housekeeping genes have the smallest values"
        return "log", "the housekeeping genes have the largest values"
    if _SAYS_CT.search(Path(name).name):
        return "ct", f"they lie around {bulk.middle:.0f} and the file's name says so"
    if len(genes) > _MOST_ASSAYS_THAT_ALL_AMPLIFY:
        return "log", "a qPCR panel of so many genes would have undetected ones"
    return None


def _with_limits(name: str, bulk: _Bulk) -> Scale:
    if not is_logged(name) and name != XENA_COUNTS:
        # Where no measurement is negative, -99 and its like are codes.
        low = 1 - _CODES[0] if bulk.values.min() >= 0 else -np.inf
        intensities = name == "linear" and bulk.are_intensities
        return Scale(name, low, zero_is_missing=intensities)
    bottom = max(bulk.bottom, -bulk.top)
    span = bulk.top - bottom
    undetected = name == "ct" or (bulk.bottom >= 0 and bulk.middle >= HIGH_LOG and bulk.weakest > 10)
    low = min(bottom - span, -_LARGEST_LOG_COUNT)
    high = max(bulk.top + span, _LARGEST_LOG_COUNT)
    return Scale(name, low, high, zero_is_missing=undetected)


def _stated(name: str, scale: str, found: str, reason: str, bulk: _Bulk, journal: Journal) -> str:
    if scale == "counts" and found == XENA_COUNTS:
        journal.decide(f"Values are {found}, and were turned back into counts.")
        return found
    if scale == "counts" and (bulk.bottom < 0 or (found == "log" and _whole(bulk.values) < 1)):
        raise InputError(f"{name}: these are not counts, since {reason}. Leave out --scale, or use --scale {found}.")
    if is_logged(scale) != (found in ("log", XENA_COUNTS)):
        journal.caution(f"--scale {scale} was given, but the values look {found}: {reason}.")
    journal.decide(f"Values are taken as {scale}, as --scale says.", routine=True)
    return scale


def settle_scale(
    name: str,
    probe: Array,
    genes: Array,
    asked: str | None,
    by_format: str | None,
    hint: ScaleHint | None,
    journal: Journal,
) -> Scale:
    """The scale of `probe`, which is some samples x `genes`.

    `asked` is what the user said.
    """
    if not np.isfinite(probe).any():
        raise InputError(f"{name}: every value is missing. Check that it is the right file.")
    bulk = _bulk_of(probe)
    found, reason = _infer(probe, bulk)
    if asked is not None:
        asked = choose("--scale", asked.lower(), SCALES)
        return _with_limits(_stated(name, asked, found, reason, bulk, journal), bulk)
    if by_format is not None:
        found = by_format
        reason = "the file's format says so"
    elif hint and hint.settles:
        found = hint.scale
        reason = hint.reason
    elif found == "log" and could_be_ct(bulk.middle):
        direction = (hint.scale, hint.reason) if hint else _direction(name, probe, bulk, genes)
        if direction is None:
            raise InputError(
                f"{name}: values around {bulk.middle:.0f} could be Ct values, which fall as expression rises, or log2"
                " intensities, which rise with it. Say which with --scale ct or --scale log."
            )
        found, reason = direction
    restored = ", and turned back into counts" if found == XENA_COUNTS else ""
    journal.decide(f"Values are taken as {found} because {reason}{restored}. --scale overrides this.", routine=True)
    return _with_limits(found, bulk)
