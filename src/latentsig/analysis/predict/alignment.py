"""Bringing a new cohort onto a signature's genes and scale."""

from dataclasses import dataclass, replace
from itertools import chain

import msgspec
import numpy as np

from latentsig.analysis.common.distance import departures
from latentsig.core.arrays import Array, blocks, row_medians, sample_rows
from latentsig.core.cohort import Cohort, Trait, is_logged
from latentsig.core.errors import InputError
from latentsig.core.fitted import Normaliser
from latentsig.core.journal import Journal
from latentsig.core.recipe import PreprocessSettings
from latentsig.core.signature import Reference, Saved
from latentsig.genes.crosswalk import crosswalk, gathered
from latentsig.models.linear import standardise
from latentsig.preprocess.logscale import log_values, usable_genes
from latentsig.preprocess.normalise import normalise, to_log
from latentsig.preprocess.tmm import effective_sizes

# A training sample's median gene lies about 0.4 of the reference's spread from the training median.
FAR = 1.0
FEWEST_TO_ADAPT = 10
# A sample's depth or level is judged from at least this many genes outside the signature, or half of the reference's.
_FEWEST_TO_NORMALISE = 200
# Linear values pass for counts if their totals are within this factor of the training libraries'.
_COUNT_LIKE = 2
_DISTANCE_GENES = 2000
# With under this share of the stable genes, their distance cannot be compared with the limit.
_ENOUGH_STABLE = 0.5


def measured_in(cohort: Cohort, other: Cohort) -> Array:
    """Which of a cohort's genes another one has."""
    found = np.array([bool(places) for places in crosswalk(cohort.genes, cohort.symbols, other.genes, other.symbols)])
    if not found.any():
        raise InputError(f"{other.source} has none of the genes of {cohort.source}. Give each its --annotation.")
    return found


@dataclass(frozen=True)
class Aligned:
    """A cohort's raw values on a signature's reference genes, and the `normaliser` for them.

    `distances` is each sample's from the training data over all genes, and `stable_departures` are its genes' that
    hardly vary there. `other_scale` says how the scale differs, if it does. A `targeted` panel has too few genes
    beside the signature's to show a sample's depth or level.
    """

    places: list[list[int]]
    values: Array
    normaliser: Normaliser
    targeted: bool
    distances: Array
    stable_departures: Array
    other_scale: str | None

    @property
    def mismatch(self) -> str | None:
        """How the cohort as a whole plainly differs from the training data, if it does."""
        typical = np.median(self.distances)
        if typical > FAR:
            return f"its genes lie {typical:.1f} SDs from their training levels"
        return self.other_scale


def _is_targeted(signature: Saved, measured: Array) -> bool:
    others = np.ones(len(measured), bool)
    others[signature.panel.places] = False
    return bool(measured[others].sum() < min(_FEWEST_TO_NORMALISE, others.sum() / 2))


def _scale_mismatch(fitted: Normaliser, scale: str, values: Array) -> str | None:
    different = f"its values are {scale} and the training data were {fitted.scale}"
    if is_logged(fitted.scale) != is_logged(scale):
        return different
    if fitted.scale == "counts" and scale == "linear":
        # Half a read is added to each count, which means something else in CPM or TPM.
        depth = np.median(effective_sizes(np.maximum(values, 0), fitted.reference)) / fitted.reference.sum()
        return None if 1 / _COUNT_LIKE < depth < _COUNT_LIKE else different
    return None


def _distances(reference: Reference, fitted: Normaliser, values: Array, measured: Array) -> tuple[Array, Array]:
    """Each sample's median distance over some of the `measured` genes, and its departures in the stable ones."""
    some = np.flatnonzero(measured)[sample_rows(measured.sum(), _DISTANCE_GENES)]
    envelope = reference.envelope
    if envelope is not None and measured[envelope.places].mean() < _ENOUGH_STABLE:
        envelope = None
    distances = np.zeros(len(values))
    stable_departures = np.zeros((len(values), 0 if envelope is None else len(envelope.places)), np.float32)
    for rows in blocks(*values.shape) if measured.any() else ():
        logs = to_log(fitted, values[rows] if is_logged(fitted.scale) else np.maximum(values[rows], 0))
        away = np.abs(logs[:, some] - fitted.fill[some]) / reference.log_spread[some]
        distances[rows] = np.nan_to_num(row_medians(away))
        if envelope is not None:
            stable_departures[rows] = departures(envelope, logs, fitted.fill, reference.log_spread)
    return distances, stable_departures


def reference_places(signature: Saved, cohort: Cohort) -> list[list[int]]:
    """The cohort's columns for each of the reference's genes."""
    reference = signature.reference
    return crosswalk(reference.genes, reference.symbols, cohort.genes, cohort.symbols)


