"""From the folds of an evaluation to the figures, tables and verdict that report it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from latentsig.analysis.common.diagnostics import called_levels, diagnose, score_columns
from latentsig.analysis.common.outcomes import TASKS, by_patient, score
from latentsig.analysis.common.performance import Curve, Diagnostics, Null, Performance
from latentsig.analysis.discover.baselines import COMBINED, COVARIATES, SIGNATURE
from latentsig.analysis.discover.cross_validation import CrossValidation, FoldResult, in_sample_order
from latentsig.analysis.discover.result import TraitRegression
from latentsig.analysis.discover.study import Study
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.signature import Verdict
from latentsig.stats.basics import correlation, exceedance
from latentsig.stats.metrics import cross_validated_interval, roc_curve


def fold_scores(study: Study, folds: list[FoldResult], model: str = SIGNATURE) -> Array:
    return np.array([score(study.outcome.take(fold.split.test), fold.predictions[model]) for fold in folds])


def _interval(study: Study, by_fold: Array) -> tuple[float, float, float]:
    return float(by_fold.mean()), *cross_validated_interval(by_fold, study.recipe.evaluation.folds)


def performance_of(study: Study, by_fold: Array) -> Performance:
    # Refitting adds to the variance, so the patients count as fewer than they would for a fixed score.
    share = 1 - 1 / study.recipe.evaluation.folds
    return TASKS[study.outcome.kind].performance(study.outcome, *_interval(study, by_fold), share)


def null_of(performance: Performance, values: Array) -> Null:
    """The headline figure against runs under chance. Each of those was cross-validated once, not as many times as the
    signature, so they scatter more than a like mean would, and p errs on the large side."""
    return Null(performance.value, values, exceedance(performance.value, values))


def verdict_of(permutation: Null, confounded: bool, panels: Null, alpha: float) -> Verdict:
    """A test with too few runs ever to be passed decides nothing, unless it is plainly failed."""
    if permutation.p > alpha:
        return "none" if permutation.exceeded else "untested"
    if confounded:
        return "confounded"
    if panels.share_as_good > alpha:
        return "not_specific"
    return "signature" if (len(panels.values) + 1) * alpha >= 1 else "untested"


def by_repeat(study: Study, folds: list[FoldResult], model: str = SIGNATURE) -> list[Array]:
    """Each repeat's predictions, in the order of the samples."""
    count = study.recipe.evaluation.folds
    repeats = [folds[start : start + count] for start in range(0, len(folds), count)]
    return [
        in_sample_order([fold.split.test for fold in repeat], [fold.predictions[model] for fold in repeat])
        for repeat in repeats
    ]


def _rows(study: Study, key: str, scores: dict[object, Array]) -> pd.DataFrame:
    found = {name: performance_of(study, by_fold) for name, by_fold in scores.items()}
    rows = [(name, one.value, one.low, one.high) for name, one in found.items()]
    return pd.DataFrame(rows, columns=[key, TASKS[study.outcome.kind].metric, "low", "high"])


def rival_table(study: Study, folds: list[FoldResult]) -> pd.DataFrame:
    return _rows(study, "model", {model: fold_scores(study, folds, model) for model in folds[0].predictions})


def size_table(study: Study, folds: list[FoldResult], candidates: int) -> pd.DataFrame:
    sizes = zip(study.recipe.ranking.sizes, np.array([fold.by_size for fold in folds]).T, strict=True)
    return _rows(study, "genes", {min(size, candidates): by_fold for size, by_fold in sizes})


def added_value(study: Study, folds: list[FoldResult]) -> Performance | None:
    """What genes add to the covariates, as a paired difference over folds."""
    if study.covariates is None:
        return None
    task, gains = TASKS[study.outcome.kind], fold_scores(study, folds, COMBINED) - fold_scores(study, folds, COVARIATES)
    return Performance(task.metric, task.label, 0.0, *_interval(study, gains))


def batch_table(study: Study, evaluation: CrossValidation, batch: Trait | None) -> pd.DataFrame | None:
    if batch is None or not evaluation.left_out:
        return None
    folds = list(evaluation.left_out.values())
    return pd.DataFrame(
        {
            "batch": [batch.levels[code] for code in evaluation.left_out],
            "samples": [len(fold.split.test) for fold in folds],
            TASKS[study.outcome.kind].metric: fold_scores(study, folds),
        }
    )


