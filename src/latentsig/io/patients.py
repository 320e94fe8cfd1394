"""Which samples the sample table gives to one patient."""

import re

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.journal import Journal
from latentsig.io import barcodes
from latentsig.io.columns import Clinical
from latentsig.io.tables import fold

_PATIENT = re.compile(r"(bcr)?((patient|subject|individual|donor|participant)(id|no|number|code|barcode)?|caseid)")


def patients_of(clinical: Clinical, group: str | None, journal: Journal) -> Array:
    samples = list(clinical.table.index)
    evident = [c for c in clinical.table if _PATIENT.fullmatch(fold(c)) and clinical.table[c].nunique() > 3]
    if group or (evident and not all(map(barcodes.patient_of, samples))):
        column = clinical.find(group or evident[0])
        patients, origin = list(clinical.cells(column)), f'column "{column}"'
    else:
        patients, origin = [barcodes.patient_of(sample) or "" for sample in samples], "their TCGA barcodes"
    first_of: dict[str | int, int] = {}
    codes = np.array([first_of.setdefault(patient or i, len(first_of)) for i, patient in enumerate(patients)])
    if codes.max() + 1 < len(codes):
        journal.note(f"The {len(codes)} samples come from {codes.max() + 1} patients, going by {origin}.")
    return codes
