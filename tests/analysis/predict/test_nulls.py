import numpy as np
import pytest

import latentsig
from benchmarks import simulate
from latentsig.analysis.predict.nulls import matched_random_panels
from latentsig.core.journal import Journal
from latentsig.io.cohorts import read_cohort

GENES = 3000
# The first genes are stronger and vary more than the rest.
STRONG = 150


@pytest.fixture(scope="module")
def uneven():
    """Every strong gene follows the outcome, and no other does."""
    matrix, table = simulate.cohort(100, GENES, effect=0)
    signs = np.where(np.arange(STRONG) % 2, -1, 1)
    matrix.iloc[:STRONG] += (8 + 2 * np.outer(signs, table["score"])).astype(np.float32)
    return matrix, table[["sample", "status"]]


def test_panels_resemble_the_signatures_usable_genes(uneven, quick):
    cohort = read_cohort(uneven[0], None, Journal())
    usable = np.arange(2, GENES)
    panels = matched_random_panels(cohort, [[0], [], [1, 2, 3], [4], [5]], usable, quick)
    assert panels.shape == (30, 3)
    assert not np.isin(panels, [0, 1, 2, 4, 5]).any()
    assert (panels < STRONG).mean() > 0.9
    assert matched_random_panels(cohort, [[0], []], usable, quick) is None


def test_a_signature_of_strong_genes_is_compared_with_strong_genes(uneven, quick):
    matrix, table = uneven
    options = {"outcome": "status", "quiet": True}
    model = latentsig.discover(
        matrix.iloc[:, :50], table, **options, recipe=quick, genes=3, permutations=0, random_panels=0
    ).model
    panels = latentsig.predict(model, matrix.iloc[:, 50:], table, **options, random_panels=30).validation.random_panels
    # Six in seven panels of any three genes would hold no strong one, and score by chance.
    assert len(panels.values) == 30 and np.median(panels.values) > 0.85
