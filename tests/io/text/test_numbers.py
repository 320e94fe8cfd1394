import numpy as np
import pytest

from latentsig.io.cohorts import read_cohort
from tests.io.matrix.forms import COUNTS


@pytest.mark.parametrize("mark", [",", ".", " "])
def test_thousands_separators(mark, write, journal):
    text = COUNTS.map(lambda count: f"{count:,}".replace(",", mark)).to_csv(sep=";")
    np.testing.assert_array_equal(read_cohort(write("m.csv", text), None, journal).values, COUNTS.T)
