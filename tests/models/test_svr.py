import numpy as np
import pytest

from latentsig import load_recipe
from latentsig.models.svr import predict_svr


@pytest.fixture
def data(reference):
    table = reference("regression")
    return table.filter(like="x").to_numpy(float), table["y"].to_numpy()


def test_svr_agrees_with_e1071(data, reference):
    x, y = data
    np.testing.assert_allclose(
        predict_svr(x[:120], y[:120], x[120:], load_recipe().regression), reference("svr")["svr"], atol=5e-3
    )
