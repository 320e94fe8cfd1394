"""The one abstraction over kinds of outcome: each gives a target matrix to fit, a metric and strata for the folds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.fitted import Predictor
from latentsig.core.recipe import Recipe
from latentsig.core.results.discovery import Performance
from latentsig.models.predictor import fit_predictor
from latentsig.stats import metrics
from latentsig.stats.basics import ranks, spearman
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

    def performance(self, value: float, low: float, high: float) -> Performance:
        floor = {"r2": -np.inf, "spearman": -1.0}.get(self.metric, 0.0)
        return Performance(self.metric, self.label, self.chance, float(value), max(low, floor), min(high, 1.0))


def _column(trait: Trait) -> Array:
    return trait.values[:, None]


def _events(trait: Trait) -> Array:
    return np.asarray(trait.event)


TASKS = {
    "binary": Task("auroc", "AUROC", 0.5, True, _column, lambda t, p: metrics.auroc(t.values == 1, p[:, 0])),
    "classes": Task(
        "auroc",
        "macro AUROC",
        0.5,
        True,
        lambda t: np.eye(len(t.levels))[t.codes],
        lambda t, p: metrics.macro_auroc(t.values, p),
    ),
    "ordered": Task("spearman", "Spearman's rho", 0, False, _column, lambda t, p: float(spearman(t.values, p[:, 0]))),
    "continuous": Task("r2", "R\u00b2", 0, False, _column, lambda t, p: metrics.r_squared(t.values, p[:, 0])),
    "survival": Task(
        "c_index",
        "C-index",
        0.5,
        False,
        lambda t: deviance_residuals(t.values, _events(t))[:, None],
        lambda t, p: metrics.concordance(t.values, _events(t), p[:, 0]),
    ),
}


def targets_of(trait: Trait) -> Array:
    return TASKS[trait.kind].targets(trait)


def score(trait: Trait, predictions: Array) -> float:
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
