"""Repeated nested cross-validation: cutting it into tasks, and putting their results together."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from math import ceil

import numpy as np

from latentsig.analysis.cohorts.performance import pooled_performance
from latentsig.analysis.common.outcomes import has_metric, kind_of, metric_of, stratified_folds
from latentsig.analysis.common.performance import Performance
from latentsig.analysis.discover.folds import FoldResult, FoldTask, TaskResult, run_fold, train_in_one_batch
from latentsig.analysis.discover.nulls import NullPlan, NullRuns, join_folds, join_repeats, join_shares
from latentsig.analysis.discover.study import Split, Study, in_sample_order
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.parallel import Runner
from latentsig.core.seeds import derive, generator
from latentsig.stats.metrics import cross_validated_interval
from latentsig.stats.resampling import permutations

_MOST_BATCHES_LEFT_OUT = 20
# A batch is left out only if it and the rest each have this many samples.
_FEWEST_A_SIDE = 4
# The nulls' cost would otherwise grow as the square of the number of cohorts.
_MOST_NULL_FOLDS = 12
# With more samples, a task's time goes to compiled code.
_SMALL_STUDY = 2000


@dataclass(frozen=True)
class CrossValidation:
    """`repeats` holds each repeat's folds, `nulls` is by the name of the score, and `left_out` by batch code.

    Of several cohorts there is one repeat, with a fold for each.
    """

    outcome: Trait
    repeats: list[list[FoldResult]]
    nulls: dict[str, NullRuns]
    left_out: dict[int, FoldResult]

    @property
    def folds(self) -> list[FoldResult]:
        return [fold for repeat in self.repeats for fold in repeat]

    def metric_in(self, fold: FoldResult, name: str) -> float:
        return metric_of(self.outcome.take(fold.split.test), fold.predictions[name])

    def metrics(self, name: str) -> Array:
        """A score's or baseline's metric in each fold."""
        return np.array([self.metric_in(fold, name) for fold in self.folds])

    def interval(self, by_fold: Array) -> tuple[float, float]:
        return cross_validated_interval(by_fold, len(self.repeats[0]))

    def performance(self, by_fold: Array) -> Performance:
        if self.outcome.cohorts is not None:
            return pooled_performance(self.outcome, by_fold)
        low, high = self.interval(by_fold)
        # Refitting adds to the variance, so the patients count as fewer than they would for a fixed score.
        share = 1 - 1 / len(self.repeats[0])
        return kind_of(self.outcome).performance(self.outcome, float(by_fold.mean()), low, high, share)

    def by_repeat(self, name: str) -> list[Array]:
        """Each repeat's predictions, in the order of the samples."""
        ordered = []
        for folds in self.repeats:
            tests = [fold.split.test for fold in folds]
            ordered.append(in_sample_order(tests, [fold.predictions[name] for fold in folds]))
        return ordered

    def pooled(self, name: str) -> tuple[Array, Array]:
        """The test rows of all folds, and their predictions."""
        rows = np.concatenate([fold.split.test for fold in self.folds])
        return rows, np.vstack([fold.predictions[name] for fold in self.folds])


