import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from latentsig.stats.conditional import rising_fit


@pytest.mark.parametrize("size", [1, 2, 200])
def test_the_rising_fit_is_scipys_isotonic_regression(size):
    random = np.random.default_rng(size)
    values = (np.linspace(0, 2, size) + random.normal(size=size)).round(1)
    weights = random.integers(1, 5, size)
    np.testing.assert_allclose(rising_fit(values, weights), isotonic_regression(values, weights=weights).x, atol=1e-12)
