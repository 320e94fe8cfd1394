import numpy as np
import pytest
from scipy.special import logit

from latentsig.models.formula import (
    fit_class_link,
    fit_number_link,
    formula_logs,
    sums_at,
    unexplained_scatter,
    weight_covered,
    weighted_sums,
)
from latentsig.models.linear import predict_linear

WEIGHTS = np.array([[0.75], [0.25], [-0.5], [-0.5]])
MEANS = np.array([8.0, 4.0, 6.0, 2.0])


def test_a_zero_is_half_the_samples_smallest_value_and_a_gap_stays_one():
    logs = formula_logs(np.array([[8.0, 0, 4, np.nan], [0, 0, 0, 0]]), "counts")
    np.testing.assert_array_equal(logs, [[3, 1, 2, np.nan], [np.nan] * 4])


def test_a_missing_gene_hands_its_weight_to_its_own_side():
    logs = np.array([[9, 7, 6, 1], [9, np.nan, 6, 1], [np.nan, np.nan, 6, 1]])
    # The mean sample gives 3. The rising gene that is left lies 1 above its mean, and the falling ones -0.5.
    np.testing.assert_array_equal(weighted_sums(logs, WEIGHTS, MEANS)[:, 0], [5, 3 + 1 + 0.5, np.nan])
    np.testing.assert_array_equal(weighted_sums(logs + 3, WEIGHTS, MEANS), weighted_sums(logs, WEIGHTS, MEANS))
    np.testing.assert_array_equal(weight_covered(logs, WEIGHTS), [1, 0.875, 0.5])


def test_scatter_ignores_level_range_and_signal_and_measures_the_rest():
    random = np.random.default_rng(0)
    means = random.uniform(4, 12, 20)
    weights = np.repeat([0.1, -0.1], 10)[:, None]
    clean = 3 + 0.6 * means + 15 * weights.T
    assert unexplained_scatter(clean, weights, means) == pytest.approx(0, abs=1e-9)
    noisy = clean + random.normal(0, 0.7, (2000, 20))
    assert np.sqrt(np.mean(unexplained_scatter(noisy, weights, means) ** 2)) == pytest.approx(0.7, abs=0.01)


@pytest.mark.parametrize(("to_midpoint", "cut"), [(0, 1), (0.5, 1.5), (1, 2)])
def test_the_cut_lies_between_the_mean_and_the_midpoint(to_midpoint, cut):
    link = fit_class_link(np.array([[-1.0], [0], [1], [4]]), np.array([[0], [0], [0], [1.0]]), to_midpoint)
    assert sums_at(link, np.array([0.25])) == pytest.approx(cut)
    slope = 4 / (0.5 + (4 / 3) ** 2)
    assert logit(predict_linear(link, np.array([[cut + 1]]))) == pytest.approx(logit(0.25) + slope)


def test_a_numbers_line_is_shrunk_about_its_mean():
    sums = np.array([[0.0], [1], [2]])
    np.testing.assert_allclose(predict_linear(fit_number_link(sums, 10 + 4 * sums, 0.5), sums)[:, 0], [12, 14, 16])
