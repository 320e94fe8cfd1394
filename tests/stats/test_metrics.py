import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from latentsig.stats import metrics

RANDOM = np.random.default_rng(0)
TIED = RANDOM.integers(0, 8, (50, 2)).astype(float)
CLASSES = np.arange(50) % 3


def test_concordance_matches_r(reference):
    data = reference("regression")
    theirs = reference("cox")
    times = data["time"].to_numpy(float)
    events = data["event"].to_numpy(bool)
    assert metrics.concordance(times, events, data["x1"].to_numpy()) == pytest.approx(theirs["c_index"][0], abs=1e-10)


def test_auroc_matches_scikit_learn_and_keeps_its_direction():
    cases = CLASSES == 0
    scores = TIED[:, 0]
    assert metrics.auroc(cases, scores) == pytest.approx(roc_auc_score(cases, scores))
    assert metrics.auroc(cases, -scores) == pytest.approx(1 - roc_auc_score(cases, scores))
    assert np.trapezoid(*metrics.roc_curve(cases, scores)[::-1]) == pytest.approx(roc_auc_score(cases, scores))


def test_more_repeats_cannot_shrink_the_interval_to_nothing():
    few, many = (np.ptp(metrics.cross_validated_interval(np.tile([0.7, 0.8, 0.75, 0.85], n), 4)) for n in (5, 500))
    assert 0.75 * few < many < few


def test_r_squared_and_macro_auroc_match_scikit_learn():
    observed, predicted = TIED.T
    assert metrics.r_squared(observed, predicted) == pytest.approx(r2_score(observed, predicted))
    probabilities = RANDOM.dirichlet(np.ones(3), 50)
    expected = roc_auc_score(CLASSES, probabilities, multi_class="ovr")
    assert metrics.macro_auroc(CLASSES, probabilities) == pytest.approx(expected)


def test_the_bootstrap_resamples_whole_patients_and_spans_95_percent():
    means = np.random.default_rng(1).normal(size=200)
    patients = np.repeat(np.arange(200), 4)
    low, high = metrics.bootstrap_interval(lambda rows: means[patients[rows]].mean(), patients, RANDOM)
    assert high - low == pytest.approx(2 * 1.96 * means.std() / 200**0.5, rel=0.08)
