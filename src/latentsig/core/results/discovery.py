"""Results of finding a signature, and of applying one."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe
from latentsig.core.results.biology import Enrichment, Neighbourhood
from latentsig.core.results.units import Associations, Heatmap
from latentsig.core.signature import Signature

Verdict = Literal["signature", "not_specific", "confounded", "none", "untested"]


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
    name: str
    x: Array
    y: Array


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

    @property
    def error_rates(self) -> tuple[float, float] | None:
        """The share of wrong calls, and the share if the most common level were always called."""
        if self.confusion is None:
            return None
        counts = self.confusion.to_numpy()
        return float(1 - counts.trace() / counts.sum()), float(1 - counts.sum(axis=1).max() / counts.sum())


@dataclass(frozen=True)
class TraitRegression:
    scores: pd.DataFrame
    predictions: pd.DataFrame


@dataclass(frozen=True)
class Biology:
    """What the final model's units and genes mean. `weights` is genes x kept units; `overlap` counts their top
    genes."""

    units: pd.DataFrame
    associated: Associations | None
    heatmap: Heatmap | None
    weights: pd.DataFrame
    signs: dict[str, int]
    overlap: dict[str, int]
    unit_enrichment: Enrichment | None
    gene_enrichment: Enrichment | None
    top_gene_enrichment: Enrichment | None
    network: Neighbourhood | None


@dataclass(frozen=True, repr=False, eq=False)
class Discovery:
    """`performance` is always the nested mean over folds. `batch` is the column that the user named."""

    verdict: Verdict
    performance: Performance
    signature: pd.DataFrame
    predictions: pd.DataFrame
    model: Signature
    outcome: Trait
    recipe: Recipe
    patients: int
    genes_measured: int
    permutation: Null
    random_panels: Null
    guide: str | None
    batch: str | None
    confounding: Confounding
    batches_left_out: pd.DataFrame | None
    rivals: pd.DataFrame
    added_value: Performance | None
    paper_style: pd.DataFrame | None
    panel_sizes: pd.DataFrame
    candidates: pd.DataFrame
    substitutes: pd.DataFrame
    diagnostics: Diagnostics
    regression: TraitRegression | None
    biology: Biology

    @property
    def paper_style_value(self) -> float | None:
        """The signature's metric by the paper's optimistic protocol, where the recipe ran it."""
        table = self.paper_style
        return (
            None
            if table is None
            else float(table[self.performance.metric][table["features"] == "signature genes"].mean())
        )


@dataclass(frozen=True)
class Validation:
    """A signature against the outcomes of a new cohort. `random_panels` were cross-validated within that cohort."""

    outcome: Trait
    performance: Performance
    diagnostics: Diagnostics
    random_panels: Null | None


@dataclass(frozen=True, repr=False, eq=False)
class Prediction:
    """`coverage` is the share of the signature's importance that the new data measure."""

    scores: pd.DataFrame
    genes: pd.DataFrame
    model: Signature
    coverage: float
    expected_loss: float
    adapted: bool
    validation: Validation | None
