"""Numbers that stand for "missing" in a clinical column, such as -9 or 999."""

import re

import numpy as np

from latentsig.core.arrays import Array

_LOOKS_CODED = re.compile(r"-?(9+|9{2,}[78]|8{2,}|7{2,})(\.9+)?")
_MOST_CODES = 3
# This many distinct values show a column's range.
_VARIED = 10
# Gaps from the other values, in units of their range, beyond which these are codes: a 99 or the like that comes three
# times, a repeated zero, and any other repeated round number.
_NINES_GAP = 0.2
_ZERO_GAP = 0.5
_ROUND_GAP = 3


def _are_codes(suspects: Array, times: Array, rest: Array) -> bool:
    """Whether the `suspects`, all on one side of the distinct values in `rest`, lie too far out to be measurements."""
    span = np.ptp(rest)
    gap = np.abs(suspects[:, None] - rest[[0, -1]]).min()
    repeated = times.sum() > 1
    varied = len(rest) >= _VARIED
    negative_among_positives = suspects.max() < 0 <= rest[0]
    if all(_LOOKS_CODED.fullmatch(f"{value:.10g}") for value in suspects):
        frequent_and_apart = varied and times.sum() > 2 and gap > _NINES_GAP * span
        return bool(negative_among_positives or gap > span or frequent_and_apart)
    if not repeated or not varied or (suspects != np.round(suspects)).any():
        return False
    if negative_among_positives:
        # A difference may be a little under zero once or twice. A code is so more often than any value above it.
        return bool(times.max() > 2 and gap > np.median(np.diff(rest)))
    is_round = len(f"{suspects[0]:.0f}".strip("-0")) <= 1
    least_gap = _ZERO_GAP if suspects[0] == 0 else _ROUND_GAP
    return bool(len(suspects) == 1 and is_round and gap > least_gap * span)


def missing_codes(values: Array) -> list[float]:
    """The extreme values that look like codes."""
    distinct, times = np.unique(values[~np.isnan(values)], return_counts=True)
    codes: list[float] = []
    for count in range(min(_MOST_CODES, len(distinct) - 2), 0, -1):
        if _are_codes(distinct[:count], times[:count], distinct[count:]):
            codes += distinct[:count].tolist()
            distinct = distinct[count:]
            times = times[count:]
            break
    for count in range(min(_MOST_CODES, len(distinct) - 2), 0, -1):
        if _are_codes(distinct[-count:], times[-count:], distinct[:-count]):
            return codes + distinct[-count:].tolist()
    return codes
