"""The model that scores samples: the weighted mean of its members."""

from dataclasses import replace
from functools import reduce

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.fitted import Predictor
from latentsig.core.recipe import PredictorSettings
from latentsig.models.members import MEMBERS


def fit_predictor(x: Array, targets: Array, probabilities: bool, settings: PredictorSettings, seed: int) -> Predictor:
    fitted = {member.field: member.fit(x, targets, probabilities, settings, seed) for member in MEMBERS}
    return Predictor(**fitted, linear_share=settings.linear_share)


def predict(model: Predictor, x: Array) -> Array:
    parts = [member.share(model) * member.predict(getattr(model, member.field), x) for member in MEMBERS]
    return reduce(np.add, parts)


def shrunk(model: Predictor, centre: float, slope: float) -> Predictor:
    """A regression model with its predictions pulled toward `centre`."""
    if slope == 1:
        return model
    offset = (1 - slope) * centre
    rescaled = {member.field: member.rescaled(getattr(model, member.field), slope, offset) for member in MEMBERS}
    return replace(model, **rescaled)
