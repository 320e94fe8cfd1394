import pytest

import latentsig
from latentsig import InputError
from latentsig.io.samples.outcome import read_outcome
from tests.io.samples.clinical_tables import clinical


def test_a_covariate_that_one_level_lacks_is_refused(cohort):
    matrix, table = cohort
    table = table.assign(size=table["age"].where((table["status"] == "case") | (table.index % 5 == 0)))
    with pytest.raises(InputError, match=r'"size" is missing for .* samples of control'):
        latentsig.differential(matrix, table, outcome="status", covariates="size")


@pytest.mark.parametrize("levels", [("-", "+"), ("-", "+", "++"), ("ER-", "ER+"), ("0", "1+", "2+")])
def test_minus_is_a_level_beside_plus(levels):
    found = read_outcome(clinical(y=[*levels[::-1], "NA"]), "y")
    assert (found.levels, len(found.known)) == (levels, len(levels))
    assert read_outcome(clinical(y=["a", "b", "-"]), "y").levels == ("a", "b")
