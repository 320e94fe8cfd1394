import numpy as np
import pytest

from latentsig.io.cohorts import read_cohort
from tests.io.matrix.forms import FRAME, assert_is_the_frame


def test_a_large_matrix_can_stay_on_disk(monkeypatch, journal):
    monkeypatch.setattr("latentsig.io.matrix.assembly.STREAMED_FROM_CELLS", 1)
    cohort = read_cohort(FRAME.iloc[::-1], None, journal, streamed=True)
    assert not isinstance(cohort.values, np.ndarray)
    assert_is_the_frame(cohort)


@pytest.mark.parametrize(("scale", "merged"), [("counts", 300), ("linear", 150)])
def test_one_gene_on_several_rows(scale, merged, write, journal):
    cohort = read_cohort(write("m.csv", "gene,A,B\nX,100,1\nY,5,5\nX,200,\n"), None, journal, scale=scale)
    assert cohort.values.tolist() == [[merged, 5], [1, 5]]
    assert any("several rows" in note for note in journal.notes)
