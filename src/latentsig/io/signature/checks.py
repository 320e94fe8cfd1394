"""Checks that a loaded signature is consistent. Compiled loops trust their indices, so none may be out of range."""

import sys
from dataclasses import dataclass
from typing import get_args

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.cohort import Kind
from latentsig.core.fitted import Encoder, Forest, Predictor, StageModel
from latentsig.core.signature import Formula, Reference, RiskCurve, Saved, Signature, UnitModel


@dataclass(frozen=True)
class _KindRules:
    """What a signature for one kind of outcome holds."""

    level_counts: range = range(1)
    has_threshold: bool = False
    output_per_level: bool = False
    allows_stage_model: bool = False
    risk_cuts: int = 0


_SEVERAL = range(3, sys.maxsize)
_RULES: dict[Kind, _KindRules] = dict.fromkeys(get_args(Kind), _KindRules())
_RULES["binary"] = _KindRules(range(2, 3), has_threshold=True)
_RULES["classes"] = _KindRules(_SEVERAL, output_per_level=True)
_RULES["ordered"] = _KindRules(_SEVERAL, allows_stage_model=True)
_RULES["survival"] = _KindRules(risk_cuts=2)


def _require(holds: object, part: str) -> None:
    if not holds:
        raise ValueError(f"its {part} is inconsistent")


def _finite(array: Array, *shape: int) -> bool:
    return array.shape == shape and array.dtype.kind == "f" and bool(np.isfinite(array).all())


def _indices(array: Array, bound: int) -> bool:
    return array.ndim == 1 and array.dtype.kind in "iu" and len(array) > 0 and array.min() >= 0 and array.max() < bound


def _check_forest(forest: Forest, features: int, outputs: int) -> None:
    nodes = len(forest.left)
    types = [array.dtype for array in forest.arrays]
    _require(types == [np.uint32, np.uint32, np.float32, np.uint32, np.float32], "forest")
    _require(_indices(forest.roots, nodes), "forest")
    _require(_indices(forest.feature, features), "forest")
    _require(_indices(forest.left, nodes), "forest")
    _require(forest.feature.shape == forest.threshold.shape == (nodes,), "forest")
    _require(_finite(forest.value, nodes, outputs), "forest")
    # Children come after their parent, so every walk ends; and nothing exceeds a leaf's threshold.
    own = np.arange(nodes)
    inner = (forest.left > own) & (forest.left < nodes - 1) & np.isfinite(forest.threshold)
    leaf = (forest.left == own) & (forest.threshold == np.inf)
    _require((inner | leaf).all(), "forest")


def _check_predictor(model: Predictor, features: int, outputs: int) -> None:
    _check_forest(model.forest, features, outputs)
    _require(_finite(model.linear.weights, features, outputs), "linear model")
    _require(_finite(model.linear.intercept, outputs), "linear model")
    _require(0 <= model.linear_share <= 1, "linear model")


def _checked_outputs(encoder: Encoder, width: int) -> int:
    _require(encoder.layers, "encoder")
    for weights, bias in encoder.layers:
        _require(_finite(weights, width, bias.size), "encoder")
        _require(_finite(bias, bias.size), "encoder")
        width = bias.size
    return width


def _check_stages(model: StageModel, width: int, levels: int) -> None:
    _require(_finite(model.directions, width), "stage model")
    _require(_finite(model.weights, _checked_outputs(model.encoder, width) + 1), "stage model")
    _require(_finite(model.cuts, levels - 1), "stage model")
    _require((np.diff(model.cuts) > 0).all(), "stage model")


