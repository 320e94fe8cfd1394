"""The autoencoders and the signature selector as scikit-learn estimators. They take samples x genes."""

from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from latentsig.analysis.discover.fit import fit_signature
from latentsig.analysis.discover.study import Study
from latentsig.analysis.programs.latent import fit_space, prepare
from latentsig.api.forests import Seed, seed_of
from latentsig.api.types import RecipeSource
from latentsig.core.arrays import Array
from latentsig.core.cohort import LAST_CYCLE, SCALES, Kind, Trait
from latentsig.core.errors import choose
from latentsig.core.recipe import Recipe, load_recipe
from latentsig.models.encoding import encode
from latentsig.models.training import train
from latentsig.models.vae import vae_encoder, vae_job
from latentsig.preprocess.normalise import fit_and_normalise, normalise

_MOST_UNNUMBERED_CLASSES = 5


class _OnExpression(BaseEstimator):
    """Missing values are allowed, and take the training median."""

    scale: str

    def _checked(self, x: Any, fitting: bool = False) -> Array:
        least = 2 if fitting else 1
        x = validate_data(
            self, x, dtype=np.float32, ensure_all_finite="allow-nan", ensure_min_samples=least, reset=fitting
        )
        return LAST_CYCLE - x if choose("scale", self.scale, SCALES) == "ct" else x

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
        if self.epochs is not None:
            changes |= {"training.epochs": self.epochs, "training.min_steps": 0, "training.max_steps": 0}
            if part == "autoencoder":
                changes |= {"sparse.epochs": self.epochs, "sparse.max_steps": 0}
        settings = {f"{part}.{name}": value for name, value in changes.items()}
        return load_recipe(self.recipe).changed(settings)

    @property
    def _n_features_out(self) -> int:
        return len(self.encoder_.layers[-1][1])

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        x = self._checked(X)
        z = normalise(self.normaliser_, x, np.arange(len(x)), columns=self.columns_)
        return encode(self.encoder_, z.astype(np.float64))


class DenoisingAutoencoder(_Autoencoder):
    """The recipe's normalisation and denoising autoencoder. `components_` is units x input genes."""

    def fit(self, X: Any, y: Any = None) -> Self:
        x = self._checked(X, fitting=True)
        samples_per_unit = None if self.n_components is None else 0
        recipe = self._recipe("autoencoder", units=self.n_components, samples_per_unit=samples_per_unit)
        prepared = prepare(x, np.arange(len(x)), self.scale, None, recipe, seed_of(self.random_state))
        space = fit_space(prepared, recipe, self.device).latent_space
        self.normaliser_ = space.normaliser
        self.columns_ = space.latent.columns
        self.encoder_ = space.latent.encoder
        self.components_ = np.zeros((self._n_features_out, x.shape[1]))
        self.components_[:, space.normaliser.kept[self.columns_]] = space.latent.weights.T
        return self


class VariationalAutoencoder(_Autoencoder):
    """The recipe's variational autoencoder on standardised genes. `transform` gives posterior means."""

    def fit(self, X: Any, y: Any = None) -> Self:
        x = self._checked(X, fitting=True)
        recipe = self._recipe("vae", latent=self.n_components)
        self.normaliser_, z = fit_and_normalise(x, np.arange(len(x)), self.scale, recipe.preprocess.gene_wise())
        job = vae_job(z, recipe.vae, seed_of(self.random_state))
        self.columns_ = np.arange(z.shape[1])
        self.encoder_ = vae_encoder(job, train(job, self.device))
        return self


def _outcome_of(y: Array, kind: str | None) -> Trait:
    """Whole numbers are classes if they are few, or numbered from 0 or 1 as an encoder does. Others, such as ages, are
    amounts."""
    levels, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    if kind is None and type_of_target(y, raise_unknown=True) == "continuous":
        kind = "continuous"
    if kind is None and y.dtype.kind in "iuf" and len(levels) > _MOST_UNNUMBERED_CLASSES:
        numbered = levels[0] in (0, 1) and np.ptp(levels) == len(levels) - 1 and sizes.min() > 1
        kind = "classes" if numbered else "continuous"
    if choose("kind", kind or "classes", ("classes", "ordered", "continuous")) == "continuous":
        return Trait("y", "continuous", y.astype(float))
    several: Kind = "ordered" if kind == "ordered" else "classes"
    return Trait("y", "binary" if len(levels) == 2 else several, codes.astype(float), tuple(map(str, levels)))


class SignatureSelector(SelectorMixin, _OnExpression):
    """Selects the signature genes for classes or a numeric outcome, as one fold of `discover` does.
    `genes_` are their columns, best first. `kind` is classes, ordered or continuous; otherwise it is inferred."""

    def __init__(
        self,
        n_genes: int | str = 50,
        *,
        kind: str | None = None,
        recipe: RecipeSource = "default",
        scale: str = "log",
        random_state: Seed = None,
    ) -> None:
        self.n_genes = n_genes
        self.kind = kind
        self.recipe = recipe
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        y = validate_data(self, y=y)
        x = self._checked(X, fitting=True)
        check_consistent_length(x, y)
        outcome = _outcome_of(y, self.kind)
        recipe = load_recipe(self.recipe).changed({"ranking.genes": self.n_genes})
        rows = np.arange(len(x))
        seed = seed_of(self.random_state)
        training = Study(x, self.scale, np.ones(x.shape[1], bool), rows, outcome, recipe).training(rows, seed)
        fit = fit_signature(training, outcome, recipe, seed)
        kept = training.data.latent_space.normaliser.kept
        self.genes_ = kept[fit.genes]
        self.feature_importances_ = np.zeros(x.shape[1])
        self.feature_importances_[kept[fit.ranked.candidates]] = fit.ranked.importance
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.genes_)
