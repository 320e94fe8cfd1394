"""What new data must have to be scored, and what is said about the samples that fall short."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.analysis.common.export import fingerprints
from latentsig.analysis.predict.alignment import FAR, Aligned
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.signature import Signature

COVERAGE_FLOOR = 0.5
_UNVALIDATED = ("none", "confounded", "untested")


@dataclass(frozen=True)
class Coverage:
    """`found` marks the signature's genes that are measured at all. `by_sample` is each sample's share of the
    importance."""

    found: Array
    by_sample: Array


def require_coverage(signature: Signature, aligned: Aligned, cohort: Cohort) -> Coverage:
    measured = ~np.isnan(aligned.values[:, signature.panel.places])
    found = np.asarray(measured.any(axis=0))
    importance = signature.panel.importance
    if importance[found].sum() < COVERAGE_FLOOR:
        raise InputError(
            f"{cohort.source} has {found.sum()} of the signature's {len(found)} genes, with"
            f" {importance[found].sum():.0%} of its importance; the floor is {COVERAGE_FLOOR:.0%}. Missing:"
            f" {examples(signature.genes[~found])}. Give --annotation if the ids are probes, or discover again with"
            " --measured-in this file."
        )
    return Coverage(found, np.minimum(measured @ importance, 1).round(6))


def gene_table(signature: Signature, aligned: Aligned, cohort: Cohort, coverage: Coverage) -> pd.DataFrame:
    panel = signature.panel
    return pd.DataFrame(
        {
            "gene": signature.genes,
            "symbol": signature.symbols,
            "matched": [",".join(cohort.genes[aligned.places[place]]) for place in panel.places],
            "found": coverage.found,
            "importance": panel.importance,
            "cost_if_missing": panel.cost,
        }
    )


def find_training_samples(signature: Signature, aligned: Aligned) -> Array:
    hashes = fingerprints(aligned.values[:, signature.fingerprint_places])
    return np.isin(hashes, signature.fingerprints)


def _caution(journal: Journal, samples: Array, flags: Array, finding: str) -> None:
    if flags.any():
        journal.caution(f"{flags.sum()} of {len(flags)} sample(s) {finding}: {examples(samples[flags])}.")


def caution_samples(samples: Array, in_training: Array, coverage: Coverage, journal: Journal) -> None:
    _caution(journal, samples, in_training, "were in the training set, so their scores prove nothing")
    _caution(journal, samples, coverage.by_sample < COVERAGE_FLOOR, "lack most of the signature's genes")


def caution_unadapted(
    signature: Signature, aligned: Aligned, samples: Array, batch: Trait | None, journal: Journal
) -> None:
    """Say where the stored normalisation may not fit: distant samples, and batches that it cannot correct."""
    _caution(journal, samples, aligned.distances > FAR, "are far from the training data")
    corrected = signature.reference.batches
    if batch is not None:
        if unseen := [level for level in batch.levels if level not in corrected]:
            journal.decide(f"Training never saw the batch {examples(unseen)}, whose samples are not corrected.")
    elif corrected:
        journal.decide(
            f"Training corrected the batches {examples(corrected)}. Without --batch, these samples are not corrected."
        )


def caution_verdict(signature: Signature, journal: Journal) -> None:
    if signature.verdict in _UNVALIDATED:
        journal.caution(
            f'The analysis that made this signature ended in "{signature.verdict}": its scores are not validated.'
        )
