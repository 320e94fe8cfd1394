"""Pairing ids that may be spelt differently in two files."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from latentsig.io.matrix.delimited import sample_name
from latentsig.io.samples.barcodes import patient_of, specimen_of
from latentsig.io.text.tables import fold

_PUNCTUATION = re.compile(r"[\W_]+")
_R_PREFIX = re.compile(r"^x\.?(?=\d)")


def as_r_name(name: str) -> str:
    """What is left of an id after R's `make.names` or a spreadsheet: no case, one kind of punctuation, no leading 0."""
    name = _PUNCTUATION.sub(".", name.casefold()).strip(".")
    return _R_PREFIX.sub("", name).lstrip("0") or name


def _file_stem(name: str) -> str:
    return as_r_name(sample_name(re.split(r"[/\\]", name)[-1]))


def _accession(name: str) -> str | None:
    found = re.search(r"(?<![A-Z])(GSM|[SED]RR)\d+", name.upper())
    return found[0] if found else None


def _folder(name: str) -> str | None:
    parts = re.split(r"[/\\]", name)
    return as_r_name(parts[-2] if len(parts) > 1 else name)


# From the mildest repair to the boldest. Each sees only the ids that those before it left.
_REPAIRS: tuple[Callable[[str], str | None], ...] = (
    str.casefold,
    as_r_name,
    lambda name: fold(as_r_name(name)),
    _file_stem,
    _folder,
    _accession,
    lambda name: specimen_of(name, vial=True),
)


def pair(ids: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """For each of `ids`, its partner among `known`: the same text, or else the only one that a repair makes the
    same."""
    wanted = set(known) - {""}
    pairs = {name: name for name in ids if name in wanted}
    for repair in _REPAIRS:
        left, right = set(ids) - pairs.keys(), wanted - set(pairs.values())
        ours, theirs = ({name: repair(name) for name in side if left and right} for side in (left, right))
        uses, rivals = Counter(ours.values()), Counter(theirs.values())
        owner = {key: name for name, key in theirs.items() if key and rivals[key] == 1}
        pairs |= {name: owner[key] for name, key in ours.items() if key in owner and uses[key] == 1}
    # Several aliquots may share a TCGA specimen's row, and several specimens a patient's.
    specimens = {specimen_of(name): name for name in sorted(wanted, reverse=True)}
    patients = {patient_of(name): name for name in sorted(wanted) if not specimen_of(name)}
    for name in (name for name in ids if name not in pairs and patient_of(name)):
        partner = (specimen_of(name) and specimens.get(specimen_of(name))) or patients.get(patient_of(name))
        if partner:
            pairs[name] = partner
    return pairs
