"""A matrix of counts, to be written with other columns around it."""

import numpy as np
import pandas as pd

from latentsig.io.cohorts import read_cohort

RANDOM = np.random.default_rng(0)
GENES = [f"g{i:03}" for i in range(90)]
SAMPLES = [f"A-{i}" for i in range(1, 10)]
COUNTS = pd.DataFrame(RANDOM.integers(5, 900, (90, 9)), pd.Index(GENES, name="feature"), SAMPLES)
SIGNAL = COUNTS + 0.25
SHEET = pd.DataFrame({"sample": SAMPLES, "arm": list("ababababa")})


def assert_reads(source, expected, journal, sheet=None):
    cohort = read_cohort(source, sheet, journal)
    assert (list(cohort.samples), list(cohort.genes)) == (list(expected.columns), list(expected.index))
    np.testing.assert_array_equal(cohort.values, expected.T)
    return cohort


def interleaved(measures):
    """Each key is a template of its columns' names."""
    columns = [frame[sample].rename(name.format(sample)) for sample in SAMPLES for name, frame in measures.items()]
    return pd.concat(columns, axis=1)
