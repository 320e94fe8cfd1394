"""The predictor's ridge model."""

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.fitted import Linear, Predictor
from latentsig.core.recipe import PredictorSettings
from latentsig.models.linear import fit_ridge, predict_linear


class RidgeMember:
    field = "linear"

    def share(self, model: Predictor) -> float:
        return model.linear_share

    def fit(self, x: Array, targets: Array, probabilities: bool, settings: PredictorSettings, seed: int) -> Linear:
        genes = x.shape[1]
        if settings.linear_share:
            return fit_ridge(x, targets, settings.ridge * genes, probabilities)
        outputs = targets.shape[1]
        return Linear(np.zeros((genes, outputs)), np.zeros(outputs), probabilities)

    def predict(self, fitted: Linear, x: Array) -> Array:
        return predict_linear(fitted, x)

    def rescaled(self, fitted: Linear, slope: float, offset: float) -> Linear:
        return Linear(slope * fitted.weights, slope * fitted.intercept + offset, logistic=False)
