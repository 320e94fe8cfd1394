import os
import subprocess
import sys


def test_kernels_stay_within_bounds(tmp_path):
    script = """
import numpy as np
from latentsig.models.forest import *
from latentsig.models.linear import net_weights
from latentsig.stats.graphs import adjacency, centralities
from latentsig.stats.gsea import score_ranking
random = np.random.default_rng(0)
for n, p, k in [(1, 1, 1), (2, 3, 1), (17, 1, 2), (64, 9, 1), (64, 30, 3), (400, 5, 3), (1500, 2, 1)]:
    x, y = random.integers(0, 9, (n, p)) * 1.0, random.normal(size=(n, k))
    predict_forest(fit_forest(x, y, Growth(4), 0), x), permutation_importance(x, y, Growth(4, 20), 0)
fit_forest(np.where(x[:40] > 3, np.nan, x[:40]), y[:40], Growth(20), 0)
net_weights(x, y, 0.05, 0.1)
centralities(adjacency(random.integers(0, 30, (40, 2)), 30))
score_ranking(np.linspace(3, 0, 50), np.r_[0:5, 45:50, 0:49], np.array([0, 5, 10, 59]), 1000, random)
"""
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
