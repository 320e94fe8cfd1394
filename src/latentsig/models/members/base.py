"""What a member of the predictor provides."""

from typing import Protocol, TypeVar

from latentsig.core.arrays import Array
from latentsig.core.fitted import Predictor
from latentsig.core.recipe import PredictorSettings

Fitted = TypeVar("Fitted")


class PredictorMember(Protocol[Fitted]):
    """`field` is the attribute of a `Predictor` that holds the fitted member."""

    field: str

    def share(self, model: Predictor) -> float:
        """Its weight in the mean."""

    def fit(self, x: Array, targets: Array, probabilities: bool, settings: PredictorSettings, seed: int) -> Fitted: ...

    def predict(self, fitted: Fitted, x: Array) -> Array: ...

    def rescaled(self, fitted: Fitted, slope: float, offset: float) -> Fitted:
        """The regression model that predicts `slope * prediction + offset`."""
