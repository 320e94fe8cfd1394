"""Signatures that were published as genes and weights, applied to a cohort."""

from dataclasses import dataclass

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort
from latentsig.core.signature import GeneWeights
from latentsig.genes.crosswalk import crosswalk, gathered
from latentsig.models.formula import formula_logs, weight_covered, weighted_sums

# With this many genes, a sample's total shows its depth.
_WHOLE_PROFILE = 1000
# Printed weights are rounded, so they count as summing to zero within this share of their sizes.
_ROUNDING = 0.005


@dataclass(frozen=True)
class AppliedWeights:
    """`places` holds the cohort's columns for each gene. `coverage` is each sample's share of the weights."""

    places: list[list[int]]
    found: Array
    sums: Array
    coverage: Array


def sums_to_zero(table: GeneWeights) -> bool:
    return bool((np.abs(table.weights.sum(axis=0)) <= _ROUNDING * np.abs(table.weights).sum(axis=0)).all())


def shows_depth(cohort: Cohort) -> bool:
    return cohort.scale == "counts" and len(cohort.genes) >= _WHOLE_PROFILE


def apply_weights(table: GeneWeights, cohort: Cohort) -> AppliedWeights:
    """Counts become counts a million first, unless the weights cancel the depth anyway."""
    places = crosswalk(table.genes, table.symbols, cohort.genes, cohort.symbols)
    values = cohort.values[:]
    logs = formula_logs(gathered(values, places, summed=cohort.scale == "counts"), cohort.scale)
    if shows_depth(cohort) and not sums_to_zero(table):
        logs -= np.log2(np.maximum(np.nansum(values, axis=1, keepdims=True, dtype=np.float64), 1) / 1e6)
    sums = weighted_sums(logs, table.weights, np.zeros(len(places)))
    found = np.asarray(~np.isnan(logs).all(axis=0))
    return AppliedWeights(places, found, sums, weight_covered(logs, table.weights))
