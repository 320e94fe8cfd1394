import pandas as pd
import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from tests.io.samples.named_samples import IDS, SHEET, matrix


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda name: "X" + name.replace("-", "."),
        lambda name: f" {name.lower()} ",
        lambda name: f"/data/run/{name}.sorted.bam",
        lambda name: f"star/{name}/Aligned.out.bam",
        lambda name: name.lstrip("0"),
    ],
)
def test_samples_join_by_id_however_it_was_mangled(spell, journal):
    cohort = read_cohort(matrix([*map(spell, IDS)]), SHEET.iloc[::-1], journal)
    assert list(cohort.samples) == IDS and list(cohort.values[:, 0]) == [0.5, 1.5, 2.5, 3.5, 4.5]
    assert list(cohort.clinical["arm"]) == list(SHEET["arm"])
    assert any("only after repair" in note for note in journal.notes) == (spell is not str)


def test_samples_in_one_file_only_are_listed(journal):
    cohort = read_cohort(matrix([*IDS[:4], "extra"]), SHEET, journal)
    assert list(cohort.samples) == IDS[:4]
    assert "only in the matrix: extra" in str(journal.notes) and "only in the sample table: 005-E" in str(journal.notes)


@pytest.mark.parametrize(
    ("ids", "sheet", "message"),
    [
        (list("VWXYZ"), SHEET, "share 0 sample ids.*V, W.*001-A"),
        ([*IDS, "001-A.1"], SHEET, "001-A.1 looks like a repeated sample id"),
        (IDS, pd.concat([SHEET, SHEET.assign(sample=list("VWXYZ"))], axis=1), "side by side"),
    ],
)
def test_ids_that_cannot_be_joined(ids, sheet, message, journal):
    with pytest.raises(InputError, match=message):
        read_cohort(matrix(ids), sheet, journal)
