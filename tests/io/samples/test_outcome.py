import pandas as pd
import pytest

import latentsig
from benchmarks import simulate
from latentsig import InputError
from latentsig.io.samples.outcome import read_outcome
from tests.io.samples.clinical_tables import clinical


def test_an_order_that_the_names_deny_needs_a_kind(cohort):
    columns = clinical(y=["mild", "moderate", "severe"])
    with pytest.raises(InputError, match=r"names suggest mild, moderate, severe.*--kind ordered"):
        read_outcome(columns, "y", "moderate,mild,severe")
    assert list(read_outcome(columns, "y", "moderate,mild,severe", kind="ordered").values) == [1, 0, 2]
    assert read_outcome(columns, "y", "severe,moderate,mild").kind == "ordered"
    with pytest.raises(InputError, match="--kind ordered"):
        latentsig.trend(*cohort, stage="stage", levels="normal,II,I,III")


@pytest.fixture(scope="module")
def tcga():
    """Forty tumours, and normal tissue from fifteen of those patients."""
    matrix, table = simulate.cohort(55)
    patients = [f"TCGA-AA-{i:04}" for i in range(40)]
    matrix.columns = [f"{patient}-01" for patient in patients] + [f"{patient}-11" for patient in patients[:15]]
    return matrix, table.head(40).assign(sample=patients)[["sample", "status", "days", "died"]]


def test_normal_tissue_takes_no_part_in_an_outcome_of_the_patient(tcga, quick):
    options = {"outcome": "days", "event": "died", "recipe": quick, "quiet": True}
    found = latentsig.discover(*tcga, **options)
    tumours = latentsig.discover(*tcga, **options, where="tcga_tissue=tumor")
    pd.testing.assert_frame_equal(found.predictions, tumours.predictions)
    assert "Left out 15 samples of normal tissue" in repr(found)
    for options, samples in (({}, 40), ({"where": "tcga_tissue=normal|tumor"}, 55), ({"outcome": "tcga_tissue"}, 55)):
        assert (
            len(latentsig.differential(*tcga, **{"outcome": "status"} | options, quiet=True).outcome.values) == samples
        )


def test_the_selector_takes_whole_ages_as_numbers(cohort, quick):
    x = cohort[0].T
    age = (60 + 10 * cohort[1]["score"]).round().astype(int)
    chosen = {
        kind: list(latentsig.SignatureSelector(10, kind=kind, recipe=quick, random_state=0).fit(x, age).genes_)
        for kind in (None, "continuous", "classes")
    }
    assert chosen[None] == chosen["continuous"] != chosen["classes"]
    assert len(set(chosen[None]) & set(range(10))) >= 9


@pytest.mark.parametrize(
    ("cells", "kind", "levels"),
    [
        (["severe", "mild", "control", "moderate"], "ordered", ("control", "mild", "moderate", "severe")),
        (["F10", "F2", "F0"], "ordered", ("F0", "F2", "F10")),
        (["Yes", "No"], "binary", ("No", "Yes")),
        (["asthma", "healthy"], "binary", ("healthy", "asthma")),
        (["C1", "C3", "C2"], "classes", ("C1", "C2", "C3")),
        (["3", "1", "2"], "ordered", ("1", "2", "3")),
        (list("0123456"), "continuous", ()),
    ],
)
def test_the_kind_and_order_of_an_outcome_are_inferred(cells, kind, levels):
    found = read_outcome(clinical(y=cells), "y")
    assert (found.kind, found.levels) == (kind, levels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "severty"}, 'no column "severty". Did you mean "severity"'),
        ({"column": "severity", "levels": "mild,sever"}, r'Did you mean "severe"\? It has: mild \(2\), severe \(1\)'),
        ({"column": "severity", "levels": "mild,mild"}, "named twice"),
        ({"column": "site"}, r"two levels or more.*a \(3\)"),
        ({"column": "t", "event": "code"}, 'Say which value is the event: --event "code=1" or --event "code=2"'),
        ({"column": "severity", "kind": "continuous"}, '"mild" is not a number'),
    ],
)
def test_bad_outcomes(options, message):
    with pytest.raises(InputError, match=message):
        read_outcome(
            clinical(severity=["mild", "mild", "severe"], site=["a"] * 3, t=list("123"), code=list("121")), **options
        )
