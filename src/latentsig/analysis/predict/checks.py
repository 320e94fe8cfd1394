"""What new data must have to be scored, and what is said about the samples that fall short."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.analysis.common.export import fingerprints
from latentsig.analysis.common.result import by_output
from latentsig.analysis.predict.alignment import FAR, Aligned
from latentsig.analysis.predict.formula import AppliedFormula
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.phrases import count
from latentsig.core.signature import COVERAGE_FLOOR, GeneWeights, Signature

_UNVALIDATED = ("none", "confounded", "untested")
_FEWEST_FOR_SHIFT = 5
# A shift matters from this share of the variance between samples.
_SHIFT_SHARE = 0.1


@dataclass(frozen=True)
class Coverage:
    """`found` marks the signature's genes that are measured at all. `by_sample` is each sample's share of the
    importance."""

    found: Array
    by_sample: Array


def model_coverage(signature: Signature, aligned: Aligned) -> Coverage:
    measured = ~np.isnan(aligned.values[:, signature.panel.places])
    by_sample = np.minimum(measured @ signature.panel.importance, 1).round(6)
    return Coverage(np.asarray(measured.any(axis=0)), by_sample)


def require_coverage(signature: Signature, coverage: Coverage, applied: AppliedFormula | None, cohort: Cohort) -> None:
    found = coverage.found
    share = signature.panel.importance[found].sum()
    if share >= COVERAGE_FLOOR:
        return
    of_formula = (
        "" if applied is None else f" Of the formula's {len(applied.found)} genes it has {applied.found.sum()}."
    )
    raise InputError(
        f"{cohort.source} has {found.sum()} of the signature's {len(found)} genes, with {share:.0%} of its importance,"
        f" and at least {COVERAGE_FLOOR:.0%} is needed. The missing genes are"
        f" {examples(signature.genes[~found])}.{of_formula} Give --annotation if the ids are probes, or discover again"
        " with --measured-in this file."
    )


def too_few_genes(cohort: Cohort, genes: Array, found: Array) -> InputError:
    return InputError(
        f"{cohort.source} has {found.sum()} of the formula's {len(found)} genes. It needs {COVERAGE_FLOOR:.0%} of the"
        f" weight, with genes of each sign. The missing genes are {examples(genes[~found])}. Give --annotation if the"
        " ids are probes."
    )


def require_formula(signature: Signature, applied: AppliedFormula | None, cohort: Cohort) -> AppliedFormula:
    if applied is None:
        raise InputError(
            "This signature has no formula: those from trend, from release 0.1.0 or from a single gene have none. Use"
            " --adapt for another platform, or run discover again."
        )
    if not applied.scored.any():
        raise too_few_genes(cohort, signature.reference.genes[applied.formula.places], applied.found)
    return applied


def weight_table(table: GeneWeights, places: list[list[int]], found: Array, cohort: Cohort) -> pd.DataFrame:
    sizes = np.abs(table.weights).sum(axis=1)
    return pd.DataFrame(
        {
            "gene": table.genes,
            "symbol": table.symbols,
            "matched": [",".join(cohort.genes[columns]) for columns in places],
            "found": found,
            "importance": sizes / sizes.sum(),
            **by_output("weight", table.weights, table.columns),
        }
    )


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


def caution_about(journal: Journal, samples: Array, flags: Array, finding: str) -> None:
    """The `finding` is in the past tense, which reads alike for one sample and for many."""
    if flags.any():
        journal.caution(f"{flags.sum()} of {count(len(flags), 'sample')} {finding}: {examples(samples[flags])}.")


def caution_unadapted(
    signature: Signature, distances: Array, samples: Array, batch: Trait | None, journal: Journal
) -> None:
    """Say where the model's stored normalisation may not fit: distant samples, and batches that it cannot correct."""
    caution_about(journal, samples, distances > FAR, "lay far from the training data")
    corrected = signature.reference.batches
    if batch is not None:
        if unseen := [level for level in batch.levels if level not in corrected]:
            journal.decide(f"Training never saw the batch {examples(unseen)}, whose samples are not corrected.")
    elif corrected:
        journal.decide(
            f"Training corrected the batches {examples(corrected)}. Without --batch, these samples are not corrected."
        )


def caution_shared_shift(signature: Signature, departures: Array, journal: Journal) -> None:
    """A shift that is too small to show in one sample can show in their mean. It changes no score, since each sample
    is scored on its own."""
    if len(departures) < _FEWEST_FOR_SHIFT or not departures.size:
        return
    known = np.ma.masked_invalid(departures)
    shared = float((known.mean(axis=0) ** 2).mean())
    own = float(known.var(axis=0, ddof=1).mean())
    # The training level is a median, whose variance is pi/2 times a mean's.
    by_chance = 1 / len(departures) + np.pi / 2 / len(signature.fingerprints)
    if shared > own * (2 * by_chance + _SHIFT_SHARE):
        journal.caution(
            "These samples share a small shift from the training levels, which can bias the calls, though not the"
            " order of the scores. If they come from another laboratory, anchor the cut with --controls."
        )


def caution_verdict(verdict: str, score: str, journal: Journal) -> None:
    if verdict in _UNVALIDATED:
        journal.caution(f'The analysis that made this {score} ended in "{verdict}": its scores are not validated.')
