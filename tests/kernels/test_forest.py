import numpy as np
import pytest

from latentsig.kernels import forest as kernels
from latentsig.models.forest import Growth, _tree_seeds, fit_forest


@pytest.mark.parametrize("samples", [9, 70, 600])
@pytest.mark.parametrize("outputs", [1, 3])
def test_the_root_cut_is_the_best_one(samples, outputs):
    """600 samples make a node that is walked by rank; the others are compared in vectors. Values are tied."""
    random = np.random.default_rng(samples)
    x = random.integers(0, 12, (samples, 5)).astype(float)
    y = random.normal(size=(samples, outputs))
    for seed in range(5):
        forest = fit_forest(x, y, Growth(1, tries=5), seed)
        weight = np.empty(samples, np.float32)
        kernels._draw_bag(_tree_seeds(seed, 1)[0], samples, weight, np.empty(samples + 1, np.uint32))

        def error(left, weight=weight):
            sides = [side for side in (left, ~left) if weight[side].sum()]
            return sum(weight[s] @ ((y[s] - np.average(y[s], 0, weight[s])) ** 2).sum(axis=1) for s in sides)

        best = min(error(x[:, j] <= cut) for j in range(5) for cut in range(12))
        assert error(x[:, forest.feature[0]] <= forest.threshold[0]) == pytest.approx(best, rel=1e-4)
