"""Gene symbols that a spreadsheet has turned into dates."""

import re
from collections import Counter
from collections.abc import Sequence

from latentsig.core.errors import examples
from latentsig.core.journal import Journal

_MONTHS = {"mar": 3, "mär": 3, "mrz": 3, "sep": 9, "dec": 12, "dez": 12, "oct": 10, "okt": 10, "nov": 11}
_NAME = "(" + "|".join(_MONTHS) + r")[a-z]?\.?"
_DAY_FIRST = re.compile(rf"(\d\d?)[-./ ]+{_NAME}(?:[-/ ]\d+)?", re.IGNORECASE)
_MONTH_FIRST = re.compile(rf"{_NAME}[-/ ](\d\d?)", re.IGNORECASE)
_ISO = re.compile(r"\d{4}-(\d\d)-(\d\d)(?:[ T]00:00:00)?")
_ORIGINALS = {
    **{(9, day): (f"SEPT{day}",) for day in (*range(1, 13), 14)},
    **{(3, day): (f"MARCH{day}",) for day in range(3, 12)},
    **{(3, day): (f"MARCH{day}", f"MARC{day}") for day in (1, 2)},
    **{(10, day): (f"OCT{day}",) for day in (1, 2, 3, 4, 6, 7, 9, 11)},
    (9, 15): ("SEP15",),
    (12, 1): ("DEC1",),
    (12, 2): ("DEC2",),
}


def _month_and_day(gene: str) -> tuple[int, int] | None:
    if found := _DAY_FIRST.fullmatch(gene):
        return _MONTHS.get(found[2].lower(), 0), int(found[1])
    if found := _MONTH_FIRST.fullmatch(gene):
        return _MONTHS.get(found[1].lower(), 0), int(found[2])
    if found := _ISO.fullmatch(gene):
        return int(found[1]), int(found[2])
    return None


def repair_dates(genes: Sequence[str], journal: Journal) -> list[str]:
    """Restore a symbol where only one gives that date. Where two do, the rows stay apart under the date."""
    repaired = list(genes)
    restored = []
    unsure = []
    seen = Counter[str]()
    for i, gene in enumerate(genes):
        may_be_date = "-" in gene or "/" in gene or " " in gene or "." in gene[:3]
        date = _month_and_day(gene) if may_be_date else None
        if date is None:
            continue
        originals = _ORIGINALS.get(date, ())
        if len(originals) == 1:
            repaired[i] = originals[0]
            restored.append(f"{gene} = {originals[0]}")
        elif originals:
            seen[gene] += 1
            repaired[i] = gene if seen[gene] == 1 else f"{gene} ({seen[gene]})"
            unsure.append(f"{repaired[i]} ({' or '.join(originals)})")
    if restored:
        journal.note(
            f"A spreadsheet had turned these gene symbols into dates, and they were restored: {examples(restored, 30)}."
        )
    if unsure:
        journal.caution(
            f"These gene ids are dates with two possible symbols, so they were given neither: {examples(unsure)}."
        )
    return repaired
