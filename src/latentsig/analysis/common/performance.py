"""How well a score predicts, in the terms that several analyses share."""

from dataclasses import dataclass, replace

import pandas as pd

from latentsig.core.arrays import Array
from latentsig.stats.basics import exceedance


@dataclass(frozen=True)
class Performance:
    """`metric` is auroc, spearman, r2 or c_index; `label` is its name in prose. The interval is 95%."""

    metric: str
    label: str
    chance: float
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Null:
    """A metric under chance, beside the `observed` one."""

    observed: float
    values: Array
    p: float

    @staticmethod
    def of(observed: float, values: Array) -> "Null":
        return Null(observed, values, exceedance(observed, values))

    @property
    def exceeded(self) -> bool:
        """Whether any run under chance did as well."""
        return self.share_as_good > 0

    @property
    def share_as_good(self) -> float:
        return float((self.values >= self.observed - 1e-12).mean()) if len(self.values) else 0.0


@dataclass(frozen=True)
class Confounding:
    """`table` has a row for each column that was tested. Of those that can decide the verdict, `columns` explain the
    most, and `given` tests the score with them held fixed. `clinical` are other columns that explain the signal."""

    table: pd.DataFrame
    columns: tuple[str, ...]
    given: Null | None
    confounded: bool
    clinical: tuple[str, ...]


@dataclass(frozen=True)
class Curve:
    """`samples` names the points, where each is one."""

    name: str
    x: Array
    y: Array
    samples: Array | None = None


@dataclass(frozen=True)
class Decision:
    """Two classes: calls at a threshold that was set on training data, and how well scores serve as probabilities."""

    threshold: float
    sensitivity: float
    specificity: float
    brier: float
    calibration: pd.DataFrame


@dataclass(frozen=True)
class Hazard:
    """Cox hazard ratio for one SD of the score, with its 95% interval."""

    ratio: float
    low: float
    high: float


@dataclass(frozen=True)
class Diagnostics:
    """What suits the kind of outcome: ROC or Kaplan-Meier `curves`, a `confusion` table, predicted against observed."""

    curves: tuple[Curve, ...] = ()
    confusion: pd.DataFrame | None = None
    scatter: Curve | None = None
    decision: Decision | None = None
    hazard: Hazard | None = None

    def with_samples(self, samples: Array) -> "Diagnostics":
        """With the points of the scatter named."""
        return replace(self, scatter=replace(self.scatter, samples=samples)) if self.scatter else self

    @property
    def error_rates(self) -> tuple[float, float] | None:
        """The share of wrong calls, and the share if the most common level were always called."""
        if self.confusion is None:
            return None
        counts = self.confusion.to_numpy()
        wrong = 1 - counts.trace() / counts.sum()
        wrong_by_majority = 1 - counts.sum(axis=1).max() / counts.sum()
        return float(wrong), float(wrong_by_majority)
