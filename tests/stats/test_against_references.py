import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import r2_score, roc_auc_score

from latentsig.stats import association, metrics, survival
from latentsig.stats.basics import false_discovery_rate
from latentsig.stats.graphs import adjacency, centralities, edges_within, grid_layout
from latentsig.stats.monotone import chance_of_order

RANDOM = np.random.default_rng(0)
TIED, CLASSES = RANDOM.integers(0, 8, (50, 2)).astype(float), np.arange(50) % 3


def test_cox_and_concordance_match_r(reference):
    data, theirs = reference("regression"), reference("cox")
    times, events = data["time"].to_numpy(float), data["event"].to_numpy(bool)
    np.testing.assert_allclose(
        survival.cox(times, events, data[["x1", "x2", "x3"]].to_numpy(float)), theirs[["beta", "error"]].T, atol=1e-6
    )
    assert metrics.concordance(times, events, data["x1"].to_numpy()) == pytest.approx(theirs["c_index"][0], abs=1e-10)


def test_kaplan_meier_by_hand():
    steps = survival.kaplan_meier(np.array([1.0, 2, 3, 4]), np.array([True, False, True, False]))
    np.testing.assert_allclose(steps, [[0, 1, 3, 4], [1, 0.75, 0.375, 0.375]])


def test_rank_tests_match_scipy():
    x = TIED[:, 0]
    np.testing.assert_allclose(np.ravel(association.spearman_test(x[:, None], TIED[:, 1])), stats.spearmanr(*TIED.T))
    np.testing.assert_allclose(
        np.ravel(association.kruskal_test(x[:, None], CLASSES)), stats.kruskal(*(x[k == CLASSES] for k in range(3)))
    )
    p = RANDOM.random(40) ** 3
    np.testing.assert_allclose(false_discovery_rate(p), stats.false_discovery_control(p))


def test_hypergeometric_tail_matches_scipy():
    overlap, sizes = np.array([0, 3, 40, 9]), np.array([10, 10, 300, 300])
    np.testing.assert_allclose(
        association.hypergeometric_tail(overlap, sizes, 50, 9000),
        stats.hypergeom.sf(overlap - 1, 9000, sizes, 50),
        rtol=1e-8,
    )


def test_auroc_matches_scikit_learn_and_keeps_its_direction():
    cases, scores = CLASSES == 0, TIED[:, 0]
    assert metrics.auroc(cases, scores) == pytest.approx(roc_auc_score(cases, scores))
    assert metrics.auroc(cases, -scores) == pytest.approx(1 - roc_auc_score(cases, scores))
    assert np.trapezoid(*metrics.roc_curve(cases, scores)[::-1]) == pytest.approx(roc_auc_score(cases, scores))


def test_more_repeats_cannot_shrink_the_interval_to_nothing():
    few, many = (np.ptp(metrics.cross_validated_interval(np.tile([0.7, 0.8, 0.75, 0.85], n), 4)) for n in (5, 500))
    assert 0.75 * few < many < few


def test_chance_of_order_matches_the_three_group_formula():
    n1, n2, n3 = sizes = np.array([262, 112, 82])
    r = -(1 / n2) / np.sqrt((1 / n1 + 1 / n2) * (1 / n2 + 1 / n3))
    assert chance_of_order(sizes) == pytest.approx(0.25 + np.arcsin(r) / (2 * np.pi), abs=1e-5)
    assert chance_of_order(np.full(4, 10)) == pytest.approx(1 / 24, abs=1e-5)


def test_centralities_of_a_square_with_a_tail():
    edges = np.array([[0, 1], [1, 2], [2, 3], [3, 0], [0, 4], [4, 0], [2, 2]])
    graph = adjacency(edges, 5)
    betweenness, closeness = centralities(graph)
    np.testing.assert_allclose(betweenness * 6, [3.5, 1, 0.5, 1, 0])
    np.testing.assert_allclose(4 / closeness, [5, 6, 7, 6, 8])
    assert list(edges_within(graph, np.array([[0, 1, 4], [1, 3, 4]]))) == [2, 0]
    assert len(np.unique(grid_layout(5, edges[:5], 0), axis=0)) == 5


def test_r_squared_and_macro_auroc_match_scikit_learn():
    observed, predicted = TIED.T
    assert metrics.r_squared(observed, predicted) == pytest.approx(r2_score(observed, predicted))
    probabilities = RANDOM.dirichlet(np.ones(3), 50)
    expected = roc_auc_score(CLASSES, probabilities, multi_class="ovr")
    assert metrics.macro_auroc(CLASSES, probabilities) == pytest.approx(expected)


def test_welch_matches_scipy():
    first, second = TIED[:12, 0], 3 * TIED[:, 1]
    difference, error, df = association.welch_difference(first, second)
    expected = stats.ttest_ind(second, first, equal_var=False)
    assert (difference / error, df) == pytest.approx((expected.statistic, expected.df))


def test_the_bootstrap_resamples_whole_patients_and_spans_95_percent():
    means = np.random.default_rng(1).normal(size=200)
    patients = np.repeat(np.arange(200), 4)
    low, high = metrics.bootstrap_interval(lambda rows: means[patients[rows]].mean(), patients, RANDOM)
    assert high - low == pytest.approx(2 * 1.96 * means.std() / 200**0.5, rel=0.08)
