"""A signature's formula in a new cohort: its sums, where its cuts lie there, and how far to trust them."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.predict.alignment import Aligned
from latentsig.analysis.predict.scale import is_centred
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError
from latentsig.core.signature import COVERAGE_FLOOR, Formula, Signature
from latentsig.genes.crosswalk import gathered
from latentsig.models.formula import formula_logs, unexplained_scatter, weight_covered, weighted_sums

# With controls, the cut lies above their mean by the larger of so many SDs and this share of the classes' gap.
_CUT_SDS = 0.85
_CUT_GAP = 0.25
# A sample is unlike training if its sum lies so many SDs beyond every class, or its genes scatter so many times more
# than training samples do, and by more doublings than platforms do.
_OUTLYING_SDS = 4
_OUTLYING_SCATTER = 4
_PLATFORM_SCATTER = 3
# A batch's case mix is not the training one if its mean lies so many standard errors away, or the second many while
# its sums have under this share of their SD in training.
_PLAINLY_LOPSIDED = 3
_LOPSIDED = 1.0
_NARROW = 0.9


@dataclass(frozen=True)
class AppliedFormula:
    """`logs` are the samples' values of the formula's genes. `sums` is NaN for a sample that has too few of them.

    The cohort is `centred` if it holds ratios or z-scores.
    """

    formula: Formula
    logs: Array
    sums: Array
    coverage: Array
    centred: bool

    @property
    def scored(self) -> Array:
        return np.asarray(~np.isnan(self.sums).any(axis=1))

    @property
    def found(self) -> Array:
        return np.asarray(~np.isnan(self.logs).all(axis=0))

    @property
    def has_levels(self) -> bool:
        """Whether sums here can be compared with those of training."""
        return not self.centred and not self.formula.centred


def apply_formula(signature: Signature, aligned: Aligned, cohort: Cohort) -> AppliedFormula | None:
    formula = signature.formula
    if formula is None:
        return None
    places = [aligned.places[place] for place in formula.places]
    logs = formula_logs(gathered(cohort.values[:], places, summed=cohort.scale == "counts"), cohort.scale)
    centred = is_centred(signature, cohort, aligned.places)
    expected = np.zeros(len(places)) if centred else formula.means
    sums = weighted_sums(logs, formula.weights, expected)
    coverage = weight_covered(logs, formula.weights)
    sums[coverage < COVERAGE_FLOOR] = np.nan
    return AppliedFormula(formula, logs, sums, coverage, centred)


@dataclass(frozen=True)
class Anchor:
    """What this laboratory adds to each sum, and each sample's standard error of that, as samples x outputs.

    Without an `absolute` anchor, sums only rank the samples.
    """

    offset: Array
    error: Array
    absolute: bool


def _platform_error(formula: Formula, logs: Array) -> Array:
    """If the genes lie off their training levels in ways that the formula does not measure, they lie about as far off
    in the way that it does."""
    scatter = unexplained_scatter(logs, formula.pattern, formula.means)
    excess = np.sqrt(np.maximum(scatter**2 - formula.scatter**2, 0))
    return np.outer(excess, np.linalg.norm(formula.weights, axis=0))


def training_anchor(applied: AppliedFormula) -> Anchor:
    """The cuts of training, for each sample on its own."""
    formula = applied.formula
    offset = -formula.centre if applied.centred else np.zeros(len(formula.centre))
    return Anchor(offset, _platform_error(formula, applied.logs), applied.has_levels)


def cohort_anchor(applied: AppliedFormula) -> Anchor:
    """The cohort's mean stands for the training mean."""
    sums = applied.sums[applied.scored]
    error = np.tile(applied.formula.overall / np.sqrt(len(sums)), (len(applied.sums), 1))
    return Anchor(sums.mean(axis=0) - applied.formula.centre, error, absolute=True)


def control_anchor(applied: AppliedFormula, controls: Array, source: str) -> Anchor:
    """The `controls` stand for the outcome's first level."""
    formula = applied.formula
    sums = applied.sums[controls & applied.scored]
    if not len(sums):
        raise InputError(f"{source}: no control has enough of the formula's genes. Check --controls.")
    spread = formula.within
    if len(sums) > 1:
        # The controls show this platform's dynamic range, but are too few to be believed alone.
        spread = np.sqrt((formula.within**2 + sums.var(axis=0, ddof=1)) / 2)
    expected = formula.level_means[0]
    if len(formula.level_means) == 2:
        # Cases lie nearer the controls in another laboratory than in training, so the midpoint would miss them.
        gap = formula.level_means[1] - formula.level_means[0]
        expected = formula.cuts - np.maximum(_CUT_SDS * spread, _CUT_GAP * gap)
    error = np.tile(spread / np.sqrt(len(sums)), (len(applied.sums), 1))
    return Anchor(sums.mean(axis=0) - expected, error, absolute=True)


def is_lopsided(applied: AppliedFormula) -> bool:
    """Whether the cohort's case mix seems far from the training one, by more than its platform would explain."""
    formula = applied.formula
    sums = applied.sums[applied.scored]
    if not applied.has_levels or len(sums) < 2:
        return False
    profile = np.ma.masked_invalid(applied.logs[applied.scored]).mean(axis=0).filled(np.nan)
    scatter = unexplained_scatter(profile[None], formula.pattern, formula.means)
    platform = scatter * np.linalg.norm(formula.weights, axis=0)
    error = np.sqrt(platform**2 + formula.overall**2 / len(sums)) + 1e-12
    z = np.abs(sums.mean(axis=0) - formula.centre) / error
    narrow = sums.std(axis=0, ddof=1) < _NARROW * formula.overall
    return bool((z > np.where(narrow, _LOPSIDED, _PLAINLY_LOPSIDED)).any())


def unlike_training(applied: AppliedFormula, anchor: Anchor) -> Array:
    """The samples that resemble no class: by their sum, or by the pattern of their genes."""
    formula = applied.formula
    if not anchor.absolute:
        return np.zeros(len(applied.sums), bool)
    centres = formula.level_means if len(formula.level_means) else formula.centre[None]
    reach = _OUTLYING_SDS * np.hypot(formula.within, anchor.error)
    sums = applied.sums - anchor.offset
    beyond = ((sums < centres.min(axis=0) - reach) | (sums > centres.max(axis=0) + reach)).any(axis=1)
    if not applied.has_levels:
        return np.asarray(beyond)
    scatter = unexplained_scatter(applied.logs, formula.pattern, formula.means)
    flat = np.ma.masked_invalid(applied.logs).std(axis=1).filled(0) < formula.means.std() / _OUTLYING_SCATTER
    return np.asarray(beyond | flat | (scatter > max(_OUTLYING_SCATTER * formula.scatter, _PLATFORM_SCATTER)))
