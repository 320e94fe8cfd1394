"""Proportional-odds regression (McCullagh 1980): Pr(stage > k) = sigmoid(x'w - cut_k)."""

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.fitted import StageModel
from latentsig.models.encoding import activate, encode

# Keeps the fit finite where the stages separate perfectly.
_RIDGE = 1.0


def stage_probabilities(scores: Array, cuts: Array) -> Array:
    beyond = activate("sigmoid", scores[:, None] - np.concatenate([[-np.inf], cuts, [np.inf]]))
    return -np.diff(beyond, axis=1)


def fit_ordinal(x: Array, codes: Array) -> tuple[Array, Array]:
    """Weights and ascending cuts, by penalised maximum likelihood."""
    from scipy.optimize import minimize

    features, rows = x.shape[1], np.arange(len(x))

    def unpack(theta: Array) -> tuple[Array, Array]:
        return theta[:features], np.cumsum(theta[features:])

    def loss(theta: Array) -> float:
        weights, cuts = unpack(theta)
        likelihood = stage_probabilities(x @ weights, cuts)[rows, codes]
        return float(_RIDGE * weights @ weights / 2 - np.log(np.maximum(likelihood, 1e-12)).sum())

    start = np.concatenate([np.zeros(features), [-1.0], np.ones(codes.max() - 1)])
    bounds = [(None, None)] * (features + 1) + [(1e-3, None)] * (codes.max() - 1)
    return unpack(minimize(loss, start, method="L-BFGS-B", bounds=bounds).x)


def stage_features(model: StageModel, x: Array) -> Array:
    """The mean directed z-score and the posterior means. `directions` also carries each gene's scale."""
    z = x.astype(np.float64) * model.directions
    return np.column_stack([z.mean(axis=1), encode(model.encoder, z)])


def stage_scores(model: StageModel, x: Array) -> Array:
    return stage_features(model, x) @ model.weights
