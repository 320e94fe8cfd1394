import pandas as pd

from latentsig.io.cohorts import read_cohort
from tests.io.samples.named_samples import IDS, SHEET, matrix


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
