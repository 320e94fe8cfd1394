"""A time to an event, which may be censored. Scores are risks, and run opposite to the time."""

import numpy as np

from latentsig.analysis.common.outcomes.base import JudgedByPairs, quantile_bins
from latentsig.analysis.common.outcomes.continuous import ContinuousOutcome
from latentsig.analysis.common.performance import Curve, Diagnostics, Hazard
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.stats.basics import correlation
from latentsig.stats.cox import cox
from latentsig.stats.effect_sizes import Estimates, log_hazard_ratios
from latentsig.stats.likelihood import ratio_with_interval
from latentsig.stats.metrics import concordance
from latentsig.stats.survival import deviance_residuals, kaplan_meier

_FEWEST_EVENTS_A_FOLD = 2
_RISK_GROUPS = ("low", "middle", "high")


def _events(trait: Trait) -> Array:
    return np.asarray(trait.event)


def thirds(risks: Array) -> Array:
    return quantile_bins(risks, len(_RISK_GROUPS))


def _risk_curves(trait: Trait, group_of: Array) -> tuple[Curve, ...]:
    curves = []
    for group, name in enumerate(_RISK_GROUPS):
        rows = group_of == group
        if rows.any():
            curve = kaplan_meier(trait.values[rows], _events(trait)[rows])
            curves.append(Curve(f"{name} risk ({rows.sum()})", curve.times, curve.surviving))
    return tuple(curves)


def _hazard(trait: Trait, risks: Array) -> Hazard:
    """NaN if the score orders the events perfectly."""
    fit = cox(trait.values, _events(trait), risks[:, None] / (risks.std(ddof=1) or 1))
    return Hazard(*ratio_with_interval(fit.coefficients, fit.errors)[:, 0].tolist())


class SurvivalOutcome(JudgedByPairs):
    name = "survival"
    metric = "c_index"
    label = "C-index"
    risk_groups = _RISK_GROUPS
    effect_label = "Log hazard ratio for one SD of the gene"
    curve_figure = "kaplan_meier"
    curve_reading = (
        "Patients are split by the cut-offs of a saved signature, or else into thirds of their cohort. Curves"
        " that fan out in order mean that the score tracks risk."
    )

    def targets(self, trait: Trait) -> Array:
        """Each cohort has a baseline hazard, and so a unit of time, of its own."""
        residuals = np.empty((len(trait.values), 1))
        for rows in trait.rows_by_cohort():
            residuals[rows, 0] = deviance_residuals(trait.values[rows], _events(trait)[rows])
        return residuals

    def strata(self, trait: Trait) -> Array:
        return _events(trait).astype(np.intp)

    def shortage(self, trait: Trait, groups: Array, folds: int) -> str | None:
        needed = _FEWEST_EVENTS_A_FOLD * folds
        events = len(set(groups[_events(trait)]))
        if events < needed:
            return f"{folds}-fold cross-validation needs {needed} events, and it has {events}"
        return super().shortage(trait, groups, folds)

    def measure(self, trait: Trait, predictions: Array) -> float:
        return concordance(trait.values, _events(trait), predictions[:, 0])

    def pair_sizes(self, trait: Trait) -> tuple[float, float]:
        return _events(trait).sum(), len(trait.values)

    def effects(self, logs: Array, trait: Trait) -> list[Estimates]:
        return [log_hazard_ratios(logs, trait.values, _events(trait))]

    def diagnose(self, trait: Trait, predictions: Array, calls: Array | None, thresholds: Array | None) -> Diagnostics:
        risks = predictions[:, 0]
        return Diagnostics(_risk_curves(trait, thirds(risks) if calls is None else calls), hazard=_hazard(trait, risks))

    def cut_points(self, training: Trait, held_out: Array) -> Array:
        return np.quantile(held_out[:, 0], np.arange(1, len(_RISK_GROUPS)) / len(_RISK_GROUPS))

    def effect_words(self, trait: Trait, target: int, rises: bool) -> str:
        return f"higher in patients with {'worse' if rises else 'better'} survival"

    def directions(self, x: Array, trait: Trait) -> Array:
        """The risk that goes with more of each gene."""
        r = correlation(x, self.targets(trait))
        return np.where(r[:, 0] < 0, "lower risk", "higher risk")

    def as_trait(self, outcome: Trait) -> Trait:
        return Trait(f"risk ({outcome.name})", ContinuousOutcome.name, self.targets(outcome)[:, 0])

    def aim(self, trait: Trait) -> str:
        return f"survival ({trait.name})"

    def describe_values(self, trait: Trait) -> str:
        events = int(_events(trait).sum())
        return "1 event" if events == 1 else f"{events:,} events"

    def meaning(self, levels: tuple[str, ...]) -> str:
        return "Higher scores mean higher risk."

    def fitting_clause(self, shrink: bool) -> str:
        return ", fitted to deviance residuals"