def threshold_of(known: Trait) -> float | None:
    """The training share of cases. For a calibrated probability, that maximises sensitivity plus specificity."""
    return float(known.values.mean()) if known.kind == "binary" else None


def pooled(folds: list[FoldResult], model: str = SIGNATURE) -> tuple[Array, Array]:
    """The test rows of these folds, and their predictions."""
    return np.concatenate([fold.split.test for fold in folds]), np.vstack([fold.predictions[model] for fold in folds])


def _thresholds(study: Study, folds: list[FoldResult]) -> Array:
    return np.concatenate(
        [np.full(len(f.split.test), threshold_of(study.outcome.take(f.split.train)) or 0.0) for f in folds]
    )


def prediction_table(study: Study, folds: list[FoldResult], samples: Array) -> pd.DataFrame:
    outcome, (rows, predictions) = study.outcome, pooled(folds)
    repeat, fold = np.divmod(
        np.repeat(np.arange(len(folds)), [len(f.split.test) for f in folds]), study.recipe.evaluation.folds
    )
    observed = outcome.codes[rows] if outcome.levels else outcome.values[rows]
    columns = {"sample": samples[rows], "repeat": repeat + 1, "fold": fold + 1, "observed": observed}
    columns |= score_columns(outcome.levels, predictions)
    if outcome.levels:
        columns["predicted"] = called_levels(outcome.kind, len(outcome.levels), predictions, _thresholds(study, folds))
    if outcome.event is not None:
        columns["event"] = outcome.event[rows].astype(int)
    return pd.DataFrame(columns)


def _two_class_diagnostics(study: Study, folds: list[FoldResult]) -> Diagnostics:
    """All repeats side by side, since each call has its own fold's threshold."""
    tested = [study.outcome.take(fold.split.test) for fold in folds]

    def patients_of(model: str) -> tuple[Array, Array]:
        parts = [by_patient(own, fold.predictions[model]) for own, fold in zip(tested, folds, strict=True)]
        return np.concatenate([own.values for own, _ in parts]), np.vstack([scores for _, scores in parts])

    values, scores = patients_of(SIGNATURE)
    sizes = [len(by_patient(own, own.values[:, None])[1]) for own in tested]
    thresholds = np.repeat(np.array([threshold_of(study.outcome.take(fold.split.train)) for fold in folds]), sizes)
    found = diagnose(replace(study.outcome, values=values, patients=None), scores, None, thresholds)
    curves = (Curve(model, *roc_curve(values == 1, patients_of(model)[1][:, 0])) for model in folds[0].predictions)
    return replace(found, curves=tuple(curves))


def diagnostics_of(study: Study, folds: list[FoldResult]) -> Diagnostics:
    """From all repeats. Each patient counts once, with the mean of their out-of-fold scores."""
    if study.outcome.kind == "binary":
        return _two_class_diagnostics(study, folds)
    outcome, predictions = by_patient(study.outcome, np.mean(by_repeat(study, folds), axis=0))
    calls = called_levels(outcome.kind, len(outcome.levels), predictions, None) if outcome.levels else None
    return diagnose(outcome, predictions, calls, None)


def trait_regression(study: Study, folds: list[FoldResult], samples: Array) -> TraitRegression | None:
    """Folds pooled, as in the paper. A feature set that is empty in any fold is left out."""
    folds, traits = folds[: study.recipe.evaluation.folds], {trait.name: trait for trait in study.traits}
    rows, scores, tables = pooled(folds)[0], [], []
    for key in (key for key in folds[0].traits if all(key in fold.traits for fold in folds)):
        names = dict(zip(("trait", "features", "model"), key, strict=True))
        observed, predicted = traits[key[0]].values[rows], np.concatenate([fold.traits[key] for fold in folds])
        table = pd.DataFrame({"sample": samples[rows], **names, "observed": observed, "predicted": predicted}).dropna()
        observed, predicted = table["observed"].to_numpy(), table["predicted"].to_numpy()
        error, r = observed - predicted, float(correlation(observed, predicted))
        scores.append(
            names | {"mse": np.mean(error**2), "explained_variance": 1 - error.var() / observed.var(), "r": r}
        )
        tables.append(table)
    return TraitRegression(pd.DataFrame(scores), pd.concat(tables, ignore_index=True)) if scores else None
