import numpy as np
import pytest

from latentsig.models.ordinal import call_boundaries, fit_ordinal, stage_probabilities


def test_ordinal_regression_recovers_its_parameters():
    random = np.random.default_rng(0)
    x = random.normal(size=(4000, 1))
    weights, cuts = fit_ordinal(x, np.digitize(2 * x[:, 0] + random.logistic(size=4000), [-1, 0.5, 2]))
    np.testing.assert_allclose([*weights, *cuts], [2, -1, 0.5, 2], atol=0.15)
    np.testing.assert_allclose(stage_probabilities(x @ weights, cuts).sum(axis=1), 1)


def test_calls_change_at_their_boundaries():
    # The second stage is too narrow ever to be the likeliest.
    cuts = np.array([-2, -1.8, 1, 5])
    scores = np.linspace(-9, 9, 1801)
    boundaries = call_boundaries(cuts)
    assert boundaries[0] == pytest.approx(boundaries[1])
    assert list(np.searchsorted(boundaries, scores)) == list(stage_probabilities(scores, cuts).argmax(axis=1))
