"""What every kind of outcome provides."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from latentsig.analysis.common.performance import Curve, Diagnostics, Performance
from latentsig.analysis.common.replicates import without_replicates
from latentsig.core.arrays import Array
from latentsig.core.cohort import Kind, Trait
from latentsig.stats.basics import correlation, ranks
from latentsig.stats.effect_sizes import Estimates, fit_slopes
from latentsig.stats.metrics import auroc_interval

_FEWEST_A_FOLD = 3
_QUANTILE_STRATA = 4
_HIGHEST_CORRELATION = 0.9999


def quantile_bins(values: Array, bins: int) -> Array:
    """Each value's bin, from 0, among `bins` of equal size."""
    return (ranks(values) * bins // (len(values) + 1)).astype(np.intp)


def unit_name(groups: Array) -> str:
    return "samples" if len(set(groups)) == len(groups) else "patients"


class OutcomeKind(ABC):
    """All that differs between kinds of outcome. The defaults suit one number per sample.

    Targets and predictions are samples x outputs.
    """

    name: ClassVar[Kind]
    # The metric: its key in tables, its name in prose, its value by chance, and the least that it can be.
    metric: ClassVar[str]
    label: ClassVar[str]
    chance: ClassVar[float]
    lowest: ClassVar[float] = 0.0

    has_levels: ClassVar[bool] = False
    # Two levels, told apart by one threshold or one contrast.
    has_two_levels: ClassVar[bool] = False
    # Any number of levels, which are only names.
    is_nominal: ClassVar[bool] = False
    # Neighbouring values are more alike than distant ones.
    is_graded: ClassVar[bool] = False
    # The values are measurements, which a regression can predict as they are.
    is_quantity: ClassVar[bool] = False
    predicts_probabilities: ClassVar[bool] = False
    # Predictions are pulled toward the mean, if the recipe asks for that.
    is_shrunk: ClassVar[bool] = False
    # Where there are no levels to call, the groups that `cut_points` part scores into.
    risk_groups: ClassVar[tuple[str, ...]] = ()

    # What `effects` measures.
    effect_label: ClassVar[str] = "Slope, in residual SDs of the gene"

    # The figure that shows the diagnostics' curves, and how to read it.
    curve_figure: ClassVar[str] = "roc"
    curve_reading: ClassVar[str] = "Curves nearer the top left corner separate better; the diagonal is chance."

    # Fitting

    def targets(self, trait: Trait) -> Array:
        return trait.values[:, None]

    def strata(self, trait: Trait) -> Array:
        """Codes that folds are balanced on."""
        return quantile_bins(trait.values, _QUANTILE_STRATA)

    def shortage(self, trait: Trait, groups: Array, folds: int) -> str | None:
        """Why these patients are too few to cross-validate, if they are."""
        needed = _FEWEST_A_FOLD * folds
        patients = len(set(groups))
        if patients < needed:
            return f"{folds}-fold cross-validation needs {needed} {unit_name(groups)}, and {patients} have a value"
        return None

    # Judging

    @abstractmethod
    def measure(self, trait: Trait, predictions: Array) -> float:
        """The metric, over these rows."""

    @abstractmethod
    def fixed_score_interval(self, trait: Trait, value: float, share: float) -> tuple[float, float]:
        """The 95% interval of a fixed score that reaches `value` on a `share` of these rows."""

    def performance(self, outcome: Trait, value: float, low: float, high: float, share: float = 1.0) -> Performance:
        """With the interval widened, if need be, to that of a fixed score tested on a `share` of these patients.

        Intervals from resampling shrink to nothing when a few samples happen to be told apart perfectly.
        """
        fixed_low, fixed_high = self.fixed_score_interval(without_replicates(outcome), value, share)
        low = max(min(low, fixed_low), self.lowest)
        high = min(max(high, fixed_high), 1.0)
        return Performance(self.metric, self.label, self.chance, float(value), low, high)

    def diagnose(self, trait: Trait, predictions: Array, calls: Array | None, thresholds: Array | None) -> Diagnostics:
        """`predictions` come from models that never saw these samples, as do the `calls` and `thresholds`."""
        return Diagnostics(scatter=Curve(trait.name, trait.values, predictions[:, 0]))

    # Pooling cohorts

    def stabilised(self, values: Array) -> Array:
        """The metric on a scale where its variance hardly depends on its value. For a correlation, Fisher's z."""
        return np.arctanh(np.clip(values, -_HIGHEST_CORRELATION, _HIGHEST_CORRELATION))

    def unstabilised(self, values: Array) -> Array:
        return np.tanh(values)

    def stabilised_variance(self, trait: Trait) -> float:
        """That of a fixed score's stabilised metric on these patients."""
        return 1 / max(len(trait.values) - 3, 1)

    def effects(self, logs: Array, trait: Trait) -> list[Estimates]:
        """Each gene's effect in one cohort, for each target."""
        return [fit_slopes(logs, target).standardised() for target in self.targets(trait).T]

    # From predictions to answers

    def threshold(self, training: Trait) -> float | None:
        """The score above which a sample is called a case, where calls go by one."""
        return None

    def calls(self, levels: tuple[str, ...], predictions: Array, thresholds: Array | float | None) -> Array | None:
        """The level that each prediction stands for."""
        return None

    def cut_points(self, training: Trait, held_out: Array) -> Array:
        """The scores at which a call or a risk group changes, given out-of-fold predictions."""
        return np.empty(0)

    def calibration(self, trait: Trait, predictions: Array) -> tuple[float, float] | None:
        """What turns a score into a probability, fitted on out-of-fold predictions."""
        return None

    def score_columns(self, levels: tuple[str, ...], predictions: Array) -> dict[str, Array]:
        """Predictions as columns of a table."""
        return {"score": predictions[:, 0]}

    # Interpreting

    def directions(self, x: Array, trait: Trait) -> Array:
        """How each column of `x` goes with the outcome, in words."""
        r = correlation(x, self.targets(trait))
        return np.where(r[:, 0] < 0, "down", "up")

    def effect_words(self, trait: Trait, target: int, rises: bool) -> str:
        """A gene's link with one of the targets, as a paper would put it."""
        return f"{'rises' if rises else 'falls'} with {trait.name}"

    def as_trait(self, outcome: Trait) -> Trait:
        """What units are drawn and tested against."""
        return outcome

    # Words

    def aim(self, trait: Trait) -> str:
        """What is predicted, as the object of a sentence."""
        return trait.name

    def census(self, trait: Trait) -> str:
        """Who has which outcome. A patient's samples with one value count once."""
        if trait.patients is None:
            return self.describe_values(trait)
        return f"by patient, {self.describe_values(without_replicates(trait))}"

    def describe_values(self, trait: Trait) -> str:
        return f"from {trait.values.min():g} to {trait.values.max():g}"

    def meaning(self, levels: tuple[str, ...]) -> str:
        """A sentence on what a high score means, or nothing where that is plain."""
        return ""

    def fitting_clause(self, shrink: bool) -> str:
        """What the sentence that describes the predictor ends with, before its full stop."""
        return ", shrunk by a slope from inner folds" if self.is_shrunk and shrink else ""

    def model_output(self) -> str:
        """The answer to TRIPOD+AI's item 15."""
        return "A score."


class JudgedByPairs(OutcomeKind):
    """A kind whose metric is the share of pairs that a score puts in the right order.

    Cohorts are pooled on arcsin(sqrt(metric)). Unlike the logit, that keeps a perfect cohort's weight.
    """

    chance = 0.5

    @abstractmethod
    def pair_sizes(self, trait: Trait) -> tuple[float, float]:
        """How many cases and controls would make an AUROC as sure as this metric."""

    def fixed_score_interval(self, trait: Trait, value: float, share: float) -> tuple[float, float]:
        cases, controls = self.pair_sizes(trait)
        return auroc_interval(value, share * cases, share * controls)

    def stabilised(self, values: Array) -> Array:
        return np.arcsin(np.sqrt(values))

    def unstabilised(self, values: Array) -> Array:
        return np.sin(np.clip(values, 0, np.pi / 2)) ** 2

    def stabilised_variance(self, trait: Trait) -> float:
        """At chance the transform has slope 1, and an AUROC the variance of Mann and Whitney's statistic."""
        cases, controls = self.pair_sizes(trait)
        return (cases + controls + 1) / (12 * cases * controls)
