"""Nested cross-validation and its nulls, fold by fold, so that a worker holds one training matrix at a time."""

from dataclasses import dataclass, field, replace

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.parallel import Runner, checkpoint
from latentsig.core.seeds import derive, generator
from latentsig.models.predictor import predict
from latentsig.models.training import Trained, train_together
from latentsig.stats.resampling import matched_panels, permutations
from latentsig.workflows.fitting import Fit, fit_signature, scores_by_size
from latentsig.workflows.outcomes import score, split, targets_of
from latentsig.workflows.rivals import SIGNATURE, rival_predictions, trait_predictions
from latentsig.workflows.study import Fold, Split, Study

_DROPOUT_DRAWS, _DROPOUT_SHARE = 20, 0.25
_MOST_BATCHES_LEFT_OUT = 20
# For the progress bar: rough costs, in random panels.
_PERMUTATION_STEPS, _FOLD_STEPS = 10, 100


@dataclass(frozen=True)
class Work:
    """One task. `donors` holds the permutations to run under each null, and `panels` the random panels to score.
    Several tasks may share a fold's nulls; only the `main` one judges the signature."""

    split: Split
    main: bool = True
    first_repeat: bool = False
    donors: tuple[dict[int, Array], ...] = ()
    panels: range = range(0)
    trained: Trained | None = None


@dataclass(frozen=True)
class Judged:
    """One fold. `genes` index the study's; `dropout` is the fall in the metric for each share of importance lost."""

    split: Split
    genes: Array
    predictions: dict[str, Array]
    by_size: Array
    dropout: float
    traits: dict[tuple[str, str, str], Array]


@dataclass(frozen=True)
class Done:
    judged: Judged | None
    permuted: list[list[float]] = field(default_factory=list)
    panels: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Evaluation:
    """`folds` run repeat by repeat. The nulls are means over the first repeat's folds. `left_out` is by batch code."""

    folds: list[Judged]
    permuted: list[Array]
    panels: Array
    left_out: dict[int, Judged]


def _dropout(fold: Fold, fit: Fit) -> float:
    importance = fit.ranked.importance[: len(fit.genes)] + 1e-12
    x, typical = fold.test_x[:, fit.genes], fold.training.view.x[:, fit.genes].mean(axis=0)
    lost = generator(fold.split.seed, "dropout").random((_DROPOUT_DRAWS, len(typical))) < _DROPOUT_SHARE
    scores = [score(fold.hidden, predict(fit.predictor, np.where(mask, typical, x))) for mask in lost]
    share = float((lost @ importance).mean() / importance.sum())
    return (score(fold.hidden, fit.predict(fold.test_x)) - float(np.mean(scores))) / max(share, 1e-9)


def _judge(fold: Fold, fit: Fit, first_repeat: bool) -> Judged:
    view, recipe = fold.training.view, fold.study.recipe
    return Judged(
        fold.split,
        view.space.normaliser.kept[fit.genes],
        {SIGNATURE: fit.predict(fold.test_x), **rival_predictions(fold, fit)},
        scores_by_size(fit.ranked, view.x, fold.known, fold.test_x, fold.hidden, recipe, fold.split.seed),
        _dropout(fold, fit),
        trait_predictions(fold, fit) if first_repeat else {},
    )


def _permuted(fold: Fold, index: int, donors: Array) -> float:
    """All that sees labels, run again with each sample carrying its donor's."""
    checkpoint(_PERMUTATION_STEPS)
    outcome, (train, test) = fold.study.outcome, (donors[fold.split.train], donors[fold.split.test])
    fit = fit_signature(
        fold.training, outcome.take(train), fold.study.recipe, derive(fold.split.seed, "permuted", index)
    )
    return score(outcome.take(test), fit.predict(fold.test_x))


