from latentsig.io.cohorts import read_cohort
from tests.io.samples.numbered_samples import IDS, SHUFFLED, matrix, sheet


def test_a_table_with_its_samples_in_columns(write, journal):
    text = sheet(id=IDS[::-1], arm=list("aaabbb"), age=SHUFFLED).T.to_csv(header=False)
    assert list(read_cohort(matrix(IDS), write("s.csv", text), journal).clinical["arm"]) == list("bbbaaa")
