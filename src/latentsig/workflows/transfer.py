"""Bringing a new cohort onto a signature's genes and scale."""

from dataclasses import dataclass

import numpy as np

from latentsig.core.arrays import Array, blocks, even_rows
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.recipe import Preprocess
from latentsig.core.signature import Signature
from latentsig.genes.crosswalk import crosswalk
from latentsig.models.linear import standardise
from latentsig.preprocess.logscale import log_values, usable_genes
from latentsig.preprocess.normalise import normalise, to_log

# A training sample's median gene lies about 0.4 of the reference's spread from the training median.
FAR = 1.0
FEWEST_TO_ADAPT = 10


def measured_in(cohort: Cohort, other: Cohort) -> Array:
    """Which of a cohort's genes another one has."""
    found = np.array([bool(places) for places in crosswalk(cohort.genes, cohort.symbols, other.genes, other.symbols)])
    if not found.any():
        raise InputError(f"{other.source} has none of the genes of {cohort.source}. Give each its --annotation.")
    return found


def _gathered(values: Array, places: list[list[int]], summed: bool) -> Array:
    """One column for each list of places; NaN where it is empty."""
    out = values.take([found[0] if found else 0 for found in places], axis=1)
    out[:, [not found for found in places]] = np.nan
    for column, found in enumerate(places):
        if len(found) > 1:
            merged = np.ma.masked_invalid(values[:, found])
            out[:, column] = (merged.sum(axis=1) if summed else merged.mean(axis=1)).filled(np.nan)
    return out


@dataclass(frozen=True)
class Aligned:
    """A cohort's raw values on a signature's reference genes. `distances` is each sample's from the training data."""

    places: list[list[int]]
    values: Array
    distances: Array

    def mismatch(self, signature: Signature, cohort: Cohort) -> str | None:
        """How the cohort plainly differs from the training data, if it does."""
        scale, typical = signature.reference.normaliser.scale, float(np.median(self.distances))
        if (scale == "log") != (cohort.scale == "log"):
            return f"its values are {cohort.scale} and the training data were {scale}"
        return f"its genes lie {typical:.1f} SDs from their training levels" if typical > FAR else None


def align(signature: Signature, cohort: Cohort) -> Aligned:
    reference, fitted = signature.reference, signature.reference.normaliser
    places = crosswalk(reference.genes, reference.symbols, cohort.genes, cohort.symbols)
    values, distances = _gathered(cohort.values[:], places, fitted.scale == "counts"), np.zeros(len(cohort.samples))
    if (fitted.scale == "log") == (cohort.scale == "log"):
        compared = np.flatnonzero([bool(found) for found in places])
        compared = compared[even_rows(len(compared), 2000)]
        for rows in blocks(*values.shape):
            logs = to_log(fitted, values[rows] if fitted.scale == "log" else np.maximum(values[rows], 0))
            away = np.abs(logs - fitted.fill)[:, compared] / reference.log_spread[compared]
            distances[rows] = np.ma.median(np.ma.masked_invalid(away), axis=1).filled(0) if len(compared) else 0
    return Aligned(places, values, distances)


def stored_inputs(signature: Signature, aligned: Aligned, batch: Trait | None) -> Array:
    """The panel as the training samples were treated, each sample on its own. An unseen batch gets no shift."""
    reference, rows, batches = signature.reference, np.arange(len(aligned.values)), None
    if batch is not None and reference.batches:
        known = [reference.batches.index(level) if level in reference.batches else -1 for level in batch.levels]
        batches = np.array([*known, -1])[batch.codes]
    values = np.maximum(aligned.values, 0) if reference.normaliser.scale == "counts" else aligned.values
    x = normalise(reference.normaliser, values, rows, batches, signature.panel.places)
    return np.where(np.isnan(values[:, signature.panel.places]), signature.panel.mean, x)


def adapted_inputs(signature: Signature, aligned: Aligned, cohort: Cohort, settings: Preprocess) -> Array:
    """The panel with each gene standardised within the new cohort, then given its training mean and SD."""
    if len(cohort.samples) < FEWEST_TO_ADAPT:
        raise InputError(
            f"{cohort.source}: --adapt estimates each gene's mean and SD, which needs {FEWEST_TO_ADAPT} samples; "
            f"there are {len(cohort.samples)}. Add samples measured in the same way."
        )
    values, places = cohort.values[:], [aligned.places[place] for place in signature.panel.places]
    needed = np.array(sorted({place for found in places for place in found}), np.intp)
    logs = log_values(values, cohort.scale, usable_genes(values, cohort.scale, settings), settings, needed).values
    x = _gathered(logs, [needed.searchsorted(found).tolist() for found in places], summed=False)
    x = np.where(np.isnan(x), np.ma.masked_invalid(x).mean(axis=0).filled(0), x)
    return signature.panel.mean + signature.panel.deviation * standardise(x)[0]
