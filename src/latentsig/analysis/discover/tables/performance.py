"""The cross-validated metric by model, by panel size and by batch."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.performance import Performance
from latentsig.analysis.discover.baselines import COMBINED, COVARIATES
from latentsig.analysis.discover.cross_validation import CrossValidation
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait


def _table(validation: CrossValidation, key: str, metrics: dict[object, Array]) -> pd.DataFrame:
    rows = []
    for name, by_fold in metrics.items():
        performance = validation.performance(by_fold)
        rows.append((name, performance.value, performance.low, performance.high))
    return pd.DataFrame(rows, columns=[key, kind_of(validation.outcome).metric, "low", "high"])


def rival_table(validation: CrossValidation, first: str) -> pd.DataFrame:
    names = sorted(validation.folds[0].predictions, key=lambda name: name != first)
    return _table(validation, "model", {name: validation.metrics(name) for name in names})


def size_table(validation: CrossValidation, sizes: Sequence[int], candidates: int) -> pd.DataFrame:
    by_size = np.array([fold.by_size for fold in validation.folds]).T
    reached = [min(size, candidates) for size in sizes]
    return _table(validation, "genes", dict(zip(reached, by_size, strict=True)))


def added_value(validation: CrossValidation) -> Performance | None:
    """What genes add to the covariates, as a paired difference over folds."""
    if COVARIATES not in validation.folds[0].predictions:
        return None
    kind = kind_of(validation.outcome)
    gains = validation.metrics(COMBINED) - validation.metrics(COVARIATES)
    low, high = validation.interval(gains)
    return Performance(kind.metric, kind.label, 0.0, float(gains.mean()), low, high)


def batch_table(validation: CrossValidation, name: str, batch: Trait | None) -> pd.DataFrame | None:
    """The named score in each batch that was left out."""
    if batch is None or not validation.left_out:
        return None
    folds = validation.left_out.values()
    return pd.DataFrame(
        {
            "batch": [batch.levels[code] for code in validation.left_out],
            "samples": [len(fold.split.test) for fold in folds],
            kind_of(validation.outcome).metric: [validation.metric_in(fold, name) for fold in folds],
        }
    )
