import numpy as np
from scipy import stats

from latentsig.stats.basics import false_discovery_rate


def test_false_discovery_rate_matches_scipy():
    p = np.random.default_rng(0).random(40) ** 3
    np.testing.assert_allclose(false_discovery_rate(p), stats.false_discovery_control(p))
