"""Packing a fitted model as a signature that holds nothing about any one training sample."""

import hashlib
from dataclasses import replace

import numpy as np

from latentsig.analysis.common.distance import fit_envelope, log_spreads
from latentsig.core.arrays import Array, blocks, largest, sample_rows
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.fitted import Normaliser, Predictor, StageModel
from latentsig.core.signature import Formula, Panel, Reference, Signature
from latentsig.preprocess.normalise import to_log

_FINGERPRINT_GENES = 32
_SPREAD_SAMPLES = 300


def _fingerprint(row: list[float]) -> str:
    # Adding zero turns -0.0 into 0.0.
    text = " ".join(f"{value + 0:.4g}" for value in row)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def fingerprints(values: Array) -> list[str]:
    """A hash of each row's values to four digits, which survives saving in another format."""
    return [_fingerprint(row) for row in values.tolist()]


def reference_of(
    cohort: Cohort,
    normaliser: Normaliser,
    batches: tuple[str, ...] = (),
    *,
    with_envelope: bool = False,
    pooled: bool = False,
) -> Reference:
    """The values of `pooled` cohorts are on no one scale, so their spread is the normaliser's."""
    kept = normaliser.kept
    log_spread = normaliser.spread
    envelope = None
    if not pooled:
        probed = sample_rows(len(cohort.samples), _SPREAD_SAMPLES)
        logs = to_log(normaliser, cohort.values[probed].take(kept, axis=1))
        logs = np.where(np.isnan(logs), normaliser.fill, logs)
        log_spread = log_spreads(logs)
        if with_envelope:
            envelope = fit_envelope(logs, normaliser.fill, log_spread, cohort.groups[probed])
    own = replace(normaliser, kept=np.arange(len(kept)))
    return Reference(cohort.genes[kept], cohort.symbols[kept], own, log_spread, batches, envelope)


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
    formula: Formula | None = None,
    risk_cuts: tuple[float, ...] = (),
) -> Signature:
    """`cohort` holds the samples that the model was fitted on."""
    kept = normaliser.kept
    count = len(cohort.samples)
    pooled = outcome.cohorts is not None
    reference = reference_of(cohort, normaliser, batches, with_envelope=formula is not None, pooled=pooled)
    extra = largest(reference.log_spread, _FINGERPRINT_GENES)[: max(0, _FINGERPRINT_GENES - len(panel.places))]
    places = np.union1d(panel.places, extra)
    hashes: set[str] = set()
    for rows in blocks(count, len(kept)):
        hashes.update(fingerprints(cohort.values[rows][:, kept[places]]))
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
        formula,
        risk_cuts,
    )


def panel_of(x: Array, places: Array, importance: Array, dropout: float) -> Panel:
    """`x` holds the panel's own columns. `dropout` is the fall in the metric for each share of importance lost; each
    gene bears its share."""
    shares = (importance + 1e-12) / (importance + 1e-12).sum()
    return Panel(places, shares, x.mean(axis=0), x.std(axis=0), max(dropout, 0.0) * shares)
