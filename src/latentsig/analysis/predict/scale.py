"""What a signature's training levels say about a new cohort's values. Strong genes are strong in every laboratory."""

from dataclasses import dataclass

import numpy as np

from latentsig.core.arrays import Array, row_medians, sample_rows
from latentsig.core.cohort import LAST_CYCLE, Cohort, ScaleHint, could_be_ct, is_logged
from latentsig.core.errors import InputError
from latentsig.core.signature import Signature
from latentsig.genes.crosswalk import crosswalk, gathered
from latentsig.stats.basics import correlation

_PROBED_SAMPLES = 50
_FEWEST_GENES = 6
# A direction is plain from this correlation, if that is also so many standard errors from zero.
_PLAIN_CORRELATION = 0.3
_PLAIN_Z = 2.5
# With more genes, the values alone show whether they are logged.
_LARGEST_PANEL = 1000
# Another reading must lie this many times nearer to the training levels.
_BETTER_FIT = 2.5
_LARGEST_LOG = 50
# Levels mean nothing if they rise by less than this for each unit of the training levels, and follow them this loosely.
_FLAT_SLOPE = 0.25
_LOOSE_CORRELATION = 0.6
_WHOLE_PROFILE = 200


@dataclass(frozen=True)
class _Profiles:
    """The new cohort's median `values` as they were read, and the same genes' log2 levels in `training`."""

    values: Array
    training: Array

    def logs(self, logged: bool) -> Array:
        if logged:
            return self.values
        smallest = self.values[self.values > 0].min(initial=np.inf)
        return np.log2(np.maximum(self.values, smallest / 2 if np.isfinite(smallest) else 1))

    def direction(self, logged: bool) -> int:
        """1 if the values plainly rise with the training levels, -1 if they plainly fall, and otherwise 0."""
        r = float(correlation(self.logs(logged), self.training))
        least = max(_PLAIN_CORRELATION, np.tanh(_PLAIN_Z / np.sqrt(len(self.values) - 3)))
        return int(np.sign(r)) if abs(r) > least else 0

    def misfit(self, logged: bool) -> float:
        """As logs, they may run either way."""
        signs = (1, -1) if logged else (1,)
        return min(float(np.std(sign * self.logs(logged) - self.training)) for sign in signs)


def _profiles(signature: Signature, cohort: Cohort) -> _Profiles | None:
    """None if too few genes are shared."""
    reference = signature.reference
    places = crosswalk(reference.genes, reference.symbols, cohort.genes, cohort.symbols)
    probe = cohort.values[sample_rows(len(cohort.samples), _PROBED_SAMPLES)]
    values = row_medians(gathered(probe, places, summed=False).T).astype(np.float64)
    shared = ~np.isnan(values)
    if shared.sum() < _FEWEST_GENES:
        return None
    return _Profiles(values[shared], reference.normaliser.fill[shared].astype(np.float64))


def _has_levels(signature: Signature) -> bool:
    """Whether genes differ in training by more than samples do. Ratios and z-scores do not."""
    reference = signature.reference
    return bool(reference.normaliser.fill.std() > np.median(reference.log_spread) / 2)


def training_hint(signature: Signature) -> ScaleHint | None:
    """The training scale, if the training values could themselves be read as Ct or as logs."""
    fitted = signature.reference.normaliser
    typical = float(np.median(fitted.fill))
    raw = {"log": typical, "ct": LAST_CYCLE - typical, "linear": 2**typical - fitted.offset}.get(fitted.scale, 0)
    return ScaleHint(fitted.scale, "the signature's were") if fitted.scale == "ct" or could_be_ct(raw) else None


@dataclass(frozen=True)
class Reading:
    """Whether the matrix must be read `again`, and with what `hint`."""

    again: bool
    hint: ScaleHint | None = None


def _settled(scale: str) -> Reading:
    verb = (
        "fall as the signature's training levels rise" if scale == "ct" else "then fit the signature's training levels"
    )
    return Reading(True, ScaleHint(scale, f"they {verb}", settles=True))


def reconsidered(signature: Signature, cohort: Cohort) -> Reading:
    """A second opinion on a cohort whose scale was inferred, with the benefit of the doubt given to logs."""
    probe = cohort.values[sample_rows(len(cohort.samples), _PROBED_SAMPLES)]
    in_doubt = cohort.scale == "log" and could_be_ct(float(np.nanmedian(probe))) and not training_hint(signature)
    profiles = _profiles(signature, cohort) if _has_levels(signature) else None
    if profiles is None:
        return Reading(in_doubt)
    logged = is_logged(cohort.scale)
    could_be_either = cohort.scale != "ct" and profiles.values.min() >= 0 and profiles.values.max() < _LARGEST_LOG
    if logged and profiles.direction(logged) < 0:
        return _settled("log" if cohort.scale == "ct" else "ct")
    if len(cohort.genes) <= _LARGEST_PANEL and could_be_either:
        if logged and _BETTER_FIT * profiles.misfit(False) < profiles.misfit(True):
            return _settled("linear")
        if not logged and profiles.direction(True) < 0:
            return _settled("ct")
        if not logged and _BETTER_FIT * profiles.misfit(True) < profiles.misfit(False):
            return _settled("log")
    if in_doubt and profiles.direction(logged) > 0:
        return _settled("log")
    return Reading(in_doubt)


def require_rising(signature: Signature, cohort: Cohort) -> None:
    """Refuse a stated scale under which the values run against the training levels."""
    profiles = _profiles(signature, cohort) if _has_levels(signature) else None
    if profiles is None or profiles.direction(is_logged(cohort.scale)) >= 0:
        return
    cause, remedy = ("as logs taken for Ct do", "log") if cohort.scale == "ct" else ("as Ct values do", "ct")
    raise InputError(
        f"{cohort.source}: with --scale {cohort.scale}, the strongest genes of training come out weakest, {cause}."
        f" Give --scale {remedy}."
    )


def is_centred(signature: Signature, cohort: Cohort) -> bool:
    """Whether these are ratios or z-scores, in which a gene's level says nothing of its abundance."""
    profiles = _profiles(signature, cohort)
    if profiles is None or cohort.scale in ("counts", "ct"):
        return False
    logs = profiles.logs(is_logged(cohort.scale))
    around_zero = bool(abs(logs.mean()) <= max(logs.std(), 0.5))
    if not _has_levels(signature):
        return around_zero
    r = float(correlation(logs, profiles.training))
    flat = r < _LOOSE_CORRELATION and r * logs.std() < _FLAT_SLOPE * profiles.training.std()
    return flat and (around_zero or (len(logs) >= _WHOLE_PROFILE and r < _PLAIN_CORRELATION))
