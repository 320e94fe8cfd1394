import pandas as pd
import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from tests.io.matrix.wide_tables import COUNTS, RANDOM, SAMPLES, SHEET, SIGNAL, assert_reads, interleaved

P_VALUES = pd.DataFrame(RANDOM.uniform(0.001, 1, COUNTS.shape).round(4), COUNTS.index, SAMPLES)


@pytest.mark.parametrize("sheet", [None, SHEET])
@pytest.mark.parametrize(
    ("measures", "expected"),
    [
        ({"{}": SIGNAL, "Detection Pval": P_VALUES}, SIGNAL),
        ({"{}": SIGNAL, "confidence": P_VALUES}, SIGNAL),
        ({"{}": SIGNAL, "{}.Detection": P_VALUES}, SIGNAL),
        ({"{}.AVG_Signal": SIGNAL, "{}.Avg_NBEADS": COUNTS, "{}.BEAD_STDERR": SIGNAL / 9}, SIGNAL),
        ({"{} q": P_VALUES, "{} level": SIGNAL}, SIGNAL),
        ({"reads_per_million_{}": SIGNAL, "read_count_{}": COUNTS}, COUNTS),
        ({"{}_FPKM": SIGNAL, "{}_count": COUNTS}, COUNTS),
    ],
)
def test_one_of_each_samples_columns_is_read(measures, expected, sheet, write, journal):
    assert_reads(write("m.csv", interleaved(measures).to_csv()), expected, journal, sheet)
    assert "column was read" in journal.decisions[0]


def test_repeated_names_that_pandas_numbered(write, journal):
    path = write("m.csv", interleaved({"{}": SIGNAL, "Detection Pval": P_VALUES}).to_csv())
    assert_reads(pd.read_csv(path, index_col=0), SIGNAL, journal)


def test_the_sample_table_chooses_between_like_measures(journal):
    table = interleaved({"{}_TPM": SIGNAL, "{}_FPKM": SIGNAL * 2})
    with pytest.raises(InputError, match=r"several columns \(FPKM, TPM\).*--samples"):
        read_cohort(table, SHEET, journal)
    sheet = SHEET.assign(sample=SHEET["sample"] + "_FPKM")
    assert_reads(table, (SIGNAL * 2).add_suffix("_FPKM"), journal, sheet)


@pytest.mark.parametrize("ending", ["", "_count"])
def test_paired_samples_are_not_measures(ending, journal):
    table = interleaved({"{}_normal" + ending: COUNTS, "{}_tumor" + ending: SIGNAL})
    assert_reads(table, table, journal)


def test_a_unit_on_every_id(journal):
    assert_reads(SIGNAL.add_prefix("LFQ intensity "), SIGNAL, journal, SHEET)
