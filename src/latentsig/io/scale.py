"""Whether values are counts, linear or logged."""

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.cohort import SCALES
from latentsig.core.errors import InputError, choose
from latentsig.core.journal import Journal

# log2 of the largest count or intensity that any platform reports is below this.
_LARGEST_LOG = 30
XENA_COUNTS = "log2(count + 1)"


def _whole(values: Array, tolerance: float = 0) -> float:
    return float(np.mean(np.abs(values - np.round(values)) <= tolerance)) if len(values) else 0.0


def _infer(values: Array) -> tuple[str, str]:
    positive, top = values[values > 0], np.abs(values).max()
    if values.min() >= 0:
        if _whole(positive) == 1 and (top > _LARGEST_LOG or values.min() == 0):
            return "counts", "they are whole numbers"
        if _whole(positive) > 0.5 and top > 1000:
            return "counts", "most are whole numbers, as estimated counts are"
        small = positive[positive < 7]
        if top <= _LARGEST_LOG and len(np.unique(small)) > 10 and _whole(np.exp2(small), 0.05) > 0.99:
            return XENA_COUNTS, "2 to their power is a whole number"
    if np.mean(values < 0) > 0.25 and np.quantile(np.abs(values), 0.95) < _LARGEST_LOG:
        return "log", "they are centred on zero"
    if top > 2 * _LARGEST_LOG or np.quantile(values, 0.999) > _LARGEST_LOG:
        return "linear", f"they reach {top:,.0f}"
    if values.min() >= 0 and len(positive) and top > 20 and np.quantile(positive, 0.9) < top / 10:
        return "linear", "most are far below the largest"
    return "log", f"they lie between {values.min():.3g} and {values.max():.3g}"


def settle_scale(name: str, values: Array, asked: str | None, by_format: str | None, journal: Journal) -> str:
    """The scale of a sample of the values: one of `SCALES`, or `XENA_COUNTS`."""
    values = values[np.isfinite(values)]
    if not len(values):
        raise InputError(f"{name}: every value is missing. Check that it is the right file.")
    found, reason = _infer(values)
    if asked is None and by_format is None:
        restored = ", and turned back into counts" if found == XENA_COUNTS else ""
        journal.note(f"Values are taken as {found} because {reason}{restored}. --scale overrides this.")
        return found
    scale = choose("--scale", str(asked or by_format).lower(), SCALES)
    if scale == "counts" and found == XENA_COUNTS:
        journal.note(f"Values are {found}, and were turned back into counts.")
        return found
    if scale == "counts" and (values.min() < 0 or (asked and found == "log" and _whole(values) < 1)):
        raise InputError(f"{name}: these are not counts, since {reason}. Leave out --scale, or use --scale {found}.")
    if (scale == "log") != (found in ("log", XENA_COUNTS)) and asked:
        journal.caution(f"--scale {scale} was given, but the values look {found}: {reason}.")
    return scale
