"""Columns that follow the outcome, and whether a score still predicts it once they are held fixed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from latentsig.analysis.common.outcomes import targets_of
from latentsig.analysis.common.performance import Confounding, Null
from latentsig.analysis.common.replicates import first_rows, patient_means
from latentsig.analysis.common.technical_measures import MEASURED
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.journal import Journal
from latentsig.stats.basics import basis_of, centred_within, exceedance, ranks
from latentsig.stats.conditional import conditional_covariance, dependence, smooth_terms, without

# A column is tested under the first p of following the outcome, and pointed out under the second.
_TESTED_P = 0.1
ANNOUNCED_P = 0.01
# A weak signal may fail a second test by chance. A confounder must also account for this share of it.
_LEAST_EXPLAINED = 0.5
# A column that explains this share of the outcome's variance restates it.
RESTATING_SHARE = 0.999
# An uncertain column is blamed only if the score follows it within the outcome, at alpha over this.
_MARKING_STRICTNESS = 5
# Levels such as A, 2 or P3, which say nothing about the patient. Numbers from 0 are flags or grades.
_OPAQUE = re.compile(r"[a-z]|[a-z]{0,12}[ _#-]?\d+", re.IGNORECASE)
_COLUMNS = ["column", "role", "p_outcome", "explained", "p_given_column", "explains"]


@dataclass(frozen=True)
class Suspect:
    """A column that explains a `share` of the outcome's variance, with this `p`. It is `named` by the user, or
    found."""

    column: Trait
    share: float
    p: float
    named: bool = False

    @property
    def role(self) -> str:
        if self.named:
            return "named"
        if self.column.name in MEASURED:
            return "measured"
        levels = self.column.levels
        coded = bool(levels) and all(map(_OPAQUE.fullmatch, levels)) and "0" not in levels
        return "coded" if self.column.role == "unknown" and coded else self.column.role

    @property
    def is_certain(self) -> bool:
        """Whether it is known not to be the biology in question."""
        return self.role in ("named", "measured", "technical")

    @property
    def decides(self) -> bool:
        return self.is_certain or self.role == "coded"


def indicators(column: Trait) -> Array:
    """One column per level, with one for "missing"."""
    codes = np.nan_to_num(column.values, nan=-np.inf)
    return (codes[:, None] == np.unique(codes)).astype(float)


def linear_terms(column: Trait) -> Array:
    """Its levels; or its rank, and whether it is missing."""
    if column.levels:
        return indicators(column)
    missing = np.isnan(column.values)
    places = np.zeros(len(missing))
    places[~missing] = ranks(column.values[~missing]) / (~missing).sum() - 0.5
    return np.column_stack([places, missing])


def _terms(column: Trait, targets: Array) -> Array:
    return indicators(column) if column.levels else smooth_terms(column.values, targets)


def _cohort_terms(outcome: Trait) -> Array:
    if outcome.cohorts is None:
        return np.empty((len(outcome.values), 0))
    return (outcome.cohorts[:, None] == np.unique(outcome.cohorts)).astype(float)


def suspects_among(columns: Sequence[Trait], outcome: Trait, patients: Array, named: bool = False) -> list[Suspect]:
    """The columns that follow the outcome, strongest first; all of them, if the user has `named` them."""
    targets = targets_of(outcome)
    rows = first_rows(patients, outcome.values)
    found = []
    for column in columns:
        distinct = len(np.unique(column.values[column.known]))
        if distinct < 2 or (column.levels and distinct > len(rows) / 2 and not named):
            continue
        terms = centred_within(linear_terms(column.take(rows)), outcome.take(rows).cohorts)
        share, p = dependence(terms, targets[rows])
        suspect = Suspect(column, share, p, named)
        # A clinical column that determines the outcome is the outcome under another name, or in more detail.
        if named or (p < _TESTED_P and (suspect.is_certain or share < RESTATING_SHARE)):
            found.append(suspect)
    return sorted(found, key=lambda suspect: suspect.p)


def announce(suspects: Sequence[Suspect], outcome: Trait, journal: Journal) -> None:
    strong = [suspect for suspect in suspects if suspect.p < ANNOUNCED_P]
    for suspect in strong:
        strength = f'predicts "{outcome.name}" ({suspect.share:.0%} of its variance, p = {suspect.p:.1g})'
        if suspect.role == "measured":
            journal.note(f"The samples' {suspect.column.name} {strength}.")
        elif suspect.column.role == "technical":
            journal.caution(
                f'The technical column "{suspect.column.name}" {strength}, so differences in expression may be'
                " technical and not biological."
            )


@dataclass(frozen=True)
class OutOfFoldScores:
    """Every sample's score from one round of cross-validation, and the outcome that it was trained to predict."""

    outcome: Trait
    scores: Array


