"""What a signature's training levels say about a new cohort's values. Strong genes are strong in every laboratory."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.predict.alignment import reference_places
from latentsig.core.arrays import Array, row_medians, sample_rows
from latentsig.core.cohort import LAST_CYCLE, Cohort, ScaleHint, could_be_ct, is_logged
from latentsig.core.errors import InputError
from latentsig.core.signature import Saved
from latentsig.genes.crosswalk import gathered
from latentsig.models.formula import formula_logs
from latentsig.stats.basics import correlation

_PROBED_SAMPLES = 50
_FEWEST_GENES = 6
# A direction is plain from this correlation, if that is also so many standard errors from zero.
_PLAIN_CORRELATION = 0.3
_PLAIN_Z = 2.5
_SUGGESTIVE_Z = 1.3
# With more genes, the values alone show whether they are logged.
_LARGEST_PANEL = 1000
# One reading is plainly the better from this log likelihood ratio. Short of it, the training scale is taken if the
# values then lie within so many doublings of the training levels.
_PLAIN_RATIO = 4
_SAME_UNIT = 1.5
_LARGEST_LOG = 50
# Levels mean nothing if they rise by less than this for each unit of the training levels, and follow them this loosely.
_FLAT_SLOPE = 0.25
_LOOSE_CORRELATION = 0.6
_WHOLE_PROFILE = 200
# As a share of the SD of the training levels.
_LEVEL_SPREAD = 0.15


@dataclass(frozen=True)
class _Profiles:
    """The new cohort's median `values` as they were read, and the same genes' log2 levels in `training`.

    Those are `telling` if the genes differ by more than samples do. Ratios and z-scores are not.
    """

    values: Array
    training: Array
    telling: bool

    def logs(self, logged: bool) -> Array:
        if logged:
            return self.values
        return np.nan_to_num(formula_logs(self.values[None], "linear")[0])

    def direction(self, logged: bool, z: float = _PLAIN_Z) -> int:
        """1 if the values plainly rise with the training levels, -1 if they plainly fall, and otherwise 0."""
        r = float(correlation(self.logs(logged), self.training))
        least = max(_PLAIN_CORRELATION, np.tanh(z / np.sqrt(len(self.values) - 3)))
        return int(np.sign(r)) if abs(r) > least and not self.is_level(logged) else 0

    def is_level(self, logged: bool) -> bool:
        """Whether the genes barely differ, as centred ones do. Any correlation with the training levels is chance."""
        return bool(self.logs(logged).std() < _LEVEL_SPREAD * self.training.std())

    def for_linear(self) -> float:
        """The log likelihood ratio of linear values against logs, which may run either way (Box and Cox 1964)."""
        logs = self.logs(logged=False)
        as_linear = np.std(logs - self.training) * np.log(2) * np.exp2(logs.mean())
        as_logs = min(np.std(self.values - self.training), np.std(self.values + self.training))
        return float(len(logs) * np.log((as_logs + 1e-9) / (as_linear + 1e-9)))


def _profiles(signature: Saved, cohort: Cohort, places: list[list[int]]) -> _Profiles | None:
    """None if too few genes are shared."""
    reference = signature.reference
    probe = cohort.values[sample_rows(len(cohort.samples), _PROBED_SAMPLES)]
    values = row_medians(gathered(probe, places, summed=False).T).astype(np.float64)
    shared = ~np.isnan(values)
    if shared.sum() < _FEWEST_GENES:
        return None
    levels = reference.normaliser.fill.astype(np.float64)
    if signature.formula is not None and shared.sum() == shared[signature.formula.places].sum():
        # These are plain logs, where the reference's were damped for the model.
        levels[signature.formula.places] = signature.formula.means
    centred = signature.formula is not None and signature.formula.centred
    telling = not centred and bool(levels[shared].std() > np.median(reference.log_spread) / 2)
    return _Profiles(values[shared], levels[shared], telling)


def training_hint(signature: Saved) -> ScaleHint | None:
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


def _panel_is_logged(signature: Saved, cohort: Cohort, profiles: _Profiles) -> bool:
    """For a few small positive values, which could be either."""
    ratio = profiles.for_linear()
    if abs(ratio) > _PLAIN_RATIO:
        return ratio < 0
    as_trained = is_logged(signature.reference.normaliser.scale)
    if abs(np.mean(profiles.logs(as_trained) - profiles.training)) < _SAME_UNIT:
        return as_trained
    if could_be_ct(float(np.median(profiles.values))):
        return True
    raise InputError(
        f"{cohort.source}: these {len(cohort.genes)} genes' values could be on a log or a linear scale. Say which with"
        " --scale log or --scale linear."
    )


def reconsidered(signature: Saved, cohort: Cohort) -> Reading:
    """A second opinion on a cohort whose scale was inferred, with the benefit of the doubt given to logs."""
    typical = float(np.nanmedian(cohort.values[sample_rows(len(cohort.samples), _PROBED_SAMPLES)]))
    in_doubt = cohort.scale == "log" and could_be_ct(typical) and not training_hint(signature)
    profiles = _profiles(signature, cohort, reference_places(signature, cohort))
    if profiles is None or not profiles.telling:
        return Reading(in_doubt)
    logged = is_logged(cohort.scale)
    small_and_positive = cohort.scale != "ct" and profiles.values.min() >= 0 and profiles.values.max() < _LARGEST_LOG
    if signature.formula is not None and len(cohort.genes) <= _LARGEST_PANEL and small_and_positive:
        logged = _panel_is_logged(signature, cohort, profiles)
    if not logged:
        return _settled("linear") if is_logged(cohort.scale) else Reading(again=False)
    direction = profiles.direction(logged)
    # A panel in the range of Ct values, for a signature that was not, is far more likely Ct than protein intensities.
    if direction < 0 or (in_doubt and profiles.direction(logged, _SUGGESTIVE_Z) < 0):
        return _settled("log" if cohort.scale == "ct" else "ct")
    if not is_logged(cohort.scale) or (in_doubt and direction > 0):
        return _settled("log")
    return Reading(in_doubt)


def require_rising(signature: Saved, cohort: Cohort) -> None:
    """Refuse a stated scale under which the values run against the training levels."""
    profiles = _profiles(signature, cohort, reference_places(signature, cohort))
    if profiles is None or not profiles.telling or profiles.direction(is_logged(cohort.scale)) >= 0:
        return
    cause, remedy = ("as logs taken for Ct do", "log") if cohort.scale == "ct" else ("as Ct values do", "ct")
    raise InputError(
        f"{cohort.source}: with --scale {cohort.scale}, the most highly expressed genes of training come out lowest,"
        f" {cause}. Give --scale {remedy}."
    )


def is_centred(signature: Saved, cohort: Cohort, places: list[list[int]]) -> bool:
    """Whether these are ratios or z-scores, in which a gene's level says nothing of its abundance."""
    if cohort.scale in ("counts", "ct"):
        return False
    profiles = _profiles(signature, cohort, places)
    if profiles is None:
        return False
    logs = profiles.logs(is_logged(cohort.scale))
    around_zero = bool(abs(logs.mean()) <= max(logs.std(), 0.5))
    if not profiles.telling:
        return around_zero
    r = float(correlation(logs, profiles.training))
    flat = r < _LOOSE_CORRELATION and r * logs.std() < _FLAT_SLOPE * profiles.training.std()
    flat |= profiles.is_level(is_logged(cohort.scale))
    return flat and (around_zero or (len(logs) >= _WHOLE_PROFILE and r < _PLAIN_CORRELATION))
