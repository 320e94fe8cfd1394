"""Checks that a loaded signature is consistent. Compiled loops trust their indices, so none may be out of range."""

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.fitted import Forest, Predictor, StageModel
from latentsig.core.signature import Signature


def _require(holds: object, part: str) -> None:
    if not holds:
        raise ValueError(f"its {part} is inconsistent")


def _finite(array: Array, *shape: int) -> bool:
    return array.shape == shape and array.dtype.kind == "f" and bool(np.isfinite(array).all())


def _indices(array: Array, bound: int) -> bool:
    return array.ndim == 1 and array.dtype.kind in "iu" and len(array) > 0 and array.min() >= 0 and array.max() < bound


def _check_forest(forest: Forest, features: int, outputs: int) -> None:
    nodes = len(forest.left)
    kinds = [array.dtype for array in forest.arrays]
    _require(kinds == [np.uint32, np.uint32, np.float32, np.uint32, np.float32], "forest")
    _require(
        _indices(forest.roots, nodes) and _indices(forest.feature, features) and _indices(forest.left, nodes), "forest"
    )
    _require(
        forest.feature.shape == forest.threshold.shape == (nodes,) and _finite(forest.value, nodes, outputs), "forest"
    )
    # Children come after their parent, so every walk ends; and nothing exceeds a leaf's threshold.
    own = np.arange(nodes)
    inner = (forest.left > own) & (forest.left < nodes - 1) & np.isfinite(forest.threshold)
    _require((inner | ((forest.left == own) & (forest.threshold == np.inf))).all(), "forest")


def _check_stages(model: StageModel, width: int, levels: int) -> None:
    _require(_finite(model.directions, width) and model.encoder.layers, "stage model")
    for weights, bias in model.encoder.layers:
        _require(_finite(weights, width, bias.size) and _finite(bias, bias.size), "encoder")
        width = bias.size
    _require(
        _finite(model.weights, width + 1) and _finite(model.cuts, levels - 1) and (np.diff(model.cuts) > 0).all(),
        "stage model",
    )


def check_signature(signature: Signature) -> None:
    """Raises ValueError."""
    reference, fitted, panel, model = (
        signature.reference,
        signature.reference.normaliser,
        signature.panel,
        signature.model,
    )
    genes, size, levels = len(reference.genes), len(panel.places), len(signature.levels)
    _require(
        len(reference.symbols) == genes
        and _indices(fitted.kept, genes)
        and np.array_equal(fitted.kept, np.arange(genes)),
        "gene list",
    )
    _require(
        all(_finite(array, genes) for array in (fitted.fill, fitted.centre, fitted.spread, reference.log_spread)),
        "normaliser",
    )
    _require(
        fitted.spread.min() > 0 and reference.log_spread.min() > 0 and (fitted.offset > 0 or fitted.scale != "linear"),
        "normaliser",
    )
    _require(
        _finite(fitted.reference, genes * (fitted.scale == "counts")) and (fitted.reference >= 0).all(),
        "count reference",
    )
    if levelling := fitted.levelling:
        _require(_indices(levelling.genes, genes) and _finite(levelling.medians, len(levelling.genes)), "levelling")
        _require(levelling.tolerance >= 0, "levelling")
    _require(_finite(fitted.quantiles, genes * bool(fitted.quantiles.size)), "quantile reference")
    _require(_finite(fitted.batch_shift, len(reference.batches), genes), "batch correction")
    _require(_indices(panel.places, genes) and _indices(signature.fingerprint_places, genes), "panel")
    _require(
        all(_finite(array, size) for array in (panel.importance, panel.mean, panel.deviation, panel.cost)), "panel"
    )
    binary = signature.kind == "binary"
    _require(
        levels == 2 if binary else levels > 2 if signature.kind in ("classes", "ordered") else not levels, "outcome"
    )
    _require((signature.threshold is not None) == (signature.calibration is not None) == binary, "threshold")
    if isinstance(model, Predictor):
        outputs = levels if signature.kind == "classes" else 1
        _check_forest(model.forest, size, outputs)
        _require(
            _finite(model.linear.weights, size, outputs) and _finite(model.linear.intercept, outputs), "linear model"
        )
        _require(0 <= model.linear_share <= 1, "linear model")
    else:
        _require(signature.kind == "ordered", "outcome")
        _check_stages(model, size, levels)
