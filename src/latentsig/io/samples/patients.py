"""Which samples the sample table gives to one patient."""

import re

import numpy as np

from latentsig.core.arrays import Array
from latentsig.io.samples import barcodes
from latentsig.io.samples.columns import Clinical
from latentsig.io.text.tables import fold

_PATIENT = re.compile(r"(bcr)?((patient|subject|individual|donor|participant)(id|no|number|code|barcode)?|caseid)")
_FEWEST_PATIENTS = 4


def _patient_column(clinical: Clinical, group: str | None) -> str | None:
    """Other columns are judged later, by whether their samples are alike."""
    if group:
        return clinical.find(group)
    if all(map(barcodes.patient_of, clinical.table.index)):
        return None
    for column in clinical.table:
        if _PATIENT.fullmatch(fold(column)) and clinical.table[column].nunique() >= _FEWEST_PATIENTS:
            return column
    return None


def patient_ids(clinical: Clinical, group: str | None) -> Array:
    """Each sample's patient as the table or the barcode names them, or ""."""
    column = _patient_column(clinical, group)
    if column is None:
        return np.array([barcodes.patient_of(sample) or "" for sample in clinical.table.index], object)
    return clinical.cells(column)


def patients_of(clinical: Clinical, group: str | None) -> tuple[Array, str]:
    """Each sample's patient as a code, and in words what says so, if anything does."""
    patients = patient_ids(clinical, group)
    origin = "their TCGA barcodes" if any(patients) else ""
    if column := _patient_column(clinical, group):
        origin = f'column "{column}"'
    # A sample without a patient is its own.
    keys = [patient or place for place, patient in enumerate(patients)]
    code_of = {key: code for code, key in enumerate(dict.fromkeys(keys))}
    return np.array([code_of[key] for key in keys]), origin
