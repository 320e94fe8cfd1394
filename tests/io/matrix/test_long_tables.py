import numpy as np
import pandas as pd
import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from tests.io.matrix.wide_tables import SHEET, SIGNAL, assert_reads


def long_table():
    table = SIGNAL.reset_index(names="Protein").melt("Protein", var_name="SampleID", value_name="level")
    limit = table["Protein"].str[1:].astype(int) / 8
    limit[3] = np.nan
    return table.assign(flag="PASS", limit=limit)[["SampleID", "Protein", "flag", "limit", "level"]]


@pytest.mark.parametrize("sheet", [None, SHEET])
@pytest.mark.parametrize("order", ["SampleID", "Protein", "level"])
def test_a_long_table(order, sheet, write, journal):
    table = long_table().sort_values(order, ignore_index=True)
    for source in (
        table,
        write("long.csv", table.to_csv(index=False) + "Run in May\n"),
        write("r.csv", table.to_csv()),
    ):
        assert_reads(source, SIGNAL, journal, sheet)


def test_a_long_table_that_can_be_read_two_ways(journal):
    table = long_table()
    with pytest.raises(InputError, match=r"long table.*\(level, other\)"):
        read_cohort(table.assign(other=table["level"] * 2), None, journal)
    with pytest.raises(InputError, match=r"long table.*A-1 with g000"):
        read_cohort(pd.concat([table, table.head(1)], ignore_index=True), None, journal)


def test_duplicate_spots_are_not_a_long_table(journal):
    spots = pd.concat([(SIGNAL - 1).assign(spot="a"), (SIGNAL + 1).assign(spot="b")])
    assert_reads(spots, SIGNAL, journal)
