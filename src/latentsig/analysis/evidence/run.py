"""All the evidence that suits an outcome, in one cohort or over several."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.performance import Decision
from latentsig.analysis.evidence.absolute_risk import horizon_for
from latentsig.analysis.evidence.adjusted import adjusted_effect, pooled_effect
from latentsig.analysis.evidence.binary import binary_evidence, predictive_values
from latentsig.analysis.evidence.inputs import ClinicalUse, ScoredPatients
from latentsig.analysis.evidence.participants import participant_table
from latentsig.analysis.evidence.result import Evidence
from latentsig.analysis.evidence.survival import survival_evidence
from latentsig.core.cohort import Trait


def _patient_table(patients: ScoredPatients) -> pd.DataFrame:
    outcome = patients.outcome
    observed = np.array(outcome.levels, object)[outcome.codes] if outcome.levels else outcome.values
    table = pd.DataFrame({"sample": patients.samples, "observed": observed})
    if outcome.event is not None:
        table["event"] = outcome.event.astype(int)
    table["score"] = patients.scores
    if patients.probabilities is not None:
        table["probability" if outcome.event is None else "risk"] = patients.probabilities
    if patients.risk_groups is not None:
        table["risk_group"] = np.array(kind_of(outcome).risk_groups, object)[patients.risk_groups]
    return table


def gather_evidence(patients: ScoredPatients, decision: Decision | None, use: ClinicalUse) -> Evidence:
    """`decision` has the sensitivity and specificity of any calls."""
    outcome = patients.outcome
    found = Evidence(participant_table(patients), _patient_table(patients))
    if outcome.event is not None:
        horizon = patients.horizon or horizon_for(outcome, use.horizon)
        return replace(found, adjusted=adjusted_effect(patients), survival=survival_evidence(patients, horizon))
    if not kind_of(outcome).has_two_levels:
        return found
    values = predictive_values(outcome, decision, use.prevalence) if decision else None
    return replace(
        found, adjusted=adjusted_effect(patients), binary=binary_evidence(patients), predictive_values=values
    )


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["cohort", None]).reset_index("cohort").reset_index(drop=True)


def pooled_evidence(
    by_cohort: Mapping[str, Evidence], outcome: Trait, decision: Decision | None, use: ClinicalUse
) -> Evidence:
    """Each cohort has its own regression, and their terms are pooled. Curves and risks are not, since cohorts differ in
    their case mix and may differ in their unit of time. `outcome` has a row for each patient."""
    return Evidence(
        participants=_stacked({name: own.participants for name, own in by_cohort.items()}),
        patients=_stacked({name: own.patients for name, own in by_cohort.items()}),
        adjusted=pooled_effect([own.adjusted for own in by_cohort.values() if own.adjusted]),
        predictive_values=predictive_values(outcome, decision, use.prevalence) if decision else None,
    )
