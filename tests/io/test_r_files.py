"""R's files give what the same cohort gives as text. fixtures/r/make.R writes them."""

import gzip
from pathlib import Path

import pandas as pd
import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort

FILES = Path(__file__).parents[1] / "fixtures" / "r"
COUNTS = pd.read_csv(FILES / "counts.tsv", sep="\t", index_col=0)
CONTAINERS = ["eset.rds", "eset.RData", "getgeo.rds", "se.rds", "ranged.rds", "dgelist.rds"]
SAMPLES = {
    "status": ["control", "case"] * 3,
    "age": ["31", "", "45", "52", "60", "38"],
    "smoker": ["TRUE", "FALSE", "", "TRUE", "FALSE", "FALSE"],
    "seen": ["2020-01-30", "2020-01-31", "2020-02-01", "2020-02-02", "2020-02-03", "2020-02-04"],
    "town": ["Malm\u00f6", "Oslo"] * 3,
}


def assert_is_the_cohort(cohort):
    values = pd.DataFrame(cohort.values.T, cohort.genes, cohort.samples)
    assert values.shape == COUNTS.shape and (values.loc[COUNTS.index, COUNTS.columns] == COUNTS).all(axis=None)
    assert cohort.clinical[list(SAMPLES)].to_dict("list") == SAMPLES


@pytest.mark.parametrize("name", [*CONTAINERS, "workspace.rda"])
def test_a_file_that_holds_its_samples(name, journal):
    cohort = read_cohort(FILES / name, None, journal)
    assert_is_the_cohort(cohort)
    if name in CONTAINERS:
        assert dict(zip(cohort.genes, cohort.symbols, strict=True))["probe8"] == "GBP5"


@pytest.mark.parametrize("name", ["matrix.rds", "sparse.rds", "frame.rds", "transposed.rds"])
@pytest.mark.parametrize("samples", ["samples.rds", "se.rds", "workspace.rda"])
def test_a_matrix_and_a_sample_table(name, samples, journal):
    assert_is_the_cohort(read_cohort(FILES / name, FILES / samples, journal))


def test_the_choice_of_assay_is_said(journal):
    read_cohort(FILES / "se.rds", None, journal)
    assert 'se.rds: of the assays counts, logs, "counts" is read.' in journal.decisions


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("two_matrices.rda", r"counts \(12 x 6\), tpm \(12 x 6\) could be the expression data"),
        ("unnamed.rds", "lacks row or column names"),
        ("no_table.rds", "no matrix, data frame"),
    ],
)
def test_a_file_without_one_clear_matrix_is_refused(name, message, journal):
    with pytest.raises(InputError, match=message):
        read_cohort(FILES / name, None, journal)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a readable R file"),
        (b"gene\tS1\nA\t1\n", "not a readable R file"),
        ((FILES / "eset.rds").read_bytes()[:300], "cannot be read|not a readable R file"),
        ((FILES / "sparse.rds").read_bytes()[:400], "not a readable R file"),
        (gzip.compress(bytes(40 << 20)), "unpacks to over 250 times"),
    ],
    ids=["empty", "text", "cut packed", "cut plain", "inflating"],
)
def test_a_damaged_file_is_refused(content, message, write, journal):
    with pytest.raises(InputError, match=message):
        read_cohort(write("x.rds", content), None, journal)
