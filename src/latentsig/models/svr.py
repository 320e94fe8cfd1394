"""Support-vector regression as R's e1071 runs it by default."""

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.recipe import RegressionSettings


def predict_svr(x: Array, y: Array, test_x: Array, settings: RegressionSettings) -> Array:
    """An RBF kernel with gamma = 1 / features, after scaling x and y by their sample SDs."""
    from sklearn.svm import SVR

    x = x.astype(np.float64)
    mean = x.mean(axis=0)
    deviation = x.std(axis=0, ddof=1)
    deviation[deviation == 0] = 1
    spread = y.std(ddof=1)
    if spread == 0:
        spread = 1.0
    model = SVR(gamma=1 / x.shape[1], C=settings.svr_cost, epsilon=settings.svr_epsilon)
    model.fit((x - mean) / deviation, (y - y.mean()) / spread)
    return model.predict((test_x - mean) / deviation) * spread + y.mean()
