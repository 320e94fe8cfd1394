"""A fitted signature: all that is needed to score a new sample, and nothing about any training sample."""

from dataclasses import dataclass
from typing import Literal

from latentsig.core.arrays import Array
from latentsig.core.cohort import Kind
from latentsig.core.fitted import Normaliser, Predictor, StageModel


@dataclass(frozen=True)
class Reference:
    """The genes that normalisation uses, and each one's SD on the log scale, by which another platform is noticed."""

    genes: Array
    symbols: Array
    normaliser: Normaliser
    log_spread: Array
    batches: tuple[str, ...]


@dataclass(frozen=True)
class Panel:
    """The signature's genes, as places in the reference, best first. `mean` and `deviation` describe them as model
    inputs. `cost` is the fall in the cross-validated metric to expect when one is missing."""

    places: Array
    importance: Array
    mean: Array
    deviation: Array
    cost: Array


@dataclass(frozen=True)
class Signature:
    """For two classes, `threshold` turns a score into a call, and `calibration` (intercept, slope) turns its log-odds
    into a probability. `fingerprints` hash each training sample's values of the genes at `fingerprint_places`."""

    outcome: str
    kind: Kind
    levels: tuple[str, ...]
    verdict: str
    reference: Reference
    panel: Panel
    model: Predictor | StageModel
    threshold: float | None
    calibration: tuple[float, float] | None
    fingerprint_places: Array
    fingerprints: tuple[str, ...]

    @property
    def genes(self) -> Array:
        return self.reference.genes[self.panel.places]

    @property
    def symbols(self) -> Array:
        return self.reference.symbols[self.panel.places]


Verdict = Literal["signature", "not_specific", "confounded", "none", "untested"]
