"""scikit-learn estimators over the same code as the commands. They take samples x genes on a log scale."""

from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from latentsig.api.types import RecipeSource
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe, load_recipe
from latentsig.models.encoding import encode
from latentsig.models.forest import Growth, fit_forest, permutation_importance, predict_forest
from latentsig.models.training import train
from latentsig.models.vae import vae_encoder, vae_job
from latentsig.preprocess.normalise import fit_and_normalise, normalise
from latentsig.workflows.fitting import fit_signature
from latentsig.workflows.space import fit_space, prepare
from latentsig.workflows.study import Study

Seed = int | np.random.RandomState | None


def _seed(random_state: Seed) -> int:
    return int(check_random_state(random_state).randint(2**31))


def _class_targets(codes: Array, classes: int) -> Array:
    return codes[:, None] if classes == 2 else np.eye(classes)[codes]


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
            if not (isinstance(value, int | np.integer) and value >= 1) and not (
                value is None and name.startswith("max")
            ):
                raise ValueError(f"{name} is {value!r}. Give a whole number of 1 or more.")
        growth = Growth(
            self.n_estimators, int(self.max_samples or 0), int(self.max_features or 0), int(self.min_samples_split)
        )
        seed = _seed(self.random_state)
        self.forest_ = fit_forest(x, targets, growth, seed)
        if self.importance:
            self.feature_importances_ = permutation_importance(x, targets, growth, seed)
        return self

    def _mean_leaves(self, x: Any) -> Array:
        check_is_fitted(self)
        return predict_forest(self.forest_, validate_data(self, x, dtype=np.float32, reset=False))


class ForestClassifier(ClassifierMixin, _Forest):
    """A random forest. With `importance`, `feature_importances_` is the out-of-bag permutation importance.
    `max_features` defaults to the square root of the feature count, and `max_samples` caps each tree's bootstrap."""

    def fit(self, X: Any, y: Any) -> Self:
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
        self.centre_, self.spread_ = float(y.mean()), float(y.std()) or 1.0
        self._grow(x, (y[:, None] - self.centre_) / self.spread_)
        if self.importance:
            self.feature_importances_ *= self.spread_**2
        return self

    def predict(self, X: Any) -> Array:
        return self._mean_leaves(X)[:, 0] * self.spread_ + self.centre_


class _OnExpression(BaseEstimator):
    """Missing values are allowed, and take the training median."""

    def _checked(self, x: Any, y: Any = "no_validation", fitting: bool = False) -> Any:
        least = 2 if fitting else 1
        return validate_data(
            self, x, y, dtype=np.float32, ensure_all_finite="allow-nan", ensure_min_samples=least, reset=fitting
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = isinstance(self, SelectorMixin)
        return tags


class _Autoencoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _OnExpression):
    def __init__(
        self,
        n_components: int | None = None,
        *,
        epochs: int | None = None,
        recipe: RecipeSource = "default",
        scale: str = "log",
        device: str = "cpu",
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.epochs = epochs
        self.recipe = recipe
        self.scale = scale
        self.device = device
        self.random_state = random_state

    def _recipe(self, part: str, **changes: Any) -> Recipe:
        uncapped = (
            {"training.epochs": self.epochs, "training.min_steps": 0, "training.max_steps": 0}
            if self.epochs is not None
            else {}
        )
        return load_recipe(self.recipe).changed(
            {f"{part}.{name}": value for name, value in (changes | uncapped).items()}
        )

    @property
    def _n_features_out(self) -> int:
        return len(self.encoder_.layers[-1][1])

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        x = self._checked(X)
        return encode(
            self.encoder_, normalise(self.normaliser_, x, np.arange(len(x)), columns=self.columns_).astype(np.float64)
        )


class DenoisingAutoencoder(_Autoencoder):
    """The recipe's normalisation and denoising autoencoder. `components_` is units x input genes."""

    def fit(self, X: Any, y: Any = None) -> Self:
        x = self._checked(X, fitting=True)
        recipe = self._recipe("autoencoder", units=self.n_components, samples_per_unit=self.n_components and 0)
        space = fit_space(
            prepare(x, np.arange(len(x)), self.scale, None, recipe, _seed(self.random_state)), recipe, self.device
        ).space
        self.normaliser_, self.columns_, self.encoder_ = space.normaliser, space.latent.columns, space.latent.encoder
        self.components_ = np.zeros((self._n_features_out, x.shape[1]))
        self.components_[:, space.normaliser.kept[self.columns_]] = space.latent.weights.T
        return self


class VariationalAutoencoder(_Autoencoder):
    """The recipe's variational autoencoder on standardised genes. `transform` gives posterior means."""

    def fit(self, X: Any, y: Any = None) -> Self:
        x, recipe = self._checked(X, fitting=True), self._recipe("vae", latent=self.n_components)
        self.normaliser_, z = fit_and_normalise(x, np.arange(len(x)), self.scale, recipe.preprocess.gene_wise())
        job = vae_job(z, recipe.vae, _seed(self.random_state))
        self.columns_, self.encoder_ = np.arange(z.shape[1]), vae_encoder(job, train(job, self.device))
        return self


class SignatureSelector(SelectorMixin, _OnExpression):
    """Selects the signature genes for classes or a numeric outcome, as one fold of `discover` does.
    `genes_` are their columns, best first."""

    def __init__(
        self,
        n_genes: int | str = 50,
        *,
        recipe: RecipeSource = "default",
        scale: str = "log",
        random_state: Seed = None,
    ) -> None:
        self.n_genes = n_genes
        self.recipe = recipe
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        x, y = self._checked(X, y, fitting=True)
        if type_of_target(y, raise_unknown=True) == "continuous":
            outcome = Trait("y", "continuous", y.astype(float))
        else:
            levels, codes = np.unique(y, return_inverse=True)
            outcome = Trait(
                "y", "binary" if len(levels) == 2 else "classes", codes.astype(float), tuple(map(str, levels))
            )
        recipe, rows, seed = (
            load_recipe(self.recipe).changed({"ranking.genes": self.n_genes}),
            np.arange(len(x)),
            _seed(self.random_state),
        )
        training = Study(x, self.scale, np.ones(x.shape[1], bool), rows, outcome, recipe).training(rows, seed)
        fit, kept = fit_signature(training, outcome, recipe, seed), training.view.space.normaliser.kept
        self.genes_, self.feature_importances_ = kept[fit.genes], np.zeros(x.shape[1])
        self.feature_importances_[kept[fit.ranked.candidates]] = fit.ranked.importance
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.genes_)
