import numpy as np

from latentsig.models.ordinal import fit_ordinal, stage_probabilities


def test_ordinal_regression_recovers_its_parameters():
    random = np.random.default_rng(0)
    x = random.normal(size=(4000, 1))
    weights, cuts = fit_ordinal(x, np.digitize(2 * x[:, 0] + random.logistic(size=4000), [-1, 0.5, 2]))
    np.testing.assert_allclose([*weights, *cuts], [2, -1, 0.5, 2], atol=0.15)
    np.testing.assert_allclose(stage_probabilities(x @ weights, cuts).sum(axis=1), 1)
