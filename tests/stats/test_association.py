import numpy as np
import pytest
from scipy import stats

from latentsig.stats import association

RANDOM = np.random.default_rng(0)
TIED = RANDOM.integers(0, 8, (50, 2)).astype(float)
CLASSES = np.arange(50) % 3


def test_rank_tests_match_scipy():
    x = TIED[:, 0]
    np.testing.assert_allclose(np.ravel(association.spearman_test(x[:, None], TIED[:, 1])), stats.spearmanr(*TIED.T))
    np.testing.assert_allclose(
        np.ravel(association.kruskal_test(x[:, None], CLASSES)), stats.kruskal(*(x[k == CLASSES] for k in range(3)))
    )


def test_hypergeometric_tail_matches_scipy():
    overlap = np.array([0, 3, 40, 9])
    sizes = np.array([10, 10, 300, 300])
    np.testing.assert_allclose(
        association.hypergeometric_tail(overlap, sizes, 50, 9000),
        stats.hypergeom.sf(overlap - 1, 9000, sizes, 50),
        rtol=1e-8,
    )


def test_welch_matches_scipy():
    first = TIED[:12, 0]
    second = 3 * TIED[:, 1]
    difference, error, df = association.welch_difference(first, second)
    expected = stats.ttest_ind(second, first, equal_var=False)
    assert (difference / error, df) == pytest.approx((expected.statistic, expected.df))
