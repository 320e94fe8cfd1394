"""What fitting leaves behind: plain arrays, which a signature file can hold."""

from dataclasses import dataclass

from latentsig.core.arrays import Array

Layers = tuple[tuple[Array, Array], ...]


@dataclass(frozen=True)
class Levelling:
    """Brings linear or logged samples to one level.

    A sample's offset is its median log2 distance from `medians` over `genes`, and is removed if it is beyond
    `tolerance`. `floor` is the logged value that stands for zero, if there is one.
    """

    genes: Array
    medians: Array
    tolerance: float
    floor: float | None


@dataclass(frozen=True)
class Normaliser:
    """Turns raw rows into model inputs. Each array but `batch_shift` has one entry a kept gene, or is empty if
    unused."""

    scale: str
    kept: Array
    reference: Array
    offset: float
    fill: Array
    quantiles: Array
    min_max: bool
    batch_shift: Array
    centre: Array
    spread: Array
    levelling: Levelling | None = None

    @property
    def levels_all(self) -> bool:
        """Whether the training samples were not on one level, so that every sample is moved."""
        return self.levelling is not None and self.levelling.tolerance == 0


@dataclass(frozen=True)
class Forest:
    """Flat arrays over nodes; see `latentsig.kernels.forest`."""

    roots: Array
    feature: Array
    threshold: Array
    left: Array
    value: Array

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.roots, self.feature, self.threshold, self.left, self.value


@dataclass(frozen=True)
class Linear:
    """`x @ weights + intercept`, through the logistic function where `logistic`."""

    weights: Array
    intercept: Array
    logistic: bool


@dataclass(frozen=True)
class Predictor:
    """The weighted mean of a forest and a linear model."""

    forest: Forest
    linear: Linear
    linear_share: float


@dataclass(frozen=True)
class Encoder:
    """Dense layers (weights, bias) from genes to units, with ReLU between them and `activation` after the last."""

    layers: Layers
    activation: str

    def flipped(self, signs: Array) -> "Encoder":
        """With each unit multiplied by its sign, which an odd activation lets through."""
        *hidden, (weights, bias) = self.layers
        signs = signs.astype(weights.dtype)
        return Encoder((*hidden, (weights * signs, bias * signs)), self.activation)


@dataclass(frozen=True)
class StageModel:
    """A proportional-odds classifier on two scores: the mean directed z-score and the VAE's posterior mean."""

    directions: Array
    encoder: Encoder
    weights: Array
    cuts: Array
