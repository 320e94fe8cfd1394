"""Two classes: the second level is the case."""

import numpy as np
import pandas as pd

from latentsig.analysis.common.calibration import fit_calibration
from latentsig.analysis.common.outcomes.base import JudgedByPairs, quantile_bins
from latentsig.analysis.common.outcomes.levels import OutcomeWithLevels, class_sizes, confusion_table
from latentsig.analysis.common.performance import Curve, Decision, Diagnostics
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.stats.metrics import auroc, roc_curve

_CALIBRATION_BINS = 5


def _decision(cases: Array, scores: Array, thresholds: Array) -> Decision:
    called = scores > thresholds
    binned = pd.DataFrame({"predicted": scores, "observed": cases}).groupby(quantile_bins(scores, _CALIBRATION_BINS))
    return Decision(
        threshold=float(thresholds.mean()),
        sensitivity=float(called[cases].mean()),
        specificity=float(1 - called[~cases].mean()),
        brier=float(np.mean((scores - cases) ** 2)),
        calibration=binned.mean().reset_index(drop=True),
    )


class BinaryOutcome(OutcomeWithLevels, JudgedByPairs):
    name = "binary"
    metric = "auroc"
    label = "AUROC"
    has_two_levels = True
    predicts_probabilities = True
    effect_label = "Hedges' g"

    def measure(self, trait: Trait, predictions: Array) -> float:
        return auroc(trait.values == 1, predictions[:, 0])

    def pair_sizes(self, trait: Trait) -> tuple[float, float]:
        return class_sizes(trait)

    def diagnose(self, trait: Trait, predictions: Array, calls: Array | None, thresholds: Array | None) -> Diagnostics:
        cases = trait.values == 1
        scores = predictions[:, 0]
        curve = Curve("signature", *roc_curve(cases, scores))
        decision = None if thresholds is None else _decision(cases, scores, thresholds)
        return Diagnostics((curve,), confusion_table(trait, calls), decision=decision)

    def threshold(self, training: Trait) -> float:
        """The training share of cases. For a calibrated probability, that maximises sensitivity plus specificity."""
        return float(training.values.mean())

    def calls(self, levels: tuple[str, ...], predictions: Array, thresholds: Array | float | None) -> Array:
        return (predictions[:, 0] > thresholds).astype(int)

    def cut_points(self, training: Trait, held_out: Array) -> Array:
        return np.array([self.threshold(training)])

    def calibration(self, trait: Trait, predictions: Array) -> tuple[float, float]:
        return fit_calibration(trait.values == 1, predictions[:, 0])

    def effect_words(self, trait: Trait, target: int, rises: bool) -> str:
        return f"{'higher' if rises else 'lower'} in {trait.levels[1]}"

    def aim(self, trait: Trait) -> str:
        return f"{trait.name} ({trait.levels[1]} against {trait.levels[0]})"

    def meaning(self, levels: tuple[str, ...]) -> str:
        return f"Higher scores mean {levels[-1]}."

    def model_output(self) -> str:
        return "A sample is called a case if its score exceeds the proportion of cases in training."
