import numpy as np
import pytest

from latentsig.io.cohorts import read_cohort
from latentsig.io.samples.columns import Clinical
from latentsig.io.samples.outcome import read_outcome
from latentsig.io.samples.sheets import read_sheet
from tests.io.samples.named_samples import IDS, SHEET, matrix


@pytest.mark.parametrize(
    "text",
    [
        SHEET.to_csv(index=False),
        SHEET.to_csv(),
        SHEET[["age", "arm", "sample"]].to_csv(index=False),
        "Cohort 1;;\n;;\n" + SHEET.to_csv(index=False, sep=";").replace(".", ",") + ";;\n",
        "#Id\tArm\tAge\n#STRING\tSTRING\tNUMBER\n"
        + SHEET.to_csv(index=False, sep="\t").replace("\t\n", "\t[Not Available]\n"),
        SHEET.to_csv(index=False).replace("age\n", "age\nid,treatment,years\nCDE_ID:,CDE_ID:1,CDE_ID:2\n"),
        SHEET.to_csv(index=False).replace("sample,arm,age", "Sample,ARM, Age").replace("D,drug", "D,Drug "),
        SHEET.to_csv(index=False) + "002-B,drug,70\n",
    ],
)
def test_sample_sheet_forms(text, write, journal):
    cohort = read_cohort(matrix(IDS), write("sheet.csv", text), journal)
    columns = Clinical("", cohort.clinical, journal)
    assert list(read_outcome(columns, "arm", "None,drug").values) == [0, 1, 0, 1, 1]
    np.testing.assert_array_equal(columns.trait("age").values, [61.5, 70, np.nan, 48, 55])


def test_workbook_and_cls(tmp_path, write, journal):
    SHEET.to_excel(tmp_path / "sheet.xlsx", index=False, startrow=1)
    assert list(read_cohort(matrix(IDS), tmp_path / "sheet.xlsx", journal).clinical["age"]) == list(SHEET["age"])
    cohort = read_cohort(matrix(IDS[::-1]), write("labels.cls", "5 2 1\n# ALL AML\n0 0 0 1 1\n"), journal)
    assert list(cohort.clinical["class"]) == ["AML", "AML", "ALL", "ALL", "ALL"]


def test_geo_characteristics_are_parsed_by_key(write, journal):
    text = (
        '!Sample_geo_accession\t"GSM1"\t"GSM2"\n!Sample_characteristics_ch1\t"age: 50"\t"sex:'
        ' F"\n!Sample_characteristics_ch1\t"sex: M"\t""\n'
    )
    table = read_sheet(write("series.txt", text), journal).table
    assert table.to_dict("list") == {"sample": ["GSM1", "GSM2"], "age": ["50", ""], "sex": ["M", "F"]}
