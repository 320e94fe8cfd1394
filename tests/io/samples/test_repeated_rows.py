import pandas as pd
import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from latentsig.io.samples.columns import Clinical
from tests.io.samples.numbered_samples import IDS, NUMBERS, matrix, sheet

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
