"""Files of version 2 that hold a risk curve, a stage formula, or units."""

from pathlib import Path

import pandas as pd
import pytest

import latentsig

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.mark.parametrize(
    ("name", "table", "column"), [("risk", "scores", "risk"), ("stages", "scores", "formula"), ("units", "units", "H1")]
)
def test_they_score_as_when_they_were_saved(name, table, column):
    found = latentsig.predict(FIXTURES / f"v2_{name}.sig", FIXTURES / "v2_more_samples.tsv", quiet=True)
    expected = pd.read_csv(FIXTURES / "v2_more_scores.tsv", sep="\t")[name]
    assert list(found.tables[table][column]) == pytest.approx(list(expected), abs=1e-4)
