"""Predicting other traits from the features that a fold chose for the outcome."""

from latentsig.analysis.discover.fit import FittedSignature
from latentsig.analysis.discover.published import feature_sets
from latentsig.analysis.discover.study import Fold
from latentsig.core.arrays import Array
from latentsig.core.seeds import generator
from latentsig.models.linear import fit_lasso, predict_linear
from latentsig.models.svr import predict_svr

_FEWEST_TO_FIT = 3

# Trait, features, model.
RegressionKey = tuple[str, str, str]


def trait_predictions(fold: Fold, fit: FittedSignature) -> dict[RegressionKey, Array]:
    """Predictions for the fold's test samples."""
    study = fold.study
    if not study.traits:
        return {}
    data = fold.training.data
    q = study.recipe.evaluation.differential_q
    train_sets = feature_sets(data, fit, data.x, q)
    test_sets = feature_sets(data, fit, fold.test_x, q)
    predictions = {}
    for trait in study.traits:
        in_training = trait.take(fold.split.train)
        rows = in_training.known
        y = in_training.values[rows]
        for name, x in train_sets.items():
            if not x.shape[1] or len(y) < _FEWEST_TO_FIT:
                continue
            lasso = fit_lasso(x[rows], y[:, None], generator(fold.split.seed, trait.name))
            predictions[trait.name, name, "SVR"] = predict_svr(x[rows], y, test_sets[name], study.recipe.regression)
            predictions[trait.name, name, "LASSO"] = predict_linear(lasso, test_sets[name])[:, 0]
    return predictions