def _check_reference(reference: Reference) -> None:
    fitted = reference.normaliser
    genes = len(reference.genes)
    _require(len(reference.symbols) == genes, "gene list")
    _require(_indices(fitted.kept, genes), "gene list")
    _require(np.array_equal(fitted.kept, np.arange(genes)), "gene list")
    for array in (fitted.fill, fitted.centre, fitted.spread, reference.log_spread):
        _require(_finite(array, genes), "normaliser")
    _require(fitted.spread.min() > 0, "normaliser")
    _require(reference.log_spread.min() > 0, "normaliser")
    _require(fitted.offset > 0 or fitted.scale != "linear", "normaliser")
    _require(_finite(fitted.reference, genes if fitted.scale == "counts" else 0), "count reference")
    _require((fitted.reference >= 0).all(), "count reference")
    if levelling := fitted.levelling:
        _require(_indices(levelling.genes, genes), "levelling")
        _require(_finite(levelling.medians, len(levelling.genes)), "levelling")
        _require(levelling.tolerance >= 0, "levelling")
    if envelope := reference.envelope:
        _require(_indices(envelope.places, genes), "envelope")
        _require(_finite(envelope.axes, len(envelope.places), envelope.axes.shape[-1]), "envelope")
    _require(_finite(fitted.quantiles, genes if fitted.quantiles.size else 0), "quantile reference")
    _require(_finite(fitted.batch_shift, len(reference.batches), genes), "batch correction")


def _check_panel(signature: Saved) -> None:
    panel = signature.panel
    genes = len(signature.reference.genes)
    _require(_indices(panel.places, genes), "panel")
    for array in (panel.importance, panel.mean, panel.deviation, panel.cost):
        _require(_finite(array, len(panel.places)), "panel")


def _check_risk(curve: RiskCurve | None, rules: _KindRules) -> None:
    if curve is not None:
        _require(rules.risk_cuts and len(curve.times) == len(curve.hazards) > 1, "risk curve")
        _require((np.diff([curve.times, curve.hazards], prepend=0) >= 0).all(), "risk curve")
        _require(0 < curve.horizon <= curve.times[-1] and curve.slope >= 0, "risk curve")


def _check_formula(signature: Signature, formula: Formula, rules: _KindRules) -> None:
    size = len(formula.places)
    levels = len(signature.levels)
    outputs = levels if rules.output_per_level else 1
    cuts = 0 if rules.output_per_level else max(levels - 1, rules.risk_cuts)
    _require(_indices(formula.places, len(signature.reference.genes)), "formula")
    _require(_finite(formula.weights, size, outputs) and formula.weights.any(), "formula")
    _require(np.allclose(formula.weights.sum(axis=0), 0), "formula")
    _require(_finite(formula.pattern, size, outputs), "formula")
    _require(_finite(formula.means, size), "formula")
    _require(_finite(formula.cuts, cuts), "formula")
    _require(_finite(formula.level_means, levels, outputs), "formula")
    _require(_finite(formula.link.weights, outputs, outputs), "formula")
    for array in (formula.link.intercept, formula.within, formula.overall):
        _require(_finite(array, outputs), "formula")
    _require((formula.calibration is not None) == rules.has_threshold, "formula")
    _require(len(signature.risk_cuts) == rules.risk_cuts, "formula")
    _check_risk(formula.risk, rules)


def check_signature(signature: Signature) -> None:
    """Raises ValueError."""
    size = len(signature.panel.places)
    _check_reference(signature.reference)
    _check_panel(signature)
    _require(_indices(signature.fingerprint_places, len(signature.reference.genes)), "panel")
    rules = _RULES[signature.kind]
    levels = len(signature.levels)
    _require(levels in rules.level_counts, "outcome")
    _require((signature.threshold is not None) == rules.has_threshold, "threshold")
    _require((signature.calibration is not None) == rules.has_threshold, "threshold")
    _check_risk(signature.risk, rules)
    if signature.formula is not None:
        _check_formula(signature, signature.formula, rules)
    if isinstance(signature.model, Predictor):
        _check_predictor(signature.model, size, levels if rules.output_per_level else 1)
    else:
        _require(rules.allows_stage_model, "outcome")
        _check_stages(signature.model, size, levels)


def check_units(model: UnitModel) -> None:
    """Raises ValueError."""
    _check_reference(model.reference)
    _check_panel(model)
    units = _checked_outputs(model.encoder, len(model.panel.places))
    _require(_finite(model.means, units) and _finite(model.deviations, units), "list of units")
    _require(len(model.names) == len(model.flags) == units, "list of units")
