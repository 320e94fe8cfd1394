"""How each score does by chance: with the outcome permuted, and on random genes."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from latentsig.analysis.cohorts.performance import overall_metric
from latentsig.analysis.common.confounders import OutOfFoldScores
from latentsig.analysis.common.outcomes import metrics_by_cohort
from latentsig.analysis.common.panels import GeneMoments, draw_panels
from latentsig.analysis.discover.scores import FittedScores, refitted_predictions
from latentsig.analysis.discover.study import FORMULA, SIGNATURE, Fold, in_sample_order
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.parallel import checkpoint
from latentsig.core.seeds import derive, generator

# For the progress bar: the rough cost of a permutation, in random panels.
_PERMUTATION_STEPS = 10


@dataclass(frozen=True)
class NullPlan:
    """The runs that one task makes on its fold. `donors` holds its permutations by number, and `panels` its random
    panels, out of the fold's `panel_count`."""

    donors: dict[int, Array] = field(default_factory=dict)
    panels: range = range(0)
    panel_count: int = 0

    @property
    def steps(self) -> int:
        return _PERMUTATION_STEPS * len(self.donors) + len((SIGNATURE, FORMULA)) * len(self.panels)


@dataclass(frozen=True)
class FoldNulls:
    """One score on one fold: the test samples' predictions under each permutation, and each random panel's metric
    in each of their cohorts."""

    permuted: list[Array]
    panels: list[Array]


@dataclass(frozen=True)
class NullRuns:
    """One score's runs, each cross-validated on one repeat's folds. `permuted` and `panels` are their mean metrics, and
    `shuffled` holds the permutations' own outcomes and scores."""

    shuffled: list[OutOfFoldScores]
    permuted: Array
    panels: Array


def _permuted(fold: Fold, index: int, donors: Array) -> dict[str, Array]:
    """All that sees labels, run again with each sample carrying its donor's."""
    checkpoint(_PERMUTATION_STEPS)
    outcome = fold.study.outcome.take(donors[fold.split.train])
    seed = derive(fold.split.seed, "permuted", index)
    return refitted_predictions(fold, outcome, seed)


def _panel_metrics(
    fold: Fold, genes: Array, pool: Array, predict_from: Callable[[Array, int], Array], plan: NullPlan
) -> list[Array]:
    """Panels from the `pool` that resemble `genes`. `predict_from` takes a panel and a seed."""
    if not plan.panels:
        return []
    data = fold.training.data
    seed = fold.split.seed
    moments = GeneMoments.of(data.latent_space.normaliser, data.x, data.squares)
    panels = draw_panels(genes, pool, plan.panel_count, generator(seed, "panels"), matched_on=moments)
    metrics = []
    for index in plan.panels:
        checkpoint(1)
        metrics.append(metrics_by_cohort(fold.test_outcome, predict_from(panels[index], seed + index)))
    return metrics


def run_nulls(fold: Fold, scores: FittedScores, plan: NullPlan) -> dict[str, FoldNulls]:
    """By the name of the score."""

    def by_model(genes: Array, seed: int) -> Array:
        x = fold.training.data.x.take(genes, axis=1)
        test_x = fold.test_x.take(genes, axis=1)
        return scores.signature.refit_and_predict(x, fold.train_outcome, test_x, fold.study.recipe, seed)

    def by_formula(genes: Array, _seed: int) -> Array:
        return scores.formula.predict_from(genes, fold.test_x)

    runs = [_permuted(fold, index, donors) for index, donors in plan.donors.items()]
    drawn = {
        SIGNATURE: (scores.signature.genes, np.flatnonzero(fold.training.eligible), by_model),
        FORMULA: (scores.formula.genes, fold.formula_data.usable, by_formula),
    }
    nulls = {}
    for name in fold.study.tested:
        nulls[name] = FoldNulls([run[name] for run in runs], _panel_metrics(fold, *drawn[name], plan))
    return nulls


def join_shares(shares: list[FoldNulls]) -> FoldNulls:
    """One fold's runs, from the tasks that shared them."""
    permuted = []
    panels = []
    for share in shares:
        permuted += share.permuted
        panels += share.panels
    return FoldNulls(permuted, panels)


def _overall(outcome: Trait, runs: list[Array]) -> Array:
    return overall_metric(outcome, np.transpose(runs)) if runs else np.empty(0)


def join_folds(outcome: Trait, tests: list[Array], donors: Array, folds: list[FoldNulls]) -> NullRuns:
    """One repeat's runs. `tests` are its folds' test rows."""
    shuffled = []
    permuted = []
    for index, rows in enumerate(donors):
        scores = in_sample_order(tests, [fold.permuted[index] for fold in folds])
        run = OutOfFoldScores(outcome.take(rows), scores)
        shuffled.append(run)
        permuted.append(np.concatenate([metrics_by_cohort(run.outcome.take(test), scores[test]) for test in tests]))
    panels = [np.concatenate(by_fold) for by_fold in zip(*(fold.panels for fold in folds), strict=True)]
    return NullRuns(shuffled, _overall(outcome, permuted), _overall(outcome, panels))


def join_repeats(repeats: list[NullRuns]) -> NullRuns:
    shuffled = [run for repeat in repeats for run in repeat.shuffled]
    permuted = np.concatenate([repeat.permuted for repeat in repeats])
    panels = np.concatenate([repeat.panels for repeat in repeats])
    return NullRuns(shuffled, permuted, panels)
