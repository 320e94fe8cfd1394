import numpy as np
import pytest

from latentsig.models.forest import Growth, fit_forest, permutation_importance, predict_forest


@pytest.mark.parametrize("kind", ["two", "three", "regression"])
def test_error_and_importance_agree_with_ranger_within_its_seed_spread(kind, reference):
    data = reference("regression")
    theirs = reference("ranger").query("kind == @kind").drop(columns="kind")
    x = data.filter(like="x").to_numpy()
    y = data["y"].to_numpy()
    classes = np.digitize(y, [-1, 1], right=True)
    targets = {"two": (y > 0)[:, None], "three": np.eye(3)[classes], "regression": y[:, None]}[kind] * 1.0
    growth = Growth(min_split=6 if kind == "regression" else 2)
    ours = []
    for seed in range(20):
        predicted = predict_forest(fit_forest(x[:120], targets[:120], growth, seed), x[120:])
        errors = {"two": (predicted[:, 0] > 0.5) != (y[120:] > 0), "three": predicted.argmax(1) != classes[120:]}
        error = errors.get(kind, (predicted[:, 0] - y[120:]) ** 2).mean()
        # A wrong class costs 2 in squared error over three indicators.
        ours.append([error, *permutation_importance(x[:120], targets[:120], growth, seed) / (1 + (kind == "three"))])
    assert (np.abs(np.mean(ours, axis=0) - theirs.mean()) < 2 * theirs.std()).all()


def test_constant_features_give_the_mean_and_no_importance():
    x = np.ones((30, 4))
    y = np.arange(30.0)[:, None]
    assert predict_forest(fit_forest(x, y, Growth(), 0), x[:1])[0, 0] == pytest.approx(14.5, abs=0.3)
    assert not permutation_importance(x, y, Growth(), 0).any()
