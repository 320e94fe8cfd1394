import pytest

import latentsig
from latentsig.io.knowledge import annotation


@pytest.fixture
def symbols(cohort, write):
    return write("symbols.csv", "id,symbol\n" + "".join(f"{gene},S{gene}\n" for gene in cohort[0].index))


def test_an_annotation_is_parsed_once_and_recorded_after_the_cohort(files, symbols, monkeypatch):
    parsed = []
    parse = annotation._parse
    monkeypatch.setattr(annotation, "_parse", lambda source, journal: parsed.append(source) or parse(source, journal))
    cohort = [files / "expr.tsv", files / "samples.csv"]
    found = latentsig.trend(
        *cohort,
        stage="stage",
        levels="normal,I,II,III",
        annotation=symbols,
        sets={"few": ["TP53"]},
        validate=cohort[0],
        validate_samples=cohort[1],
        validate_annotation=symbols,
        quiet=True,
    )
    assert parsed == [symbols]
    assert [entry["name"] for entry in found.summary["inputs"]] == [str(path) for path in [*cohort, symbols]]


def test_a_missing_matrix_is_refused_before_the_annotation_is_parsed(write):
    with pytest.raises(latentsig.InputError, match=r"absent\.tsv: no such file"):
        latentsig.inspect("absent.tsv", annotation=write("empty.gtf", "not a GTF\n"))
