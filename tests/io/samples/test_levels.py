import numpy as np

from latentsig.io.samples.outcome import read_outcome
from tests.io.samples.clinical_tables import clinical


def test_stage_spellings_map_to_the_levels_asked_for():
    columns = clinical(stage=["Stage IIA", "stage iiic", "II", "2", "Stage X", "Normal", "Stage I", "IV"])
    np.testing.assert_array_equal(
        read_outcome(columns, "stage", "normal,I,II,III|IV").values, [2, 3, 2, 2, np.nan, 0, 1, 3]
    )
    assert "Stage IIA = II" in str(columns.journal.notes) and "Stage X (1)" in str(columns.journal.notes)