def align(signature: Saved, cohort: Cohort) -> Aligned:
    reference = signature.reference
    fitted = reference.normaliser
    places = reference_places(signature, cohort)
    values = gathered(cohort.values[:], places, (cohort.scale if signature.cohorts else fitted.scale) == "counts")
    measured = np.asarray(~np.isnan(values).all(axis=0))
    targeted = _is_targeted(signature, measured)
    if targeted and not fitted.levels_all:
        fitted = replace(fitted, levelling=None)

    other_scale = _scale_mismatch(fitted, cohort.scale, values)
    overall, stable = _distances(reference, fitted, values, measured & (other_scale is None))
    return Aligned(places, values, fitted, targeted, overall, stable, other_scale)


def lacks_profiles(aligned: Aligned, cohort: Cohort, adapted: bool) -> bool:
    """Whether the model would have to judge depth or level from its own genes, which differ between patients by
    design."""
    fitted = aligned.normaliser
    if adapted:
        by_sample = cohort.scale == "counts"
    else:
        by_sample = fitted.scale == "counts" or fitted.levels_all or fitted.min_max or len(fitted.quantiles) > 0
    return aligned.targeted and by_sample


def _require_whole_profiles(aligned: Aligned, cohort: Cohort, adapted: bool) -> None:
    fitted = aligned.normaliser
    if lacks_profiles(aligned, cohort, adapted):
        measured = int((~np.isnan(aligned.values).all(axis=0)).sum())
        raise InputError(
            f"{cohort.source} has only {measured:,} of the {len(fitted.kept):,} genes against which this signature"
            " normalises a sample, and the signature's own genes cannot replace them. Give the whole profile, or run"
            " discover again on a matrix of only the genes that the panel measures."
        )


def decide_adaptation(aligned: Aligned, cohort: Cohort, adapt: bool | None, journal: Journal) -> bool:
    """Whether genes are standardised within the cohort: as `adapt` says, or for None if it plainly differs."""
    adapted = aligned.mismatch is not None if adapt is None else bool(adapt)
    _require_whole_profiles(aligned, cohort, adapted)
    if adapted:
        journal.decide(
            "Each gene was standardised within the new cohort, so scores assume a case mix like that of the training"
            " cohort."
        )
    elif aligned.mismatch:
        raise InputError(
            f"{cohort.source} is on another scale or platform than the signature: {aligned.mismatch}. "
            "Use --adapt, which standardises each gene within this cohort, without its outcomes."
        )
    return adapted


def stored_inputs(signature: Saved, aligned: Aligned, batch: Trait | None) -> Array:
    """The panel as the training samples were treated, each sample on its own. An unseen batch gets no shift."""
    reference = signature.reference
    rows = np.arange(len(aligned.values))
    batches = None
    if batch is not None and reference.batches:
        codes = [reference.batches.index(level) if level in reference.batches else -1 for level in batch.levels]
        batches = np.array([*codes, -1])[batch.codes]
    values = np.maximum(aligned.values, 0) if reference.normaliser.scale == "counts" else aligned.values
    x = normalise(aligned.normaliser, values, rows, batches, signature.panel.places)
    return np.where(np.isnan(values[:, signature.panel.places]), signature.panel.mean, x)


def require_enough_to_adapt(cohort: Cohort) -> None:
    if len(cohort.samples) < FEWEST_TO_ADAPT:
        raise InputError(
            f"{cohort.source}: --adapt estimates each gene's mean and SD, which needs {FEWEST_TO_ADAPT} samples; "
            f"there are {len(cohort.samples)}. Add samples measured in the same way, or leave it out."
        )


def adapted_inputs(signature: Saved, aligned: Aligned, cohort: Cohort, settings: PreprocessSettings) -> Array:
    """The panel with each gene standardised within the new cohort, then given its training mean and SD."""
    require_enough_to_adapt(cohort)
    values = cohort.values[:]
    places = [aligned.places[place] for place in signature.panel.places]
    needed = np.array(sorted(set(chain.from_iterable(places))), np.intp)
    fitted = aligned.normaliser
    trained_on_one_level = fitted.levelling is not None or fitted.scale == "counts" or bool(signature.cohorts)
    if aligned.targeted or not trained_on_one_level:
        settings = msgspec.structs.replace(settings, level=False)
    usable = usable_genes(values, cohort.scale, settings)
    logs = log_values(values, cohort.scale, usable, settings, needed).values
    x = gathered(logs, [needed.searchsorted(found).tolist() for found in places], summed=False)
    x = np.where(np.isnan(x), np.ma.masked_invalid(x).mean(axis=0).filled(0), x)
    return signature.panel.mean + signature.panel.deviation * standardise(x)[0]
