"""Nested cross-validation and its nulls, fold by fold, so that a worker holds one training matrix at a time."""

from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from latentsig.analysis.common.confounders import OutOfFoldScores
from latentsig.analysis.common.outcomes import score, split, targets_of
from latentsig.analysis.discover.baselines import SIGNATURE, rival_predictions, trait_predictions
from latentsig.analysis.discover.fit import FittedSignature, fit_signature, scores_by_size
from latentsig.analysis.discover.study import Fold, Split, Study
from latentsig.core.arrays import Array
from latentsig.core.parallel import Runner, checkpoint
from latentsig.core.seeds import derive, generator
from latentsig.models.predictor import predict
from latentsig.models.training import Trained, train_together
from latentsig.stats.resampling import matched_panels, permutations

_DROPOUT_DRAWS, _DROPOUT_SHARE = 20, 0.25
_MOST_BATCHES_LEFT_OUT = 20
# For the progress bar: rough costs, in random panels.
_PERMUTATION_STEPS, _FOLD_STEPS = 10, 100


@dataclass(frozen=True)
class FoldTask:
    """One task. `donors` holds the permutations to run, and `panels` the random panels to score, out of the fold's
    `panel_count`. Several tasks may share a fold's nulls; only the `main` one judges the signature."""

    split: Split
    main: bool = True
    first_repeat: bool = False
    donors: dict[int, Array] = field(default_factory=dict)
    panels: range = range(0)
    panel_count: int = 0
    trained: Trained | None = None


@dataclass(frozen=True)
class FoldResult:
    """One fold. `genes` index the study's; `dropout` is the fall in the metric for each share of importance lost."""

    split: Split
    genes: Array
    predictions: dict[str, Array]
    by_size: Array
    dropout: float
    traits: dict[tuple[str, str, str], Array]


@dataclass(frozen=True)
class TaskResult:
    """`permuted` holds the test samples' predictions under each permutation, and `panels` each panel's metric."""

    judged: FoldResult | None
    permuted: list[Array]
    panels: list[float]


@dataclass(frozen=True)
class CrossValidation:
    """`folds` run repeat by repeat. Each run under a null uses one repeat's folds, and the repeats take turns.
    `permuted` and `panels` are those runs' mean metrics. `left_out` is by batch code."""

    folds: list[FoldResult]
    shuffled: list[OutOfFoldScores]
    permuted: Array
    panels: Array
    left_out: dict[int, FoldResult]


def _dropout(fold: Fold, fit: FittedSignature) -> float:
    importance = fit.ranked.importance[: len(fit.genes)] + 1e-12
    x, typical = fold.test_x[:, fit.genes], fold.training.view.x[:, fit.genes].mean(axis=0)
    lost = generator(fold.split.seed, "dropout").random((_DROPOUT_DRAWS, len(typical))) < _DROPOUT_SHARE
    scores = [score(fold.hidden, predict(fit.predictor, np.where(mask, typical, x))) for mask in lost]
    share = float((lost @ importance).mean() / importance.sum())
    return (score(fold.hidden, fit.predict(fold.test_x)) - float(np.mean(scores))) / max(share, 1e-9)


def _judge(fold: Fold, fit: FittedSignature, first_repeat: bool) -> FoldResult:
    view, recipe = fold.training.view, fold.study.recipe
    return FoldResult(
        fold.split,
        view.space.normaliser.kept[fit.genes],
        {SIGNATURE: fit.predict(fold.test_x), **rival_predictions(fold, fit)},
        scores_by_size(fit.ranked, view.x, fold.known, fold.test_x, fold.hidden, recipe, fold.split.seed),
        _dropout(fold, fit),
        trait_predictions(fold, fit) if first_repeat else {},
    )


def _permuted(fold: Fold, index: int, donors: Array) -> Array:
    """All that sees labels, run again with each sample carrying its donor's."""
    checkpoint(_PERMUTATION_STEPS)
    known = fold.study.outcome.take(donors[fold.split.train])
    fit = fit_signature(fold.training, known, fold.study.recipe, derive(fold.split.seed, "permuted", index))
    return fit.predict(fold.test_x)


def _random_panels(fold: Fold, fit: FittedSignature, wanted: range, count: int) -> list[float]:
    view, recipe, seed = fold.training.view, fold.study.recipe, fold.split.seed
    fitted, eligible = view.space.normaliser, np.flatnonzero(fold.training.eligible)
    means, deviations = fitted.centre + view.x.mean(axis=0) * fitted.spread, np.sqrt(view.squares) * fitted.spread
    places = eligible.searchsorted(fit.genes)
    panels = eligible[matched_panels(means[eligible], deviations[eligible], places, count, generator(seed, "panels"))]
    scores, known, hidden = [], fold.known, fold.hidden
    for index in wanted:
        checkpoint(1)
        predictor = fit.rival(view.x.take(panels[index], axis=1), known, recipe, seed + index)
        scores.append(score(hidden, predict(predictor, fold.test_x.take(panels[index], axis=1))))
    return scores


