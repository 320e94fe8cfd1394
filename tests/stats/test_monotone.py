import numpy as np
import pytest
from scipy.stats import linregress

from latentsig.stats.groups import Contrasts, fit_groups
from latentsig.stats.monotone import chance_of_order, shape_tests


def test_chance_of_order_matches_the_three_group_formula():
    n1, n2, n3 = sizes = np.array([262, 112, 82])
    r = -(1 / n2) / np.sqrt((1 / n1 + 1 / n2) * (1 / n2 + 1 / n3))
    assert chance_of_order(sizes) == pytest.approx(0.25 + np.arcsin(r) / (2 * np.pi), abs=1e-5)
    assert chance_of_order(np.full(4, 10)) == pytest.approx(1 / 24, abs=1e-5)


def shapes_of(means, sizes, noise=0.3):
    """One gene with these stage means, and its mirror image, among flat ones."""
    codes = np.repeat(np.arange(len(sizes)), sizes)
    y = np.random.default_rng(0).normal(0, noise, (len(codes), 200))
    y[:, 0] += (means - np.bincount(codes, y[:, 0]) / sizes)[codes]
    y[:, 1] = -y[:, 0]
    tests = Contrasts(fit_groups(y, codes), trend=False, unequal=True)
    return shape_tests(lambda weigh: tests.test(weigh(np.array(sizes))), len(sizes), 1, 0.05, 0.5), y[:, 0], codes


def test_the_slope_is_that_of_the_disease_samples():
    found, y, codes = shapes_of([0, 2, 2.4, 2.5, 3.3], [5, 30, 60, 40, 6])
    line = linregress(codes[codes > 0], y[codes > 0])
    assert found.slope.estimate[:2] == pytest.approx([line.slope, -line.slope])
    assert found.slope.error[0] == pytest.approx(0.3 / np.sqrt(136 * codes[codes > 0].var()), rel=0.15)
    assert list(found.direction[:2]) == [1, -1] and found.p[0, -1] == found.p[1, -1] < 1e-10


@pytest.mark.parametrize("sizes", [(40, 40, 40, 40), (6, 150, 150, 6)])
@pytest.mark.parametrize("means", [(0, 1, 1, 1), (0, 0.5, 1, 0.5), (0, 1, 1, 0), (0, 1, 0.75, 0.5), (1, 0, 1, 2)])
def test_a_step_or_a_reversal_is_not_progressive(means, sizes):
    assert (shapes_of(means, sizes)[0].p[:2, -1] > 0.05).all()


def test_a_last_stage_that_may_have_fallen_back_does_not_pass():
    found, y, codes = shapes_of([0, 0, 0.25, 0], [4, 400, 400, 3], noise=1)
    assert linregress(codes[codes > 0], y[codes > 0]).pvalue < 0.01 and found.p[0, -1] == 1


@pytest.mark.parametrize(
    ("means", "onset"), [((0, 1, 2, 3), "steady"), ((0, 2, 2.8, 3), "early"), ((0, 0, 1, 3), "late")]
)
def test_onset(means, onset):
    assert list(shapes_of(means, (20, 30, 30, 20))[0].onset[:2]) == [onset, onset]
