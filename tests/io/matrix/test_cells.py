import numpy as np
import pandas as pd

from latentsig.io.cohorts import read_cohort
from tests.io.matrix.forms import COUNTS


def test_a_separator_that_first_shows_far_down_is_still_read_right(write, journal):
    counts = COUNTS.copy()
    counts.iloc[:80] %= 1000
    text = counts.map(lambda count: f"{count:,}".replace(",", ".")).to_csv(sep=";")
    np.testing.assert_array_equal(read_cohort(write("m.csv", text), None, journal).values, counts.T)


def test_a_file_of_several_chunks_with_a_rare_spelling_of_missing(write, journal):
    frame = (
        pd.DataFrame(np.arange(1_500_000).reshape(-1, 30) / 4).rename("g{:05}".format).rename(columns="S{:02}".format)
    )
    frame.iloc[-1, -1] = np.nan
    cohort = read_cohort(write("m.csv", frame.to_csv(na_rep="n/a", lineterminator="\r\n").rstrip()), None, journal)
    np.testing.assert_array_equal(cohort.values, frame.T)
