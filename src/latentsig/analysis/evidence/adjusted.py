"""The score's hazard ratio or odds ratio, adjusted for clinical covariates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from latentsig.analysis.common.covariates import columns_of
from latentsig.analysis.evidence.inputs import ScoredPatients
from latentsig.analysis.evidence.result import HAZARD_RATIO, ODDS_RATIO, SCORE, AdjustedEffect
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.stats.basics import unit_columns
from latentsig.stats.cox import cox, proportional_hazards
from latentsig.stats.likelihood import Fit, logistic_regression, ratio_with_interval
from latentsig.stats.meta import pooled_log_ratio

_FEWEST_PATIENTS = 4
_MOST_TERMS = 50


def _term_names(trait: Trait) -> list[tuple[str, str]]:
    """Each of its columns' name, and what its ratio compares."""
    name = f"{trait.name} (covariate)" if trait.name == SCORE else trait.name
    if not trait.levels:
        return [(name, "one more")]
    reference, *others = (trait.levels[code] for code in np.unique(trait.codes))
    return [(f"{name}: {level}", f"against {reference}") for level in others]


def _terms(patients: ScoredPatients) -> tuple[Array, pd.DataFrame]:
    """The design and its columns' names. A term that the ones before it determine is left out."""
    x = np.hstack([patients.scores[:, None] / patients.scores.std(ddof=1), *map(columns_of, patients.covariates)])
    names = [(SCORE, "one SD more"), *(pair for trait in patients.covariates for pair in _term_names(trait))]
    unit = unit_columns(x)
    kept: list[int] = []
    for column in range(min(x.shape[1], _MOST_TERMS)):
        if np.linalg.matrix_rank(unit[:, [*kept, column]], 1e-6) > len(kept):
            kept.append(column)
    return x[:, kept], pd.DataFrame([names[column] for column in kept], columns=["term", "for"])


def _fit(outcome: Trait, x: Array) -> Fit:
    if outcome.event is None:
        return logistic_regression(outcome.values, x - x.mean(axis=0))
    return cox(outcome.values, outcome.event, x)


def _ratio_table(names: pd.DataFrame, ratio: str, logs: Array, errors: Array, p: Array) -> pd.DataFrame:
    value, low, high = ratio_with_interval(logs, errors)
    return pd.DataFrame({"term": names["term"], ratio: value, "low": low, "high": high, "p": p, "for": names["for"]})


def adjusted_effect(everyone: ScoredPatients) -> AdjustedEffect | None:
    """On the patients who have every covariate. None if nothing can be compared among those."""
    complete = np.ones(len(everyone.scores), bool)
    for trait in everyone.covariates:
        complete &= ~np.isnan(trait.values)
    patients = everyone.take(np.flatnonzero(complete))
    outcome = patients.outcome
    events = np.bincount(outcome.codes, minlength=2).min() if outcome.event is None else outcome.event.sum()
    if complete.sum() < _FEWEST_PATIENTS or not events or np.ptp(patients.scores) == 0:
        return None
    x, names = _terms(patients)
    fit = _fit(outcome, x)
    chi_square = max(2 * (fit.log_likelihood - _fit(outcome, x[:, 1:]).log_likelihood), 0)
    ratio = ODDS_RATIO if outcome.event is None else HAZARD_RATIO
    # A logistic regression has its intercept first.
    terms = slice(-x.shape[1], None)
    table = _ratio_table(names, ratio, fit.coefficients[terms], fit.errors[terms], fit.p[terms])
    proportional_p = None
    if outcome.event is not None:
        each, proportional_p = proportional_hazards(outcome.values, outcome.event, x, fit.reached)
        table["proportional_p"] = np.where(np.isnan(fit.coefficients), np.nan, each)
    return AdjustedEffect(
        ratio=ratio,
        table=table,
        covariates=tuple(trait.name for trait in patients.covariates),
        patients=len(x),
        events=int(events),
        left_out=int((~complete).sum()),
        likelihood_ratio=(chi_square, float(scipy.special.chdtrc(1, chi_square))),
        proportional_hazards_p=proportional_p,
    )


def pooled_effect(each: Sequence[AdjustedEffect]) -> AdjustedEffect | None:
    """Each term's random-effects mean, over the cohorts that have a finite estimate of it."""
    if not each:
        return None
    ratio = each[0].ratio
    rows = pd.concat([own.table for own in each])
    rows = rows[rows["low"] > 0]
    if SCORE not in set(rows["term"]):
        return None
    pooled = []
    for (term, compared), own in rows.groupby(["term", "for"], sort=False):
        mean = pooled_log_ratio(own[[ratio, "low", "high"]].to_numpy())
        pooled.append((term, *mean.ratio(), mean.interval_p(), compared, len(own)))
    table = pd.DataFrame(pooled, columns=["term", ratio, "low", "high", "p", "for", "cohorts"])
    return AdjustedEffect(
        ratio=ratio,
        table=table.sort_values("term", key=lambda terms: terms != SCORE, kind="stable", ignore_index=True),
        covariates=tuple(dict.fromkeys(name for own in each for name in own.covariates)),
        patients=sum(own.patients for own in each),
        events=sum(own.events for own in each),
        left_out=sum(own.left_out for own in each),
    )
