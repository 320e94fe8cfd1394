"""The random forest as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    RegressorMixin,
)
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from latentsig.core.arrays import Array
from latentsig.models.forest import Growth, fit_forest, permutation_importance, predict_forest

Seed = int | np.random.RandomState | None


def seed_of(random_state: Seed) -> int:
    # Seeding a RandomState only to draw from it takes a sixth as long as a small forest does.
    if isinstance(random_state, int) and random_state >= 0:
        return random_state
    return int(check_random_state(random_state).randint(2**31))


def _class_targets(codes: Array, classes: int) -> Array:
    return codes[:, None] if classes == 2 else np.eye(classes)[codes]


def _is_plain(x: Any) -> bool:
    """Whether this is an array that scikit-learn's checks would pass. They take as long as a small forest does."""
    is_matrix = type(x) is np.ndarray and x.ndim == 2 and x.dtype.kind == "f" and x.size > 0
    return is_matrix and float(np.abs(x).max()) <= float(np.finfo(np.float32).max)


class _Forest(BaseEstimator):
    def __init__(
        self,
        n_estimators: int = 500,
        *,
        max_features: int | None = None,
        max_samples: int | None = None,
        min_samples_split: int = 2,
        importance: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.max_samples = max_samples
        self.min_samples_split = min_samples_split
        self.importance = importance
        self.random_state = random_state

    def _grow(self, x: Array, targets: Array) -> Self:
        for name in ("n_estimators", "max_features", "max_samples", "min_samples_split"):
            value = getattr(self, name)
            if value is None and name.startswith("max"):
                continue
            if not isinstance(value, int | np.integer) or value < 1:
                raise ValueError(f"{name} is {value!r}. Give a whole number of 1 or more.")
        growth = Growth(
            self.n_estimators, int(self.max_samples or 0), int(self.max_features or 0), int(self.min_samples_split)
        )
        seed = seed_of(self.random_state)
        self.forest_ = fit_forest(x, targets, growth, seed)
        if self.importance:
            self.feature_importances_ = permutation_importance(x, targets, growth, seed)
        return self

    def _mean_leaves(self, x: Any) -> Array:
        fitted_without_names = hasattr(self, "forest_") and not hasattr(self, "feature_names_in_")
        if fitted_without_names and _is_plain(x) and x.shape[1] == self.n_features_in_:
            return predict_forest(self.forest_, x)
        check_is_fitted(self)
        return predict_forest(self.forest_, validate_data(self, x, dtype=np.float32, reset=False))


class ForestClassifier(ClassifierMixin, _Forest):
    """A random forest. With `importance`, `feature_importances_` is the out-of-bag permutation importance.
    `max_features` defaults to the square root of the feature count, and `max_samples` caps each tree's bootstrap."""

    def fit(self, X: Any, y: Any) -> Self:
        if _is_plain(X) and type(y) is np.ndarray and y.shape == (len(X),) and y.dtype.kind in "biu":
            x = X
            self.n_features_in_ = x.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            x, y = validate_data(self, X, y, dtype=np.float32)
            check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._grow(x, _class_targets(codes, len(self.classes_)))

    def predict_proba(self, X: Any) -> Array:
        leaves = self._mean_leaves(X)
        return np.hstack([1 - leaves, leaves]) if len(self.classes_) == 2 else leaves

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


class ForestRegressor(RegressorMixin, _Forest):
    """`ForestClassifier` for a numeric outcome."""

    def fit(self, X: Any, y: Any) -> Self:
        x, y = validate_data(self, X, y, dtype=np.float32, y_numeric=True)
        # Trees work in float32, so the target's own level and unit are set aside.
        self.centre_ = float(y.mean())
        self.spread_ = float(y.std()) or 1.0
        self._grow(x, (y[:, None] - self.centre_) / self.spread_)
        if self.importance:
            self.feature_importances_ *= self.spread_**2
        return self

    def predict(self, X: Any) -> Array:
        return self._mean_leaves(X)[:, 0] * self.spread_ + self.centre_
