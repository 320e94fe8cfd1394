"""The model that scores samples: a forest and a ridge model, averaged."""

from dataclasses import replace

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.fitted import Linear, Predictor
from latentsig.core.recipe import PredictorSettings
from latentsig.models.forest import Growth, fit_forest, predict_forest
from latentsig.models.linear import fit_ridge, predict_linear

# As in ranger: class trees are grown until pure, and regression trees leave a node of five samples whole.
_REGRESSION_SPLIT = 6


def fit_predictor(x: Array, targets: Array, probabilities: bool, settings: PredictorSettings, seed: int) -> Predictor:
    growth = Growth(settings.trees, settings.bag, min_split=2 if probabilities else _REGRESSION_SPLIT)
    linear = Linear(np.zeros((x.shape[1], targets.shape[1])), np.zeros(targets.shape[1]), probabilities)
    if settings.linear_share:
        linear = fit_ridge(x, targets, settings.ridge * x.shape[1], probabilities)
    return Predictor(fit_forest(x, targets, growth, seed), linear, settings.linear_share)


def predict(model: Predictor, x: Array) -> Array:
    share = model.linear_share
    return (1 - share) * predict_forest(model.forest, x) + share * predict_linear(model.linear, x)


def shrunk(model: Predictor, centre: float, slope: float) -> Predictor:
    """A regression model with its predictions pulled toward `centre`."""
    if slope == 1:
        return model
    forest, linear, rest = model.forest, model.linear, (1 - slope) * centre
    value = (slope * forest.value + rest).astype(np.float32)
    return Predictor(
        replace(forest, value=value),
        Linear(slope * linear.weights, slope * linear.intercept + rest, False),
        model.linear_share,
    )
