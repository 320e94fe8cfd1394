import numpy as np

from latentsig.stats import survival
from latentsig.stats.cox import cox


def test_cox_matches_r(reference):
    data = reference("regression")
    theirs = reference("cox")
    times = data["time"].to_numpy(float)
    events = data["event"].to_numpy(bool)
    x = data[["x1", "x2", "x3"]].to_numpy(float)
    fit = cox(times, events, x)
    np.testing.assert_allclose([fit.coefficients, fit.errors], theirs[["beta", "error"]].T, atol=1e-6)


def test_kaplan_meier_by_hand():
    curve = survival.kaplan_meier(np.array([1.0, 2, 3, 4]), np.array([True, False, True, False]))
    np.testing.assert_allclose([curve.times, curve.surviving], [[0, 1, 3, 4], [1, 0.75, 0.375, 0.375]])
