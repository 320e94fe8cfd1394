"""A fitted signature: all that is needed to score a new sample, and nothing about any training sample."""

from dataclasses import dataclass
from typing import Literal

from latentsig.core.arrays import Array
from latentsig.core.cohort import Kind
from latentsig.core.fitted import Encoder, Linear, Normaliser, Predictor, StageModel

# A score needs the genes that carry this share of its importance or weight.
COVERAGE_FLOOR = 0.5


@dataclass(frozen=True)
class Envelope:
    """Where samples like the training ones lie: within `limit` of the reference, over the stable genes at `places`,
    apart from the `axes` (genes x axes) along which patients differ. The model is for those; the formula for others."""

    places: Array
    axes: Array
    limit: float


@dataclass(frozen=True)
class Reference:
    """The genes that normalisation uses, and each one's SD on the log scale, by which another platform is noticed."""

    genes: Array
    symbols: Array
    normaliser: Normaliser
    log_spread: Array
    batches: tuple[str, ...]
    envelope: Envelope | None = None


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
class RiskCurve:
    """A Cox model of one score: the risk of the event by time t is 1 - exp(-H(t) exp(`slope` (score - `centre`))).
    H runs straight between its `hazards` at the `times`. `horizon` is the time to use unless another is asked for."""

    times: tuple[float, ...]
    hazards: tuple[float, ...]
    slope: float
    centre: float
    horizon: float


@dataclass(frozen=True)
class Formula:
    """Sums of weight x log2(expression) over the reference's genes at `places`. `weights` is genes x outputs, and each
    column sums to zero. `link` turns the sums into scores like the model's, and `cuts` are where its calls change.

    `means` are the genes' training levels, which say nothing if those data were `centred`. `pattern` is each
    gene's covariance with the sums, and `scatter` how far a training sample's genes typically lie off both. The rest
    comes from held-out samples: the sums' mean in each level of the outcome, their SD `within` levels, and `overall`.
    """

    places: Array
    weights: Array
    link: Linear
    cuts: Array
    means: Array
    centred: bool
    pattern: Array
    scatter: float
    level_means: Array
    within: Array
    overall: Array
    calibration: tuple[float, float] | None
    verdict: str
    risk: RiskCurve | None = None

    @property
    def centre(self) -> Array:
        """The sums for the mean training sample."""
        return self.means @ self.weights


@dataclass(frozen=True)
class GeneWeights:
    """A signature as papers print it. `weights` is genes x outputs, and `columns` names any outputs past one."""

    name: str
    genes: Array
    symbols: Array
    weights: Array
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Signature:
    """For two classes, `threshold` turns a score into a call, and `calibration` (intercept, slope) turns its log-odds
    into a probability. `fingerprints` hash each training sample's values of the genes at `fingerprint_places`.
    For survival, `risk_cuts` part the model's scores into thirds, and `risk` turns them into absolute risks.
    Format version 1 has none of those, and no `formula`.
    A signature from several `cohorts` has an average one as its reference, and its model needs a cohort to adapt to."""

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
    formula: Formula | None = None
    risk_cuts: tuple[float, ...] = ()
    cohorts: tuple[str, ...] = ()
    risk: RiskCurve | None = None

    @property
    def genes(self) -> Array:
        return self.reference.genes[self.panel.places]

    @property
    def symbols(self) -> Array:
        return self.reference.symbols[self.panel.places]


@dataclass(frozen=True)
class UnitModel:
    """What `embed` learnt: an `encoder` from the panel's genes to units, and each unit's name, flag, training mean
    and SD. One from several `cohorts` needs a cohort to adapt to."""

    reference: Reference
    panel: Panel
    encoder: Encoder
    means: Array
    deviations: Array
    names: tuple[str, ...]
    flags: tuple[str, ...]
    cohorts: tuple[str, ...] = ()

    @property
    def formula(self) -> None:
        return None


# What a model.sig can hold.
Saved = Signature | UnitModel
Verdict = Literal["signature", "not_specific", "confounded", "none", "untested"]
