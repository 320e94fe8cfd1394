"""The patients on whom a score is judged, and the use that it is judged for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.replicates import patient_means
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.signature import Signature


@dataclass(frozen=True)
class ClinicalUse:
    """The time by which a risk is wanted, and the share of cases where the score would be used."""

    horizon: float | None = None
    prevalence: float | None = None

    def require_fit_for(self, outcome: Trait | Signature) -> None:
        kind = kind_of(outcome)
        if self.horizon is not None and not kind.risk_groups:
            raise InputError(f"--horizon is for survival, and this outcome is {kind.name}. Leave it out.")
        if self.horizon is not None and not 0 < self.horizon < np.inf:
            raise InputError(f"--horizon must be a positive time, not {self.horizon:g}.")
        if self.prevalence is not None and not kind.has_two_levels:
            raise InputError(f"--prevalence is for two classes, and this outcome is {kind.name}. Leave it out.")
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise InputError(f"--prevalence must lie between 0 and 1, not {self.prevalence:g}. For 5%, give 0.05.")


@dataclass(frozen=True)
class ScoredPatients:
    """One row for each patient and outcome, named by the first sample. The `others` only describe them.

    `probabilities` are of being a case or, for survival, of the event by the `horizon`. `risk_groups` come from
    cut-offs that were set in training.
    """

    samples: Array
    outcome: Trait
    scores: Array
    covariates: tuple[Trait, ...]
    others: tuple[Trait, ...]
    probabilities: Array | None = None
    risk_groups: Array | None = None
    horizon: float | None = None

    @staticmethod
    def of(
        cohort: Cohort,
        outcome: Trait,
        scores: Array,
        covariates: Sequence[Trait],
        others: Sequence[Trait],
        probabilities: Array | None = None,
        risk_groups: Array | None = None,
        horizon: float | None = None,
    ) -> "ScoredPatients":
        """From values that follow the cohort's samples. A patient gets the mean of theirs."""

        def by_patient(values: Array) -> tuple[Array, Array]:
            rows, means = patient_means(cohort.groups, outcome.values, values[:, None].astype(float))
            return rows, means[:, 0]

        first, mean_scores = by_patient(scores)
        return ScoredPatients(
            samples=cohort.samples[first],
            outcome=replace(outcome.take(first), patients=None),
            scores=mean_scores,
            covariates=tuple(trait.take(first) for trait in covariates),
            others=tuple(trait.take(first) for trait in others),
            probabilities=None if probabilities is None else by_patient(probabilities)[1],
            risk_groups=None if risk_groups is None else by_patient(risk_groups)[1].round().astype(np.intp),
            horizon=horizon,
        )

    def with_known_covariates(self) -> "ScoredPatients":
        """Without those that none of these patients has."""
        return replace(self, covariates=tuple(trait for trait in self.covariates if len(trait.known)))

    def take(self, rows: Array) -> "ScoredPatients":
        return ScoredPatients(
            samples=self.samples[rows],
            outcome=self.outcome.take(rows),
            scores=self.scores[rows],
            covariates=tuple(trait.take(rows) for trait in self.covariates),
            others=tuple(trait.take(rows) for trait in self.others),
            probabilities=None if self.probabilities is None else self.probabilities[rows],
            risk_groups=None if self.risk_groups is None else self.risk_groups[rows],
            horizon=self.horizon,
        )
