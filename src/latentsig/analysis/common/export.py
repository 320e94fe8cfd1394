"""Packing a fitted model as a signature that holds nothing about any one training sample."""

import hashlib
from dataclasses import replace

import numpy as np

from latentsig.core.arrays import Array, blocks, largest, sample_rows
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.fitted import Normaliser, Predictor, StageModel
from latentsig.core.signature import Panel, Reference, Signature
from latentsig.preprocess.normalise import spread_of, to_log

_FINGERPRINT_GENES = 32
_SPREAD_SAMPLES = 300
# As a multiple of the median SD.
_SPREAD_FLOOR = 0.5


def _fingerprint(row: list[float]) -> str:
    # Adding zero turns -0.0 into 0.0.
    text = " ".join(f"{value + 0:.4g}" for value in row)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def fingerprints(values: Array) -> list[str]:
    """A hash of each row's values to four digits, which survives saving in another format."""
    return [_fingerprint(row) for row in values.tolist()]


def export_signature(
    cohort: Cohort,
    outcome: Trait,
    verdict: str,
    normaliser: Normaliser,
    panel: Panel,
    model: Predictor | StageModel,
    *,
    batches: tuple[str, ...] = (),
    threshold: float | None = None,
    calibration: tuple[float, float] | None = None,
) -> Signature:
    """`cohort` holds the samples that the model was fitted on."""
    kept = normaliser.kept
    count = len(cohort.samples)
    logs = to_log(normaliser, cohort.values[sample_rows(count, _SPREAD_SAMPLES)].take(kept, axis=1))
    log_spread = spread_of(np.where(np.isnan(logs), normaliser.fill, logs), _SPREAD_FLOOR)
    extra = largest(log_spread, _FINGERPRINT_GENES)[: max(0, _FINGERPRINT_GENES - len(panel.places))]
    places = np.union1d(panel.places, extra)
    hashes: set[str] = set()
    for rows in blocks(count, len(kept)):
        hashes.update(fingerprints(cohort.values[rows][:, kept[places]]))
    own = replace(normaliser, kept=np.arange(len(kept)))
    reference = Reference(cohort.genes[kept], cohort.symbols[kept], own, log_spread, batches)
    return Signature(
        outcome.name,
        outcome.kind,
        outcome.levels,
        verdict,
        reference,
        panel,
        model,
        threshold,
        calibration,
        places,
        tuple(sorted(hashes)),
    )


def panel_of(x: Array, places: Array, importance: Array, dropout: float) -> Panel:
    """`x` holds the panel's own columns. `dropout` is the fall in the metric for each share of importance lost; each
    gene bears its share."""
    shares = (importance + 1e-12) / (importance + 1e-12).sum()
    return Panel(places, shares, x.mean(axis=0), x.std(axis=0), max(dropout, 0.0) * shares)
