"""Out-of-fold predictions, and how they meet what was observed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.performance import Curve, Diagnostics
from latentsig.analysis.common.replicates import by_patient, first_rows, without_replicates
from latentsig.analysis.discover.cross_validation import CrossValidation
from latentsig.analysis.discover.result import TraitRegression
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.stats.basics import correlation
from latentsig.stats.metrics import roc_curve


def _thresholds(validation: CrossValidation, sizes: list[int]) -> Array:
    """Each fold's own threshold, for its number of rows in `sizes`. NaN where calls need none."""
    outcome = validation.outcome
    by_fold = [kind_of(outcome).threshold(outcome.take(fold.split.train)) for fold in validation.folds]
    return np.repeat(np.array(by_fold, float), sizes)


def prediction_table(validation: CrossValidation, name: str, samples: Array) -> pd.DataFrame:
    outcome = validation.outcome
    kind = kind_of(outcome)
    rows, predictions = validation.pooled(name)
    sizes = [len(fold.split.test) for fold in validation.folds]
    running_number = np.repeat(np.arange(len(sizes)), sizes)
    repeat, fold = np.divmod(running_number, len(validation.repeats[0]))
    observed = outcome.codes if kind.has_levels else outcome.values
    columns = {"sample": samples[rows], "repeat": repeat + 1, "fold": fold + 1, "observed": observed[rows]}
    columns |= kind.score_columns(outcome.levels, predictions)
    calls = kind.calls(outcome.levels, predictions, _thresholds(validation, sizes))
    if calls is not None:
        columns["predicted"] = calls
    if outcome.event is not None:
        columns["event"] = outcome.event[rows].astype(int)
    return pd.DataFrame(columns)


def _patient_predictions(validation: CrossValidation, name: str) -> Array:
    """Fold after fold, one row for each patient and value."""
    parts = []
    for fold in validation.folds:
        _, means = by_patient(validation.outcome.take(fold.split.test), fold.predictions[name])
        parts.append(means)
    return np.vstack(parts)


def _side_by_side(validation: CrossValidation, name: str) -> Diagnostics:
    """All repeats in a row, since each call has its own fold's threshold; with an ROC curve for every model."""
    outcome = validation.outcome
    tested = [without_replicates(outcome.take(fold.split.test)).values for fold in validation.folds]
    patients = replace(outcome, values=np.concatenate(tested), patients=None)
    thresholds = _thresholds(validation, [len(values) for values in tested])
    diagnostics = kind_of(outcome).diagnose(patients, _patient_predictions(validation, name), None, thresholds)
    curves = []
    for model in validation.folds[0].predictions:
        scores = _patient_predictions(validation, model)[:, 0]
        curves.append(Curve(model, *roc_curve(patients.values == 1, scores)))
    return replace(diagnostics, curves=tuple(curves))


def diagnostics_of(validation: CrossValidation, name: str, samples: Array) -> Diagnostics:
    """From all repeats. Each patient counts once, with the mean of their out-of-fold scores."""
    kind = kind_of(validation.outcome)
    if kind.has_two_levels:
        return _side_by_side(validation, name)
    patients, predictions = by_patient(validation.outcome, np.mean(validation.by_repeat(name), axis=0))
    calls = kind.calls(patients.levels, predictions, None)
    found = kind.diagnose(patients, predictions, calls, None)
    marked = validation.outcome.patients
    return found.with_samples(samples if marked is None else samples[first_rows(marked, validation.outcome.values)])


def _regression_metrics(observed: Array, predicted: Array) -> dict[str, float]:
    error = observed - predicted
    return {
        "mse": np.mean(error**2),
        "explained_variance": 1 - error.var() / observed.var(),
        "r": float(correlation(observed, predicted)),
    }


def trait_regression(validation: CrossValidation, traits: Sequence[Trait], samples: Array) -> TraitRegression | None:
    """The first repeat's folds pooled, as in the paper. A feature set that is empty in any fold is left out."""
    folds = validation.repeats[0]
    rows = np.concatenate([fold.split.test for fold in folds])
    observed = {trait.name: trait.values[rows] for trait in traits}
    summaries = []
    tables = []
    for key in folds[0].traits:
        if not all(key in fold.traits for fold in folds):
            continue
        trait, features, model = key
        names = {"trait": trait, "features": features, "model": model}
        predicted = np.concatenate([fold.traits[key] for fold in folds])
        columns = {"sample": samples[rows], **names, "observed": observed[trait], "predicted": predicted}
        table = pd.DataFrame(columns).dropna()
        summaries.append(names | _regression_metrics(table["observed"].to_numpy(), table["predicted"].to_numpy()))
        tables.append(table)
    if not tables:
        return None
    return TraitRegression(pd.DataFrame(summaries), pd.concat(tables, ignore_index=True))