def run_fold(study: Study, work: FoldTask) -> TaskResult:
    checkpoint(_FOLD_STEPS)
    fold = Fold.of(study, work.split, work.trained)
    fit = fit_signature(fold.training, fold.known, study.recipe, work.split.seed)
    return TaskResult(
        _judge(fold, fit, work.first_repeat) if work.main else None,
        [_permuted(fold, index, donors) for index, donors in work.donors.items()],
        _random_panels(fold, fit, work.panels, work.panel_count) if work.panels else [],
    )


def repeated_folds(study: Study) -> list[Array]:
    """Each sample's fold, for each repeat."""
    settings, seed = study.recipe.evaluation, study.recipe.seed
    return [
        split(study.outcome, study.groups, settings.folds, generator(seed, "folds", r)) for r in range(settings.repeats)
    ]


def _batch_splits(study: Study) -> dict[int, Split]:
    """The largest batches in which the metric is defined. Their patients' other samples leave training too."""
    if study.batches is None:
        return {}
    splits, outcome = {}, study.outcome
    sizes = np.bincount(study.batches[study.batches >= 0])
    for batch in np.argsort(-sizes, kind="stable")[:_MOST_BATCHES_LEFT_OUT]:
        test = np.flatnonzero(study.batches == batch)
        train = np.flatnonzero(~np.isin(study.groups, study.groups[test]))
        sides = outcome.take(train), outcome.take(test)
        if all(
            len(side.values) > 3 and np.ptp(side.values) > 0 and np.isfinite(score(side, targets_of(side)))
            for side in sides
        ):
            splits[int(batch)] = Split(train, test, derive(study.recipe.seed, "batch", batch))
    return splits


def _portion(count: int, share: int, shares: int) -> range:
    return range(count * share // shares, count * (share + 1) // shares)


def _repeat_works(study: Study, repeat: int, fold_of: Array, donors: Array, shares: int) -> list[FoldTask]:
    """Fold by fold. Each share refits its fold's label-free half."""
    settings = study.recipe.evaluation
    panels = len(_portion(settings.random_panels, repeat, settings.repeats))
    return [
        FoldTask(
            Split.of(fold_of == k, derive(study.recipe.seed, "fold", repeat, k)),
            main=share == 0,
            first_repeat=repeat == 0,
            donors={i: donors[i] for i in _portion(len(donors), share, shares)},
            panels=_portion(panels, share, shares),
            panel_count=panels,
        )
        for k in range(settings.folds)
        for share in range(shares)
    ]


def in_sample_order(tests: list[Array], predictions: list[Array]) -> Array:
    """One repeat's predictions, from each fold's test rows and their own."""
    return np.vstack(predictions)[np.argsort(np.concatenate(tests))]


def evaluate(study: Study, folds: list[Array], runner: Runner) -> CrossValidation:
    settings, outcome = study.recipe.evaluation, study.outcome
    # The nulls are cut only as finely as there are workers to feed.
    shares = -(-runner.workers // (settings.folds * settings.repeats))
    donors, works = [], []
    for repeat, fold_of in enumerate(folds):
        count = len(_portion(settings.permutations, repeat, settings.repeats))
        random = generator(study.recipe.seed, "null", repeat)
        donors.append(permutations(outcome.values, study.groups, fold_of, count, random))
        works += _repeat_works(study, repeat, fold_of, donors[-1], shares)
    by_batch = _batch_splits(study)
    works += [FoldTask(split) for split in by_batch.values()]
    if study.device == "gpu" and study.space is None:
        works = train_in_one_batch(study, works)
    steps = sum(_FOLD_STEPS + _PERMUTATION_STEPS * len(work.donors) + len(work.panels) for work in works)
    done = iter(runner.map(run_fold, study, works, "Cross-validation and nulls", steps))

    judged, shuffled, permuted, panels = list[FoldResult](), [], [], []
    for own_donors, fold_of in zip(donors, folds, strict=True):
        by_fold = [list(islice(done, shares)) for _ in range(settings.folds)]
        tests = [np.flatnonzero(fold_of == k) for k in range(settings.folds)]
        judged += [part.judged for parts in by_fold for part in parts if part.judged]
        panels.append(np.mean([[value for part in parts for value in part.panels] for parts in by_fold], axis=0))
        predictions = [[one for part in parts for one in part.permuted] for parts in by_fold]
        for rows, *own in zip(own_donors, *predictions, strict=True):
            run = OutOfFoldScores(outcome.take(rows), in_sample_order(tests, own))
            shuffled.append(run)
            permuted.append(np.mean([score(run.outcome.take(test), run.scores[test]) for test in tests]))
    left_out = dict(zip(by_batch, (part.judged for part in done if part.judged), strict=True))
    return CrossValidation(judged, shuffled, np.array(permuted), np.concatenate(panels), left_out)


def train_in_one_batch(study: Study, works: list[FoldTask]) -> list[FoldTask]:
    """A GPU trains all folds' autoencoders in about the time of one."""
    splits = {work.split.seed: work.split for work in works}
    jobs = [study.prepare(one.train, seed).job for seed, one in splits.items()]
    trained = dict(zip(splits, train_together(jobs, study.device), strict=True))
    return [replace(work, trained=trained[work.split.seed]) for work in works]
