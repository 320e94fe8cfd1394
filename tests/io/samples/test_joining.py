"""Which column holds the ids, and which rows are a sample's."""

import numpy as np
import pandas as pd
import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from latentsig.io.samples.columns import Clinical
from latentsig.io.samples.sheets import read_sheet

NUMBERS = list("123456")
SHUFFLED = list("234561")
IDS = [f"S{number}" for number in NUMBERS]


def matrix(ids):
    return pd.DataFrame(np.arange(8 * len(ids)).reshape(8, -1) + 0.5, [f"g{i}" for i in range(8)], ids)


def sheet(**columns):
    return pd.DataFrame(columns)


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
        with pytest.raises(InputError, match='--id-column "id" names nothing'):
            read_cohort(matrix(IDS), samples, journal, id_column="id")


def test_who_is_left_out_is_a_decision(journal):
    read_cohort(matrix([*IDS, "extra"]), sheet(sample=IDS, arm=list("aaaabb")), journal, where="arm=a")
    assert journal.decisions[1:3] == [
        "Left out 1 sample(s) found only in the matrix.",
        "--where arm=a leaves 4 of 6 samples.",
    ]


VISITS = pd.concat(
    [
        sheet(note="", sex=list("FFFMMM"), visit="", score="", subject=IDS),
        sheet(note="", sex="NA", visit="1", score=NUMBERS, subject=IDS),
        sheet(note="", sex=["f", ""], visit="2", score=["9", ""], subject=IDS[:2]),
    ],
    ignore_index=True,
)


def test_a_samples_rows_are_merged_and_conflicts_refuse_only_when_used(journal):
    cohort = read_cohort(matrix(IDS), VISITS, journal)
    assert (list(cohort.clinical["sex"]), list(cohort.conflicts)) == (list("FFFMMM"), ["visit", "score"])
    with pytest.raises(InputError, match=r'"score" has conflicting rows for S1 \(S1 has 1, 9\).*--where'):
        Clinical.of(cohort, journal).trait("score")


def test_where_chooses_among_a_samples_rows(journal):
    first = read_cohort(matrix(IDS), VISITS, journal, where=["visit=1", "sex=M"])
    assert first.clinical["score"].to_dict() == {"S4": "4", "S5": "5", "S6": "6"}
    second = read_cohort(matrix(IDS), VISITS, journal, where="visit=2")
    assert second.clinical[["sex", "score"]].to_numpy().tolist() == [["F", "9"], ["F", ""]]


def test_a_table_with_its_samples_in_columns(write, journal):
    text = sheet(id=IDS[::-1], arm=list("aaabbb"), age=SHUFFLED).T.to_csv(header=False)
    assert list(read_cohort(matrix(IDS), write("s.csv", text), journal).clinical["arm"]) == list("bbbaaa")


@pytest.mark.parametrize("header", ["sample,arm", "mouse,arm", ",arm"])
@pytest.mark.parametrize("title", ["", "Liver study, second batch\n", "Sample sheet for the study, 2021\n\n"])
def test_a_title_with_a_comma_above_two_columns(title, header, write, journal):
    table = read_sheet(write("s.csv", f"{title}{header}\nS1,rare\nS2,b\nS3,b\nS4,c\n"), journal).table
    assert list(table["arm"]) == ["rare", "b", "b", "c"]


def test_an_unusual_first_sample_is_not_a_header(write, journal):
    table = read_sheet(write("s.csv", "Sample ID,Study arm\npool,none\nS2,b\nS3,b\nS4,c\n"), journal).table
    assert list(table["Sample ID"]) == ["pool", "S2", "S3", "S4"]


@pytest.mark.parametrize(
    ("labels", "classes"), [("0 1 0", "aba"), ("1 2 2", "abb"), ("b a a", "baa"), ("B A A", "baa"), ("x y x", "aba")]
)
def test_cls_labels(labels, classes, write, journal):
    assert list(read_sheet(write("s.cls", f"3 2 1\n# a b\n{labels}\n"), journal).table["class"]) == list(classes)


@pytest.mark.parametrize("labels", ["1 0 0", "2 1 1", "b x x"])
def test_cls_labels_that_two_tools_read_differently(labels, write, journal):
    with pytest.raises(InputError, match=r"GSEA.*GenePattern.*Write the class names"):
        read_sheet(write("s.cls", f"3 2 1\n# a b\n{labels}\n"), journal)