def _random_panels(fold: Fold, fit: Fit, wanted: range) -> list[float]:
    view, recipe, seed = fold.training.view, fold.study.recipe, fold.split.seed
    fitted, eligible = view.space.normaliser, np.flatnonzero(fold.training.eligible)
    means, deviations = fitted.centre + view.x.mean(axis=0) * fitted.spread, np.sqrt(view.squares) * fitted.spread
    places, count = eligible.searchsorted(fit.genes), recipe.evaluation.random_panels
    panels = eligible[matched_panels(means[eligible], deviations[eligible], places, count, generator(seed, "panels"))]
    scores, known, hidden = [], fold.known, fold.hidden
    for index in wanted:
        checkpoint(1)
        predictor = fit.rival(view.x.take(panels[index], axis=1), known, recipe, seed + index)
        scores.append(score(hidden, predict(predictor, fold.test_x.take(panels[index], axis=1))))
    return scores


def run_fold(study: Study, work: Work) -> Done:
    checkpoint(_FOLD_STEPS)
    fold = Fold.of(study, work.split, work.trained)
    fit = fit_signature(fold.training, fold.known, study.recipe, work.split.seed)
    return Done(
        _judge(fold, fit, work.first_repeat) if work.main else None,
        [[_permuted(fold, index, donors) for index, donors in null.items()] for null in work.donors],
        _random_panels(fold, fit, work.panels) if work.panels else [],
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


def evaluate(study: Study, folds: list[Array], blocks: Array | None, runner: Runner) -> Evaluation:
    """With `blocks` (a batch code a sample), a second permutation null keeps labels inside them."""
    settings, seed = study.recipe.evaluation, study.recipe.seed
    splits = [
        Split.of(fold_of == k, derive(seed, "fold", r, k))
        for r, fold_of in enumerate(folds)
        for k in range(settings.folds)
    ]
    cells = [folds[0]] if blocks is None else [folds[0], folds[0] + settings.folds * (blocks + 1)]
    labels = study.outcome.values
    nulls = [permutations(labels, study.groups, cell, settings.permutations, generator(seed, "null")) for cell in cells]

    # Each share refits its fold's label-free half, so the nulls are cut only as finely as there are workers to feed.
    shares = -(-runner.workers // settings.folds)

    def portion(count: int, share: int) -> range:
        return range(count * share // shares, count * (share + 1) // shares)

    works = [
        Work(
            first,
            main=share == 0,
            first_repeat=True,
            donors=tuple({i: null[i] for i in portion(settings.permutations, share)} for null in nulls),
            panels=portion(settings.random_panels, share),
        )
        for share in range(shares)
        for first in splits[: settings.folds]
    ]
    by_batch = _batch_splits(study)
    works += [Work(later) for later in (*splits[settings.folds :], *by_batch.values())]
    if study.device == "gpu" and study.space is None:
        works = train_in_one_batch(study, works)
    steps = sum(_FOLD_STEPS + _PERMUTATION_STEPS * sum(map(len, work.donors)) + len(work.panels) for work in works)
    done = runner.map(run_fold, study, works, "Cross-validation and nulls", steps)

    judged = [result.judged for result in done if result.judged]
    pieces = [done[k : shares * settings.folds : settings.folds] for k in range(settings.folds)]
    return Evaluation(
        judged[: len(splits)],
        [
            np.mean([[v for part in fold for v in part.permuted[i]] for fold in pieces], axis=0)
            for i in range(len(nulls))
        ],
        np.mean([[value for part in fold for value in part.panels] for fold in pieces], axis=0),
        dict(zip(by_batch, judged[len(splits) :], strict=True)),
    )


def train_in_one_batch(study: Study, works: list[Work]) -> list[Work]:
    """A GPU trains all folds' autoencoders in about the time of one."""
    splits = {work.split.seed: work.split for work in works}
    jobs = [study.prepare(one.train, seed).job for seed, one in splits.items()]
    trained = dict(zip(splits, train_together(jobs, study.device), strict=True))
    return [replace(work, trained=trained[work.split.seed]) for work in works]