@dataclass(frozen=True)
class _ConditionalTest:
    """A score against the outcome with some columns held fixed, and the share of their covariance that this removes."""

    null: Null
    explained: float

    def explains(self, alpha: float) -> bool:
        return self.null.p > alpha and self.explained >= _LEAST_EXPLAINED


def _test_given(
    columns: Sequence[Trait], observed: Sequence[OutOfFoldScores], shuffled: Sequence[OutOfFoldScores], patients: Array
) -> _ConditionalTest:
    """Scores from cross-validation depend on each other, so the statistic's null comes from the shuffled runs."""
    outcome = observed[0].outcome
    terms = np.hstack([_terms(column, targets_of(outcome)) for column in columns])
    terms = np.hstack([terms, _cohort_terms(outcome)])
    bases: dict[bytes, Array] = {}

    def statistic(run: OutOfFoldScores) -> tuple[float, float]:
        first, scores = patient_means(patients, run.outcome.values, run.scores)
        key = first.tobytes()
        if key not in bases:
            _, mean_terms = patient_means(patients, run.outcome.values, terms)
            bases[key] = basis_of(mean_terms)
        scores = centred_within(scores, outcome.take(first).cohorts)
        found = conditional_covariance(scores, targets_of(run.outcome.take(first)), bases[key])
        return found.z, found.explained

    z, explained = np.mean([statistic(run) for run in observed], axis=0)
    null = np.array([statistic(run)[0] for run in shuffled])
    p = exceedance(z, null) if len(null) else float(scipy.special.ndtr(-z))
    return _ConditionalTest(Null(float(z), null, p), float(explained))


def _marks(column: Trait, observed: Sequence[OutOfFoldScores], alpha: float) -> bool:
    """Whether the score follows the column among samples with one outcome. A consequence of the outcome does not."""
    outcome = observed[0].outcome
    own_terms = indicators(outcome) if outcome.levels else targets_of(outcome)
    basis = basis_of(np.hstack([own_terms, _cohort_terms(outcome)]))
    scores = np.mean([run.scores for run in observed], axis=0)
    _, p = dependence(without(basis, linear_terms(column)), without(basis, scores))
    return p < alpha / _MARKING_STRICTNESS


def check_confounding(
    suspects: Sequence[Suspect],
    observed: Sequence[OutOfFoldScores],
    shuffled: Sequence[OutOfFoldScores],
    patients: Array,
    alpha: float,
) -> Confounding:
    """Each suspect alone, and those that are certainly not the biology together, since each may explain a part."""
    rows = []
    deciding: dict[tuple[str, ...], _ConditionalTest] = {}
    clinical = []
    for suspect in suspects:
        name = suspect.column.name
        test = _test_given([suspect.column], observed, shuffled, patients)
        explains = test.explains(alpha) and (suspect.is_certain or _marks(suspect.column, observed, alpha))
        rows.append((name, suspect.role, suspect.p, test.explained, test.null.p, explains))
        if suspect.is_certain or (suspect.decides and explains):
            deciding[(name,)] = test
        elif explains:
            clinical.append(name)

    together = [suspect.column for suspect in suspects if suspect.is_certain and suspect.p < _TESTED_P]
    if len(together) > 1 and not any(test.explains(alpha) for test in deciding.values()):
        names = tuple(column.name for column in together)
        test = _test_given(together, observed, shuffled, patients)
        deciding[names] = test
        rows.append((" + ".join(names), "together", np.nan, test.explained, test.null.p, test.explains(alpha)))

    table = pd.DataFrame(rows, columns=_COLUMNS)
    if not deciding:
        return Confounding(table, (), None, False, tuple(clinical))
    worst = max(deciding, key=lambda names: (deciding[names].explains(alpha), deciding[names].explained))
    return Confounding(table, worst, deciding[worst].null, deciding[worst].explains(alpha), tuple(clinical))
