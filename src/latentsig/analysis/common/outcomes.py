"""The one abstraction over kinds of outcome: each gives a target matrix to fit, a metric and strata for the folds."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from latentsig.analysis.common.performance import Performance
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.fitted import Predictor
from latentsig.core.recipe import Recipe
from latentsig.models.predictor import fit_predictor
from latentsig.stats import metrics
from latentsig.stats.basics import mean_by, ranks, spearman
from latentsig.stats.resampling import assign_folds
from latentsig.stats.survival import deviance_residuals

_FEWEST_A_FOLD = 3
_MOST_CLASSES = 30


@dataclass(frozen=True)
class Task:
    """`targets` gives samples x outputs; `score` judges predictions of that shape. With `probabilities`, outputs are
    class probabilities."""

    metric: str
    label: str
    chance: float
    probabilities: bool
    targets: Callable[[Trait], Array]
    score: Callable[[Trait, Array], float]
    least_interval: Callable[[Trait, float, float], tuple[float, float]]

    def performance(self, outcome: Trait, value: float, low: float, high: float, share: float = 1.0) -> Performance:
        """With the interval widened, if need be, to that of a fixed score tested on a `share` of these patients.
        Intervals from
        resampling shrink to nothing when a few samples happen to be told apart perfectly."""
        least_low, least_high = self.least_interval(by_patient(outcome, outcome.values[:, None])[0], value, share)
        low = max(min(low, least_low), {"r2": -np.inf, "spearman": -1.0}.get(self.metric, 0.0))
        return Performance(self.metric, self.label, self.chance, float(value), low, min(max(high, least_high), 1.0))


def _auroc_interval(trait: Trait, value: float, share: float) -> tuple[float, float]:
    # A mean over several classes is at least as sure as one class of the mean size against the rest.
    sizes = np.bincount(trait.codes)
    cases = sizes[1] if len(sizes) == 2 else sizes.sum() / 2
    return metrics.auroc_interval(value, share * cases, share * (sizes.sum() - cases))


def _concordance_interval(trait: Trait, value: float, share: float) -> tuple[float, float]:
    return metrics.auroc_interval(value, share * _events(trait).sum(), share * len(trait.values))


def _spearman_interval(trait: Trait, value: float, share: float) -> tuple[float, float]:
    return metrics.correlation_interval(value, share * len(trait.values))


def _r2_interval(trait: Trait, value: float, share: float) -> tuple[float, float]:
    if value <= 0:
        return value, value
    low, high = metrics.correlation_interval(np.sqrt(value), share * len(trait.values))
    return max(low, 0) ** 2, high**2


def _column(trait: Trait) -> Array:
    return trait.values[:, None]


def _events(trait: Trait) -> Array:
    return np.asarray(trait.event)


TASKS = {
    "binary": Task(
        "auroc", "AUROC", 0.5, True, _column, lambda t, p: metrics.auroc(t.values == 1, p[:, 0]), _auroc_interval
    ),
    "classes": Task(
        "auroc",
        "macro AUROC",
        0.5,
        True,
        lambda t: np.eye(len(t.levels))[t.codes],
        lambda t, p: metrics.macro_auroc(t.values, p),
        _auroc_interval,
    ),
    "ordered": Task(
        "spearman",
        "Spearman's rho",
        0,
        False,
        _column,
        lambda t, p: float(spearman(t.values, p[:, 0])),
        _spearman_interval,
    ),
    "continuous": Task(
        "r2", "R\u00b2", 0, False, _column, lambda t, p: metrics.r_squared(t.values, p[:, 0]), _r2_interval
    ),
    "survival": Task(
        "c_index",
        "C-index",
        0.5,
        False,
        lambda t: deviance_residuals(t.values, _events(t))[:, None],
        lambda t, p: metrics.concordance(t.values, _events(t), p[:, 0]),
        _concordance_interval,
    ),
}


def targets_of(trait: Trait) -> Array:
    return TASKS[trait.kind].targets(trait)


def as_trait(outcome: Trait) -> Trait:
    """What units are drawn and tested against. For survival that is the risk, which runs opposite to the time."""
    if outcome.kind != "survival":
        return outcome
    return Trait(f"risk ({outcome.name})", "continuous", targets_of(outcome)[:, 0])


def by_patient(trait: Trait, predictions: Array) -> tuple[Trait, Array]:
    """One row for each patient and value, with the mean of their samples' predictions."""
    if trait.patients is None:
        return trait, predictions
    first, means = mean_by(np.column_stack([trait.patients, trait.values]), predictions)
    return replace(trait.take(first), patients=None), means


def score(trait: Trait, predictions: Array) -> float:
    trait, predictions = by_patient(trait, predictions)
    return TASKS[trait.kind].score(trait, predictions)


def fit_panel(x: Array, outcome: Trait, recipe: Recipe, seed: int) -> Predictor:
    """The predictor on given columns. Rivals and random panels get the same one."""
    return fit_predictor(x, targets_of(outcome), TASKS[outcome.kind].probabilities, recipe.prediction, seed)


def strata_of(trait: Trait) -> Array:
    if trait.levels:
        return trait.codes
    if trait.event is not None:
        return trait.event.astype(np.intp)
    return (ranks(trait.values) * 4 // (len(trait.values) + 1)).astype(np.intp)


def shortage(trait: Trait, groups: Array, folds: int) -> str | None:
    """Why these samples cannot be cross-validated, if they cannot."""
    unit = "samples" if len(set(groups)) == len(groups) else "patients"
    if trait.kind == "classes" and len(trait.levels) > _MOST_CLASSES:
        return f"it has {len(trait.levels)} different values ({examples(trait.levels)}), which is not an outcome"
    sizes = {level: len(set(groups[trait.values == code])) for code, level in enumerate(trait.levels)}
    counted = examples((f"{level} ({size})" for level, size in sizes.items()), 12)
    # An ordered outcome is judged by rank, so a rare grade does no harm as long as two others reach every fold.
    if sizes and sorted(sizes.values())[-2 if trait.kind == "ordered" else 0] < folds:
        return f"{folds}-fold cross-validation needs {folds} {unit} a level, and it has {counted}"
    if trait.event is not None and len(set(groups[trait.event])) < 2 * folds:
        return f"{folds}-fold cross-validation needs {2 * folds} events, and it has {len(set(groups[trait.event]))}"
    if not sizes and len(set(groups)) < _FEWEST_A_FOLD * folds:
        return (
            f"{folds}-fold cross-validation needs {_FEWEST_A_FOLD * folds} {unit}, and {len(set(groups))} have a value"
        )
    return "every sample has the same value" if np.ptp(trait.values) == 0 else None


def split(trait: Trait, groups: Array, folds: int, random: np.random.Generator) -> Array:
    """Stratified folds that keep patients whole, in each of which the metric is defined."""
    problem = shortage(trait, groups, folds)
    for _ in range(0 if problem else 20):
        fold_of = assign_folds(strata_of(trait), groups, folds, random)
        held = [trait.take(fold_of == fold) for fold in range(folds)]
        if all(
            len(part.values) and np.ptp(part.values) > 0 and np.isfinite(score(part, targets_of(part))) for part in held
        ):
            return fold_of
    raise InputError(
        f'The outcome "{trait.name}" cannot be validated: {problem or "some fold always ends up with one value only"}. '
        "Merge or leave out small levels with --levels, loosen --where, or add samples."
    )
