import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, LogisticRegression

from latentsig.models.linear import fit_lasso, fit_ridge, net_path, predict_linear, standardise


@pytest.fixture
def data(reference):
    table = reference("regression")
    return table.filter(like="x").to_numpy(float), table["y"].to_numpy()


def test_lasso_agrees_with_glmnet(data, reference):
    z, _, deviation = standardise(data[0])
    beta = net_path(z, data[1][:, None], 1.0, np.array([0.1]), 1e-6)[0, :, 0] / deviation
    np.testing.assert_allclose(beta, reference("lasso")["lasso"], atol=1e-5)


def test_elastic_net_and_ridge_agree_with_scikit_learn(data):
    z = standardise(data[0])[0]
    y = data[1]
    theirs = ElasticNet(0.8, l1_ratio=0.05, tol=1e-9).fit(z, y).coef_
    np.testing.assert_allclose(net_path(z, y[:, None], 0.05, np.array([0.8]), 1e-6)[0, :, 0], theirs, atol=1e-5)
    theirs = LogisticRegression(C=0.25, tol=1e-9).fit(z, y > 0).predict_proba(z)[:, 1]
    np.testing.assert_allclose(
        predict_linear(fit_ridge(z, (y > 0)[:, None] * 1.0, 4, True), z)[:, 0], theirs, atol=1e-4
    )


def test_cross_validated_lasso_finds_the_true_weights_among_noise(data):
    random = np.random.default_rng(0)
    model = fit_lasso(np.hstack([data[0], random.normal(size=(200, 900))]), data[1][:, None], random)
    np.testing.assert_allclose(model.weights[:3, 0], [1, -0.7, 0.4], atol=0.25)
    assert np.abs(model.weights[3:]).max() < 0.2
