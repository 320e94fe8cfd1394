import numpy as np
import pandas as pd
import pytest

from latentsig import InputError
from latentsig.core.journal import Journal
from latentsig.io.cohorts import read_cohort
from latentsig.io.samples.columns import Clinical
from latentsig.io.samples.outcome import read_outcome
from latentsig.io.samples.sheets import read_sheet

IDS = ["001-A", "002-B", "003-C", "004-D", "005-E"]
SHEET = pd.DataFrame(
    {"sample": IDS, "arm": ["None", "drug", "None", "drug", "drug"], "age": ["61.5", "70", "", "48", "55"]}
)


def matrix(ids):
    """Each sample's values are its position, so a wrong join shows."""
    return pd.DataFrame(np.tile(np.arange(len(ids)) + 0.5, (8, 1)), [f"g{i}" for i in range(8)], ids)


def clinical(**columns):
    return Clinical("clinical.csv", pd.DataFrame(columns, dtype=object), Journal())


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda name: "X" + name.replace("-", "."),
        lambda name: f" {name.lower()} ",
        lambda name: f"/data/run/{name}.sorted.bam",
        lambda name: f"star/{name}/Aligned.out.bam",
        lambda name: name.lstrip("0"),
    ],
)
def test_samples_join_by_id_however_it_was_mangled(spell, journal):
    cohort = read_cohort(matrix([*map(spell, IDS)]), SHEET.iloc[::-1], journal)
    assert list(cohort.samples) == IDS and list(cohort.values[:, 0]) == [0.5, 1.5, 2.5, 3.5, 4.5]
    assert list(cohort.clinical["arm"]) == list(SHEET["arm"])
    assert any("only after repair" in note for note in journal.notes) == (spell is not str)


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


def test_samples_in_one_file_only_are_listed(journal):
    cohort = read_cohort(matrix([*IDS[:4], "extra"]), SHEET, journal)
    assert list(cohort.samples) == IDS[:4]
    assert "only in the matrix: extra" in str(journal.notes) and "only in the sample table: 005-E" in str(journal.notes)


@pytest.mark.parametrize(
    ("ids", "sheet", "message"),
    [
        (list("VWXYZ"), SHEET, "share 0 sample ids.*V, W.*001-A"),
        ([*IDS, "001-A.1"], SHEET, "001-A.1 looks like a repeated sample id"),
        (IDS, pd.concat([SHEET, SHEET.assign(sample=list("VWXYZ"))], axis=1), "side by side"),
    ],
)
def test_ids_that_cannot_be_joined(ids, sheet, message, journal):
    with pytest.raises(InputError, match=message):
        read_cohort(matrix(ids), sheet, journal)


def test_tcga_barcodes_against_a_table_of_patients(journal):
    ids = ["TCGA.A1.0001.01A", "TCGA.A1.0001.11A", "TCGA.A1.0002.01A", "TCGA.A1.0003.01B"]
    sheet = pd.DataFrame(
        {
            "bcr_patient_barcode": [f"TCGA-A1-000{i}" for i in (1, 2, 3)],
            "ajcc_stage": ["Stage IIA", "Stage I", "Stage III"],
        }
    )
    cohort = read_cohort(matrix(ids), sheet, journal)
    assert list(cohort.clinical["ajcc_stage"]) == ["Stage IIA", "normal", "Stage I", "Stage III"]
    assert list(cohort.groups) == [0, 0, 1, 2]


def test_an_evident_patient_column_is_used_unasked_and_where_selects(journal):
    sheet = SHEET.assign(**{"Patient ID": ["p1", "p1", "p2", "p3", "p4"]})
    assert list(read_cohort(matrix(IDS), sheet, journal).groups) == [0, 0, 1, 2, 3]
    assert list(read_cohort(matrix(IDS), SHEET, journal, where=["arm=drug", "age=70|48"]).samples) == ["002-B", "004-D"]


def test_stage_spellings_map_to_the_levels_asked_for():
    columns = clinical(stage=["Stage IIA", "stage iiic", "II", "2", "Stage X", "Normal", "Stage I", "IV"])
    np.testing.assert_array_equal(
        read_outcome(columns, "stage", "normal,I,II,III|IV").values, [2, 3, 2, 2, np.nan, 0, 1, 3]
    )
    assert "Stage IIA = II" in str(columns.journal.notes) and "Stage X (1)" in str(columns.journal.notes)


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


def test_survival_events_as_cbioportal_writes_them():
    found = read_outcome(clinical(t=["5", "7", "9"], e=["1:DECEASED", "0:LIVING", "NA"]), "t", event="e")
    assert list(found.known) == [0, 1] and list(found.event[:2]) == [True, False]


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
