"""TCGA barcodes, which name a patient and the kind of tissue."""

import re
from collections.abc import Sequence

import pandas as pd

from latentsig.core.journal import Journal

_BARCODE = re.compile(
    r"(?:\w+-(Normal|Tumor)-)?TCGA[-._](\w\w)[-._]([A-Z0-9]{4})(?:[-._](\d\d)(\w?)\S*)?", re.IGNORECASE
)
_TUMOUR_COLUMN = re.compile(r"stage|grade|pathologic_[tnm]\b|_p[tnm]$", re.IGNORECASE)


def patient_of(barcode: str) -> str | None:
    found = _BARCODE.fullmatch(barcode)
    return f"TCGA-{found[2]}-{found[3]}".upper() if found else None


def specimen_of(barcode: str, vial: bool = False) -> str | None:
    """The patient and the sample type. TANRIC writes the type as a word."""
    found = _BARCODE.fullmatch(barcode)
    if not found:
        return None
    word, _, _, sample_type, vial_letter = found.groups("")
    if not word and not sample_type:
        return None
    if not sample_type:
        sample_type = "11" if word.lower() == "normal" else "01"
    specimen = f"{patient_of(barcode)}-{sample_type}"
    return specimen + vial_letter.upper() if vial else specimen


def _tissue(specimen: str | None) -> str:
    if specimen is None:
        return ""
    return "normal" if specimen[-2] == "1" else "tumor"


def describe_specimens(samples: Sequence[str], clinical: pd.DataFrame, journal: Journal) -> pd.DataFrame:
    """Add what the barcodes say. Sample types 10 to 19 are normal tissue, though tables give them the tumour's
    stage."""
    specimens = [specimen_of(sample) for sample in samples]
    if not any(specimens):
        return clinical
    tissues = [_tissue(specimen) for specimen in specimens]
    normal = [tissue == "normal" for tissue in tissues]
    clinical = clinical.assign(tcga_tissue=tissues)
    for column in filter(_TUMOUR_COLUMN.search, clinical.columns):
        staged = pd.Series(normal, clinical.index) & ~clinical[column].str.lower().isin(["normal", "control"])
        if staged.any():
            clinical.loc[staged, column] = "normal"
            journal.note(f'"{column}" is set to "normal" for {staged.sum()} samples whose barcode says normal tissue.')
    return clinical