def repeated_folds(study: Study) -> list[Array]:
    """One partition per repeat: each sample's fold. Several cohorts are left out one by one or, where they are many,
    the nulls leave out a block of them at a time."""
    settings = study.recipe.evaluation
    cohorts = study.outcome.cohorts
    if cohorts is not None:
        count = cohorts.max() + 1
        return [cohorts if count <= _MOST_NULL_FOLDS else cohorts * min(settings.folds, count) // count]
    return [
        stratified_folds(study.outcome, study.groups, settings.folds, generator(study.recipe.seed, "folds", repeat))
        for repeat in range(settings.repeats)
    ]


def _batch_splits(study: Study) -> dict[int, Split]:
    """The largest batches in which the metric is defined. Their patients' other samples leave training too."""
    if study.batches is None:
        return {}
    splits = {}
    sizes = np.bincount(study.batches[study.batches >= 0])
    for batch in np.argsort(-sizes, kind="stable")[:_MOST_BATCHES_LEFT_OUT]:
        test = np.flatnonzero(study.batches == batch)
        train = np.flatnonzero(~np.isin(study.groups, study.groups[test]))
        if all(len(rows) >= _FEWEST_A_SIDE and has_metric(study.outcome.take(rows)) for rows in (train, test)):
            splits[int(batch)] = Split(train, test, derive(study.recipe.seed, "batch", batch))
    return splits


def _cohort_splits(study: Study, fold_of: Array) -> list[Split]:
    """Each cohort left out alone, unless that is what the folds do."""
    cohorts = study.outcome.cohorts
    if cohorts is None or fold_of.max() == cohorts.max():
        return []
    return [Split.of(cohorts == code, derive(study.recipe.seed, "cohort", code)) for code in np.unique(cohorts)]


def _portion(count: int, share: int, shares: int) -> range:
    return range(count * share // shares, count * (share + 1) // shares)


@dataclass(frozen=True)
class _RepeatPlan:
    """`tasks` holds those of each fold, and `donors` the permutations that fall to this repeat."""

    donors: Array
    tasks: list[list[FoldTask]]


def _plan_repeat(study: Study, repeat: int, fold_of: Array, shares: int, nulls_only: bool) -> _RepeatPlan:
    """The repeats divide the nulls between them, and a fold's `shares` divide them again. Each share refits its fold's
    label-free half."""
    settings = study.recipe.evaluation
    seed = study.recipe.seed
    shuffles = len(_portion(settings.permutations, repeat, settings.repeats))
    panels = len(_portion(settings.random_panels, repeat, settings.repeats))
    cells = fold_of if study.outcome.cohorts is None else study.outcome.cohorts
    donors = permutations(study.outcome.values, study.groups, cells, shuffles, generator(seed, "null", repeat))
    plans = []
    for share in range(shares):
        own_donors = {index: donors[index] for index in _portion(shuffles, share, shares)}
        plans.append(NullPlan(own_donors, _portion(panels, share, shares), panels))
    tasks = []
    for fold in range(fold_of.max() + 1):
        split = Split.of(fold_of == fold, derive(seed, "fold", repeat, fold))
        first, *others = plans
        main = FoldTask(split, main=not nulls_only, first_repeat=repeat == 0, nulls=first)
        tasks.append([main, *(FoldTask(split, main=False, nulls=plan) for plan in others)])
    return _RepeatPlan(donors, tasks)


def _collect_repeat(
    outcome: Trait, plan: _RepeatPlan, results: Iterator[TaskResult]
) -> tuple[list[FoldResult], dict[str, NullRuns]]:
    """Take one repeat's results: its folds, and each score's nulls."""
    by_fold = [list(islice(results, len(tasks))) for tasks in plan.tasks]
    mains = [shares[0] for shares in by_fold]
    folds = [main.fold for main in mains if main.fold]
    tests = [tasks[0].split.test for tasks in plan.tasks]
    nulls = {}
    for name in mains[0].nulls:
        joined = []
        for shares in by_fold:
            joined.append(join_shares([share.nulls[name] for share in shares]))
        nulls[name] = join_folds(outcome, tests, plan.donors, joined)
    return folds, nulls


def cross_validate(study: Study, partitions: list[Array], runner: Runner) -> CrossValidation:
    # The nulls are cut only as finely as there are workers to feed.
    shares = ceil(runner.workers / sum(fold_of.max() + 1 for fold_of in partitions))
    cohort_splits = _cohort_splits(study, partitions[0])
    plans = [
        _plan_repeat(study, repeat, fold_of, shares, nulls_only=bool(cohort_splits))
        for repeat, fold_of in enumerate(partitions)
    ]
    batch_splits = _batch_splits(study)
    tasks = []
    for plan in plans:
        for fold_tasks in plan.tasks:
            tasks += fold_tasks
    tasks += [FoldTask(split, first_repeat=True) for split in cohort_splits]
    tasks += [FoldTask(split) for split in batch_splits.values()]
    if study.device == "gpu" and study.shared_space is None and not study.recipe.autoencoder.is_sparse:
        tasks = train_in_one_batch(study, tasks)

    steps = sum(task.steps for task in tasks)
    is_small = len(study.groups) <= _SMALL_STUDY
    results = iter(runner.map(run_fold, study, tasks, "Cross-validation and nulls", steps, mostly_python=is_small))

    repeats = []
    runs: dict[str, list[NullRuns]] = {}
    for plan in plans:
        folds, repeat_nulls = _collect_repeat(study.outcome, plan, results)
        repeats.append(folds)
        for name, own in repeat_nulls.items():
            runs.setdefault(name, []).append(own)
    nulls = {name: join_repeats(by_repeat) for name, by_repeat in runs.items()}
    if cohort_splits:
        repeats = [[result.fold for result in islice(results, len(cohort_splits)) if result.fold]]
    batch_folds = [result.fold for result in results if result.fold]
    return CrossValidation(study.outcome, repeats, nulls, dict(zip(batch_splits, batch_folds, strict=True)))
