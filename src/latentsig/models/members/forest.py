"""The predictor's random forest."""

from dataclasses import replace

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.fitted import Forest, Predictor
from latentsig.core.recipe import PredictorSettings
from latentsig.models.forest import Growth, fit_forest, predict_forest

# As in ranger: class trees are grown until pure, and regression trees leave a node of five samples whole.
_CLASS_SPLIT = 2
_REGRESSION_SPLIT = 6


class ForestMember:
    field = "forest"

    def share(self, model: Predictor) -> float:
        return 1 - model.linear_share

    def fit(self, x: Array, targets: Array, probabilities: bool, settings: PredictorSettings, seed: int) -> Forest:
        min_split = _CLASS_SPLIT if probabilities else _REGRESSION_SPLIT
        return fit_forest(x, targets, Growth(settings.trees, settings.bag, min_split=min_split), seed)

    def predict(self, fitted: Forest, x: Array) -> Array:
        return predict_forest(fitted, x)

    def rescaled(self, fitted: Forest, slope: float, offset: float) -> Forest:
        return replace(fitted, value=(slope * fitted.value + offset).astype(np.float32))
