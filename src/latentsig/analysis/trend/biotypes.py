"""Choosing genes by their biotype."""

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError, did_you_mean, examples
from latentsig.genes.positions import describe, has_biotype


def biotypes_of(cohort: Cohort, genome: pd.DataFrame) -> Array:
    return describe(cohort.genes, cohort.symbols, genome)["biotype"].to_numpy(object)


def of_biotype(biotypes: Array, wanted: str | None) -> Array:
    """Marks the genes of one biotype; all of them for None."""
    if wanted is None:
        return np.ones(len(biotypes), bool)
    chosen = has_biotype(biotypes, wanted)
    if not chosen.any():
        present = pd.Series(biotypes[biotypes != ""]).value_counts()
        counted = examples(f"{name} ({count})" for name, count in present.items())
        raise InputError(
            f'No gene has the biotype "{wanted}".{did_you_mean(wanted, present.index)} '
            f"The data have: {counted or 'none that is known; give a GTF as --annotation'}."
        )
    return chosen
