import os
import subprocess
import sys

import numpy as np
import pytest

from latentsig.kernels import compile as compiling
from latentsig.kernels import forest as kernels
from latentsig.models.forest import Growth, _tree_seeds, fit_forest


@pytest.mark.parametrize("samples", [9, 70, 600])
@pytest.mark.parametrize("outputs", [1, 3])
def test_the_root_cut_is_the_best_one(samples, outputs):
    """600 samples make a node that is walked by rank; the others are compared in vectors. Values are tied."""
    random = np.random.default_rng(samples)
    x, y = random.integers(0, 12, (samples, 5)).astype(float), random.normal(size=(samples, outputs))
    for seed in range(5):
        forest, weight = fit_forest(x, y, Growth(1, tries=5), seed), np.empty(samples, np.float32)
        kernels._draw_bag(_tree_seeds(seed, 1)[0], samples, weight, np.empty(samples + 1, np.uint32))

        def error(left, weight=weight):
            sides = [side for side in (left, ~left) if weight[side].sum()]
            return sum(weight[s] @ ((y[s] - np.average(y[s], 0, weight[s])) ** 2).sum(axis=1) for s in sides)

        best = min(error(x[:, j] <= cut) for j in range(5) for cut in range(12))
        assert error(x[:, forest.feature[0]] <= forest.threshold[0]) == pytest.approx(best, rel=1e-4)


def test_kernels_stay_within_bounds(tmp_path):
    script = """
import numpy as np
from latentsig.models.forest import *
from latentsig.models.linear import net_weights
from latentsig.stats.graphs import adjacency, centralities
from latentsig.stats.gsea import score_ranking
random = np.random.default_rng(0)
for n, p, k in [(1, 1, 1), (2, 3, 1), (17, 1, 2), (64, 9, 1), (400, 5, 3)]:
    x, y = random.integers(0, 9, (n, p)) * 1.0, random.normal(size=(n, k))
    predict_forest(fit_forest(x, y, Growth(4), 0), x), permutation_importance(x, y, Growth(4, 20), 0)
net_weights(x, y, 0.05, 0.1)
centralities(adjacency(random.integers(0, 30, (40, 2)), 30))
score_ranking(np.linspace(3, 0, 50), np.r_[0:5, 45:50, 0:49], np.array([0, 5, 10, 59]), 1000, random)
"""
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_without_a_place_to_cache_a_kernel_still_compiles():
    scope = {}
    exec("def double(x): return 2 * x", scope)  # Numba cannot cache a function that has no file.
    with pytest.warns(UserWarning, match="NUMBA_CACHE_DIR"):
        assert compiling.kernel(scope["double"])(4) == 8
