from dataclasses import replace

import numpy as np
import pytest

from latentsig import InputError
from latentsig.io.samples.outcome import read_outcome
from tests.io.samples.clinical_tables import clinical


@pytest.mark.parametrize("codes", [[-999], [999, 999], [-9], [-1, -1, -1], [9999, 9998], [0, 0, 0], [-7, -7, -7, -8]])
def test_codes_for_missing_are_refused_by_value_and_can_be_declared(codes):
    measured = np.linspace(20, 45, 30).round(1).tolist()
    columns = clinical(bmi=measured + codes)
    with pytest.raises(InputError, match=f"--missing={','.join(map(str, sorted(set(codes))))};"):
        read_outcome(columns, "bmi")
    declared = read_outcome(replace(columns, missing=tuple(map(str, codes))), "bmi")
    assert list(declared.values[declared.known]) == measured
    assert len(read_outcome(replace(columns, missing=("none",)), "bmi").known) == 30 + len(codes)


@pytest.mark.parametrize(
    "values",
    [
        np.exp(np.linspace(0, 12, 30)).round(),
        np.arange(-5, 25),
        [0] * 9 + list(range(5, 80, 4)),
        [*range(60, 100, 3)],
        range(10),
    ],
)
def test_skewed_negative_or_zero_heavy_measurements_are_no_codes(values):
    assert list(read_outcome(clinical(y=values), "y").values) == list(values)


def test_a_grade_of_9_is_refused():
    with pytest.raises(InputError, match="--missing=9"):
        read_outcome(clinical(y=[0, 1, 2, 9] * 4), "y")
