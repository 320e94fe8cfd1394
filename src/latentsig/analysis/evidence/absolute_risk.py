"""From a survival score to the risk of the event by a given time."""

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError
from latentsig.core.signature import RiskCurve
from latentsig.stats.cox import baseline_hazard, cox

# A curve is drawn until this share of the patients, or this many, are left (Pocock et al. 2002).
_SHARE_LEFT = 0.1
_FEWEST_LEFT = 5
# The default horizon is a round time that this share of the patients reach.
_SHARE_REACHING = 0.3
_CURVE_STEPS = 100
_A_YEAR = {"day": 365.25, "week": 52.18, "month": 12.0, "year": 1.0}
_ROUND_YEARS = (0.25, 0.5, 1, 2, 3, 5, 10)


def unit_of(time_column: str) -> str | None:
    """Day, week, month or year, if the column's name says so."""
    return next((unit for unit in _A_YEAR if unit in time_column.casefold()), None)


def last_reliable_time(times: Array) -> float:
    left = min(max(_FEWEST_LEFT, round(_SHARE_LEFT * len(times))), len(times) // 2)
    return float(np.sort(times)[-max(left, 1)] or times.max() or 1)


def round_below(limit: float, time_column: str) -> float:
    """The longest time up to `limit` that a paper would quote."""
    power = 10 ** np.floor(np.log10(limit))
    plain = max(digit * power for digit in (1, 2, 3, 5) if digit * power <= limit * (1 + 1e-9))
    unit = unit_of(time_column)
    if unit is None or unit == "year":
        return float(plain)
    in_years = [round(years * _A_YEAR[unit]) for years in _ROUND_YEARS]
    return float(max((time for time in in_years if time <= limit), default=plain))


def horizon_for(outcome: Trait, asked: float | None) -> float:
    times = outcome.values[outcome.known]
    if asked is None:
        return round_below(float(np.quantile(times, 1 - _SHARE_REACHING) or times.max() or 1), outcome.name)
    if asked >= times.max():
        raise InputError(
            f'--horizon is {asked:g}, and no patient is followed beyond {times.max():g} in "{outcome.name}". Give a'
            " shorter time, in that column's unit."
        )
    return asked


def fit_risk_curve(outcome: Trait, scores: Array, horizon: float) -> RiskCurve:
    """From scores by models that never saw these patients. The curve is read at even steps, so it holds no patient's
    own time. A score that does not predict gets a slope of 0."""
    events = np.asarray(outcome.event)
    slope = np.maximum(cox(outcome.values, events, scores[:, None]).reached, 0)
    end = max(horizon, float(f"{last_reliable_time(outcome.values):.2g}"))
    times = np.union1d(np.linspace(0, end, _CURVE_STEPS + 1), horizon)
    hazards = baseline_hazard(outcome.values, events, scores[:, None], slope, times)
    return RiskCurve(tuple(times.tolist()), tuple(hazards.tolist()), float(slope[0]), float(scores.mean()), horizon)


def absolute_risks(curve: RiskCurve, scores: Array, horizon: float | None = None) -> Array:
    horizon = horizon or curve.horizon
    if horizon > curve.times[-1]:
        raise InputError(
            f"--horizon is {horizon:g}, and too few training patients were followed beyond {curve.times[-1]:g}. Give a"
            " shorter time, in the unit of the training data."
        )
    relative = np.exp(np.minimum(curve.slope * (scores - curve.centre), 50))
    return -np.expm1(-np.interp(horizon, curve.times, curve.hazards) * relative)
