"""Pairing ids that may be spelt differently in two files."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from latentsig.io.matrix.delimited import file_sample_name
from latentsig.io.samples.barcodes import patient_of, specimen_of
from latentsig.io.text.tables import fold

_PUNCTUATION = re.compile(r"[\W_]+")
_R_PREFIX = re.compile(r"^x\.?(?=\d)")


def as_r_name(name: str) -> str:
    """What is left of an id after R's `make.names` or a spreadsheet: no case, one kind of punctuation, no leading 0."""
    name = _PUNCTUATION.sub(".", name.casefold()).strip(".")
    return _R_PREFIX.sub("", name).lstrip("0") or name


def _file_stem(name: str) -> str:
    return as_r_name(file_sample_name(name))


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


def _by_key(names: set[str], repair: Callable[[str], str | None]) -> dict[str, str]:
    """Each name under what the repair makes of it, unless that is nothing, or the same as for another."""
    keys = {name: repair(name) for name in names}
    uses = Counter(keys.values())
    return {key: name for name, key in keys.items() if key and uses[key] == 1}


def pair(ids: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """For each of `ids`, its partner among `known`: the same text, or else the only one that a repair makes the
    same."""
    wanted = set(known) - {""}
    pairs = {name: name for name in ids if name in wanted}
    for repair in _REPAIRS:
        unpaired = set(ids) - pairs.keys()
        free = wanted - set(pairs.values())
        if not unpaired or not free:
            break
        partners = _by_key(free, repair)
        for key, name in _by_key(unpaired, repair).items():
            if key in partners:
                pairs[name] = partners[key]
    # Several aliquots may share a TCGA specimen's row, and several specimens a patient's.
    specimens = {specimen_of(name): name for name in sorted(wanted, reverse=True)}
    patients = {patient_of(name): name for name in sorted(wanted) if not specimen_of(name)}
    for name in ids:
        if name in pairs or not (patient := patient_of(name)):
            continue
        specimen = specimen_of(name)
        if specimen and specimen in specimens:
            pairs[name] = specimens[specimen]
        elif patient in patients:
            pairs[name] = patients[patient]
    return pairs
