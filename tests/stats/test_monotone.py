import numpy as np
import pytest

from latentsig.stats.monotone import chance_of_order


def test_chance_of_order_matches_the_three_group_formula():
    n1, n2, n3 = sizes = np.array([262, 112, 82])
    r = -(1 / n2) / np.sqrt((1 / n1 + 1 / n2) * (1 / n2 + 1 / n3))
    assert chance_of_order(sizes) == pytest.approx(0.25 + np.arcsin(r) / (2 * np.pi), abs=1e-5)
    assert chance_of_order(np.full(4, 10)) == pytest.approx(1 / 24, abs=1e-5)
