import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from tests.io.samples.numbered_samples import IDS, NUMBERS, SHUFFLED, matrix, sheet


def as_r_writes(table):
    return table.set_axis(range(1, len(table) + 1)).to_csv()


@pytest.mark.parametrize(("column", "ids"), [("record", SHUFFLED), ("sample", list("124567"))])
def test_row_numbers_yield_to_ids(column, ids, write, journal):
    path = write("s.csv", as_r_writes(sheet(**{column: ids}, owner=[f"of {id_}" for id_ in ids])))
    cohort = read_cohort(matrix(NUMBERS), path, journal)
    assert list(cohort.clinical["owner"]) == [f"of {id_}" for id_ in cohort.samples]
    assert f'matched on column "{column}"' in journal.decisions[0]


def test_row_numbers_alone(write, journal):
    path = write("s.csv", as_r_writes(sheet(grade=list("112233"))))
    assert list(read_cohort(matrix(NUMBERS), path, journal).clinical["grade"]) == list("112233")
    with pytest.raises(InputError, match=r"only its row numbers.*--id-column"):
        read_cohort(matrix(NUMBERS), write("t.csv", as_r_writes(sheet(sample=IDS))), journal)


def test_two_columns_that_pair_differently_need_the_option(journal):
    table = sheet(tube=NUMBERS, animal=SHUFFLED)
    with pytest.raises(InputError, match=r'"tube" and "animal".*--id-column'):
        read_cohort(matrix(NUMBERS), table, journal)
    assert list(read_cohort(matrix(NUMBERS), table, journal, id_column="Animal").clinical["tube"]) == list("612345")
    with pytest.raises(InputError, match='Did you mean "animal"'):
        read_cohort(matrix(NUMBERS), table, journal, id_column="animl")


@pytest.mark.parametrize(
    "table",
    [sheet(tube=NUMBERS, copy=NUMBERS), sheet(tube=NUMBERS, patient=list("112345")), sheet(sample=IDS, mate=IDS[::-1])],
)
def test_columns_that_are_no_rivals(table, journal):
    ids = list(table.iloc[:, 0])
    assert list(read_cohort(matrix(ids), table, journal).clinical.iloc[:, 0]) == ids


def test_an_id_column_needs_a_table_with_ids(write, journal):
    for samples in (None, write("s.cls", "6 2 1\n# a b\n0 0 0 1 1 1\n")):
        with pytest.raises(InputError, match='--id-column "id" does not apply'):
            read_cohort(matrix(IDS), samples, journal, id_column="id")


def test_who_is_left_out_is_a_decision(journal):
    read_cohort(matrix([*IDS, "extra"]), sheet(sample=IDS, arm=list("aaaabb")), journal, where="arm=a")
    assert journal.decisions[1:3] == [
        "Left out 1 sample found only in the matrix.",
        "--where arm=a leaves 4 of 6 samples.",
    ]
