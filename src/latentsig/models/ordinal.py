"""Proportional-odds regression (McCullagh 1980): Pr(stage > k) = sigmoid(x'w - cut_k)."""

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.fitted import StageModel
from latentsig.models.encoding import activate, encode

# Keeps the fit finite where the stages separate perfectly.
_RIDGE = 1.0
# Keeps the cuts in order.
_SMALLEST_GAP = 1e-3
# So far beyond the outer cuts, an end stage is the likeliest.
_FAR_OUT = 10
_BISECTIONS = 40


def stage_probabilities(scores: Array, cuts: Array) -> Array:
    edges = np.concatenate([[-np.inf], cuts, [np.inf]])
    beyond = activate("sigmoid", scores[:, None] - edges)
    return -np.diff(beyond, axis=1)


def call_boundaries(cuts: Array) -> Array:
    """The scores at which the likeliest stage passes each one. Two are equal where a stage is never the likeliest."""
    low = np.full(len(cuts), cuts[0] - _FAR_OUT)
    high = np.full(len(cuts), cuts[-1] + _FAR_OUT)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        passed = stage_probabilities(middle, cuts).argmax(axis=1) > np.arange(len(cuts))
        low, high = np.where(passed, low, middle), np.where(passed, middle, high)
    return high


def fit_ordinal(x: Array, codes: Array) -> tuple[Array, Array]:
    """Weights and ascending cuts, by penalised maximum likelihood."""
    from scipy.optimize import minimize

    features = x.shape[1]
    rows = np.arange(len(x))

    def unpack(theta: Array) -> tuple[Array, Array]:
        return theta[:features], np.cumsum(theta[features:])

    def loss(theta: Array) -> float:
        weights, cuts = unpack(theta)
        likelihood = stage_probabilities(x @ weights, cuts)[rows, codes]
        log_likelihood = np.log(np.maximum(likelihood, 1e-12)).sum()
        return float(_RIDGE * weights @ weights / 2 - log_likelihood)

    # The parameters are the weights, the first cut and the gaps to each next cut.
    gaps = codes.max() - 1
    start = np.concatenate([np.zeros(features), [-1.0], np.ones(gaps)])
    bounds = [(None, None)] * (features + 1) + [(_SMALLEST_GAP, None)] * gaps
    optimum = minimize(loss, start, method="L-BFGS-B", bounds=bounds)
    return unpack(optimum.x)


def stage_features(model: StageModel, x: Array) -> Array:
    """The mean directed z-score and the posterior means. `directions` also carries each gene's scale."""
    z = x.astype(np.float64) * model.directions
    return np.column_stack([z.mean(axis=1), encode(model.encoder, z)])


def stage_scores(model: StageModel, x: Array) -> Array:
    return stage_features(model, x) @ model.weights
