"""The work on one fold, so that a worker holds one training matrix at a time."""

from dataclasses import dataclass, field, replace

from latentsig.analysis.common.dropout import dropout_cost
from latentsig.analysis.common.outcomes import metric_of
from latentsig.analysis.discover.baselines import baseline_predictions
from latentsig.analysis.discover.fit import FittedSignature, inner_scores, metrics_by_size
from latentsig.analysis.discover.nulls import FoldNulls, NullPlan, run_nulls
from latentsig.analysis.discover.scores import FittedScores, fit_scores
from latentsig.analysis.discover.study import Fold, Split, Study
from latentsig.analysis.discover.traits import RegressionKey, trait_predictions
from latentsig.analysis.programs.denoisers import train_in_batches
from latentsig.core.arrays import Array
from latentsig.core.parallel import checkpoint
from latentsig.models.jobs import Trained
from latentsig.models.predictor import predict

# For the progress bar: the rough cost of a fold, in random panels.
_FOLD_STEPS = 100


@dataclass(frozen=True)
class FoldTask:
    """Several tasks may share a fold's nulls; only the `main` one tests the scores themselves."""

    split: Split
    main: bool = True
    first_repeat: bool = False
    nulls: NullPlan = field(default_factory=NullPlan)
    trained: Trained | None = None

    @property
    def steps(self) -> int:
        return _FOLD_STEPS + self.nulls.steps


@dataclass(frozen=True)
class FoldResult:
    """`predictions` are by the name of the score or baseline. `genes` and `formula_genes` index the
    study's, and `dropout` is the fall in the metric for each share of importance lost. `formula_sums` are measured
    from the mean training sample's. For survival, the first repeat has `inner_scores` of the training samples."""

    split: Split
    genes: Array
    predictions: dict[str, Array]
    by_size: Array
    dropout: float
    traits: dict[RegressionKey, Array]
    formula_genes: Array
    formula_sums: Array
    inner_scores: Array | None


@dataclass(frozen=True)
class TaskResult:
    """`nulls` are by the name of the score."""

    fold: FoldResult | None
    nulls: dict[str, FoldNulls]


def _dropout(fold: Fold, fit: FittedSignature) -> float:
    def metric(x: Array) -> float:
        return metric_of(fold.test_outcome, predict(fit.predictor, x))

    typical = fold.training.data.x.take(fit.genes, axis=1).mean(axis=0)
    return dropout_cost(metric, fold.test_x[:, fit.genes], typical, fold.split.seed, fit.importance)


def _test_scores(fold: Fold, scores: FittedScores, first_repeat: bool) -> FoldResult:
    data = fold.training.data
    fit = scores.signature
    formula = scores.formula
    by_size = metrics_by_size(
        fit.ranked, data.x, fold.train_outcome, fold.test_x, fold.test_outcome, fold.study.recipe, fold.split.seed
    )
    outcome = fold.train_outcome
    needs_risks = first_repeat and outcome.event is not None and outcome.cohorts is None
    return FoldResult(
        split=fold.split,
        genes=data.latent_space.normaliser.kept[fit.genes],
        predictions=scores.predict(fold) | baseline_predictions(fold, fit),
        by_size=by_size,
        dropout=_dropout(fold, fit),
        traits=trait_predictions(fold, fit) if first_repeat else {},
        formula_genes=formula.columns,
        formula_sums=formula.centred_sums(fold.test_raw),
        inner_scores=inner_scores(fold.training, outcome, fold.study.recipe, fold.split.seed) if needs_risks else None,
    )


def run_fold(study: Study, task: FoldTask) -> TaskResult:
    checkpoint(_FOLD_STEPS)
    fold = Fold.of(study, task.split, task.trained)
    scores = fit_scores(fold.formula_data, fold.train_outcome, study.recipe, task.split.seed)
    result = _test_scores(fold, scores, task.first_repeat) if task.main else None
    return TaskResult(result, run_nulls(fold, scores, task.nulls))


def train_in_one_batch(study: Study, tasks: list[FoldTask]) -> list[FoldTask]:
    """A GPU trains all folds' dense autoencoders in about the time of one."""
    splits = {task.split.seed: task.split for task in tasks}
    jobs = [study.prepare(split.train, seed).job for seed, split in splits.items()]
    trained = dict(zip(splits, train_in_batches(jobs, study.device), strict=True))
    return [replace(task, trained=trained[task.split.seed]) for task in tasks]
