"""Genes' values patient by patient, for a reader to look at."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from latentsig.core.arrays import Array, Rows, sample_rows
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.fitted import Normaliser

# These keep a report small enough to send.
_MOST_SAMPLES = 1000
_MOST_CELLS = 1_500_000


@dataclass(frozen=True)
class GeneValues:
    """`logs` is samples x genes, and `trait` is what they are drawn against."""

    genes: Array
    symbols: Array
    samples: Array
    trait: Trait
    logs: Array


def gene_values(cohort: Cohort, trait: Trait, genes: Array, logs_of: Callable[[Array], Array]) -> GeneValues:
    """For as many of the cohort's `genes`, from the first, as there is room for. `logs_of` takes places among those."""
    rows = sample_rows(len(cohort.samples), _MOST_SAMPLES)
    places = np.arange(min(len(genes), _MOST_CELLS // len(rows)))
    shown = genes[places]
    return GeneValues(
        cohort.genes[shown], cohort.symbols[shown], cohort.samples[rows], trait.take(rows), logs_of(places)[rows]
    )


def normalised_values(cohort: Cohort, trait: Trait, normaliser: Normaliser, x: Rows, columns: Array) -> GeneValues:
    """From these `columns` of a normalised matrix, put back on the log2 scale."""

    def logs_of(places: Array) -> Array:
        own = columns[places]
        return x.take(own, axis=1) * normaliser.spread[own] + normaliser.centre[own]

    return gene_values(cohort, trait, normaliser.kept[columns], logs_of)
