"""Risk groups, their curves, and how well a score foretells the event by a given time."""

import numpy as np
import pandas as pd

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.outcomes.base import quantile_bins
from latentsig.analysis.common.outcomes.survival import thirds
from latentsig.analysis.evidence.absolute_risk import last_reliable_time, round_below
from latentsig.analysis.evidence.inputs import ScoredPatients
from latentsig.analysis.evidence.result import RiskGroup, SurvivalEvidence
from latentsig.core.arrays import Array
from latentsig.stats.survival import kaplan_meier, log_rank, still_followed, time_dependent_auc

_FEWEST_TICKS = 3
_AUC_TIMES = 20
# The AUC at a time is given once so many patients have had the event.
_FEWEST_EVENTS = 5
_MOST_BINS = 5
_FEWEST_A_BIN = 25


def _risks_by_horizon(patients: ScoredPatients, members: list[Array], horizon: float) -> pd.DataFrame:
    """For each set of patients, the Kaplan-Meier risk with its interval, and the mean predicted one."""
    rows = []
    for own in members:
        times = patients.outcome.values[own]
        events = np.asarray(patients.outcome.event)[own]
        curve = kaplan_meier(times, events)
        step = curve.step_at(horizon)
        low, high = curve.band
        observed = 1 - np.array([curve.surviving[step], high[step], low[step]])
        if times.max() < horizon and observed[0] < 1:
            observed[:] = np.nan
        predicted = np.nan if patients.probabilities is None else patients.probabilities[own].mean()
        rows.append((len(times), int(events.sum()), predicted, *observed))
    return pd.DataFrame(rows, columns=["patients", "events", "predicted", "observed", "low", "high"])


def _auc_table(patients: ScoredPatients, end: float, horizon: float) -> pd.DataFrame:
    times = patients.outcome.values
    events = np.asarray(patients.outcome.event)
    grid = np.linspace(0, end, _AUC_TIMES + 1)
    enough = np.sort(times[events]).searchsorted(grid, "right") >= _FEWEST_EVENTS
    at = np.union1d(grid[enough], horizon)
    return pd.DataFrame({"time": at, "auc": [time_dependent_auc(times, events, patients.scores, time) for time in at]})


def survival_evidence(patients: ScoredPatients, horizon: float) -> SurvivalEvidence:
    outcome = patients.outcome
    times = outcome.values
    events = np.asarray(outcome.event)
    group_of = thirds(patients.scores) if patients.risk_groups is None else patients.risk_groups
    members = {kind_of(outcome).risk_groups[code]: group_of == code for code in np.unique(group_of)}
    end = max(last_reliable_time(times), horizon)
    ticks = np.arange(0, end * (1 + 1e-9), round_below(end / _FEWEST_TICKS, outcome.name))
    by_group = _risks_by_horizon(patients, list(members.values()), horizon)
    by_group.insert(0, "risk_group", list(members))
    calibration = None
    if patients.probabilities is not None:
        bin_of = quantile_bins(patients.probabilities, int(np.clip(len(times) // _FEWEST_A_BIN, 2, _MOST_BINS)))
        calibration = _risks_by_horizon(patients, [bin_of == code for code in np.unique(bin_of)], horizon)
    return SurvivalEvidence(
        groups=tuple(
            RiskGroup(name, kaplan_meier(times[own], events[own]), times[own & ~events])
            for name, own in members.items()
        ),
        frozen=patients.risk_groups is not None,
        log_rank_p=log_rank(times, events, group_of),
        end=end,
        horizon=horizon,
        by_group=by_group,
        at_risk=pd.DataFrame(
            {"time": ticks} | {name: still_followed(times[own], ticks) for name, own in members.items()}
        ),
        auc=_auc_table(patients, end, horizon),
        calibration=calibration,
    )
