import os
import sys

import pytest

from latentsig.io.cohorts import read_cohort
from tests.io.matrix.forms import FRAME, assert_is_the_frame


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep file names in Unicode")
def test_a_file_name_in_latin_1(write, journal):
    path = write(os.fsdecode(b"donn\xe9es.parquet"), FRAME.to_parquet())
    assert_is_the_frame(read_cohort(path, None, journal))
