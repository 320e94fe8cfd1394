"""Joining a matrix's samples to the rows of a sample table, by id."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.io.barcodes import patient_of, specimen_of
from latentsig.io.delimited import sample_name
from latentsig.io.matrix_columns import repeated
from latentsig.io.sheets import Sheet
from latentsig.io.tables import fold

_PROBED = 300


def _as_r_name(name: str) -> str:
    """What is left of an id after R's `make.names` or a spreadsheet: no case, one kind of punctuation, no leading 0."""
    name = re.sub(r"[\W_]+", ".", name.casefold()).strip(".")
    return re.sub(r"^x\.?(?=\d)", "", name).lstrip("0") or name


def _file_stem(name: str) -> str:
    return _as_r_name(sample_name(re.split(r"[/\\]", name)[-1]))


def _accession(name: str) -> str | None:
    found = re.search(r"(?<![A-Z])(GSM|[SED]RR)\d+", name.upper())
    return found[0] if found else None


def _folder(name: str) -> str | None:
    parts = re.split(r"[/\\]", name)
    return _as_r_name(parts[-2] if len(parts) > 1 else name)


# From the mildest repair to the boldest. Each sees only the ids that those before it left.
_REPAIRS: tuple[Callable[[str], str | None], ...] = (
    str.casefold,
    _as_r_name,
    lambda name: fold(_as_r_name(name)),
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


def id_column(ids: Sequence[str], sheet: Sheet) -> tuple[str, int]:
    """The column that accounts for the most ids, and how many. Names and order break ties."""
    exact, loose = set(ids), {_as_r_name(name) for name in ids}
    scores = {}
    for place, column in enumerate(sheet.table.columns):
        cells = list(dict.fromkeys(sheet.table[column]))
        likely = place < 2 or len(cells) > len(sheet.table) / 2
        hit = likely and (
            len(ids) < 5000 or any(cell in exact or _as_r_name(cell) in loose for cell in cells[:_PROBED])
        )
        pairs = pair(ids, cells) if hit and (place < 2 or _plausible(ids, cells)) else {}
        named = re.search("sample|^id$|accession|barcode", column, re.IGNORECASE) is not None
        scores[column] = (len(pairs), len(set(pairs.values())), named, len(exact.intersection(cells)), -place)
    best = max(scores, key=scores.__getitem__)
    return best, scores[best][0]


def _plausible(ids: Sequence[str], cells: Sequence[str]) -> bool:
    """A cheap look before the full pairing: measurements cannot be ids unless the ids are numbers too."""
    return any(cell[:1].isalpha() for cell in cells[:_PROBED]) or any(
        name[:1].isdigit() or name[:1] == "X" for name in ids
    )


@dataclass(frozen=True)
class Join:
    """For each shared sample: its place in the matrix, its row of the table, and its id."""

    places: list[int]
    rows: list[int]
    names: list[str]


def join(source: str, ids: Sequence[str], sheet: Sheet, journal: Journal, fewest: int) -> Join:
    table = sheet.table
    if sheet.positional:
        if len(table) != len(ids):
            raise InputError(
                f"{sheet.name} has {len(table)} labels, and {source} {len(ids)} samples. Give one a sample."
            )
        journal.note("A CLS file has no ids, so its labels follow the order of the matrix's samples.")
        return Join(list(range(len(ids))), list(range(len(ids))), list(ids))
    column, _ = id_column(ids, sheet)
    cells = list(table[column])
    pairs = pair(ids, cells)
    if len(pairs) < min(fewest, len(ids), len(cells)) or not pairs:
        raise InputError(
            f"{source} and {sheet.name} share {len(pairs)} sample ids. The matrix has {examples(ids)}; the table's "
            f'column "{column}" has {examples(cells)}. Use the same ids in both files.'
        )
    renamed = [name for name in ids if name not in pairs and re.fullmatch(r".+\.[1-3]", name) and name[:-2] in pairs]
    if renamed:
        raise InputError(
            f"{source}: {examples(renamed)} looks like a repeated sample id that pandas or R renamed. "
            "Remove the repeat, or give it a row of its own in the sample table."
        )
    used = set(pairs.values())
    conflicts = [name for name in repeated(list(table.drop_duplicates()[column])) if name in used]
    if conflicts:
        raise InputError(
            f'{sheet.name}: column "{column}" has conflicting rows for {examples(conflicts)}. Keep one row a sample.'
        )
    repairs = [f"{name} = {partner}" for name, partner in pairs.items() if name != partner]
    if repairs:
        journal.note(f'{len(repairs)} sample ids matched column "{column}" only after repair: {examples(repairs, 3)}.')
    for side, names in (
        ("the matrix", [name for name in ids if name and name not in pairs]),
        ("the sample table", [cell for cell in dict.fromkeys(cells) if cell and cell not in used]),
    ):
        if names:
            journal.note(f"Left out {len(names):,} sample(s) found only in {side}: {examples(sorted(names), 200)}.")
    row_of = {cell: row for row, cell in enumerate(cells)}
    places = [place for place, name in enumerate(ids) if name in pairs]
    # A sample goes by the table's spelling, so that a mangled header changes no result. A barcode says more, and stays.
    names = [ids[p].replace(".", "-") if specimen_of(ids[p]) else pairs[ids[p]] for p in places]
    if twice := repeated(names):
        raise InputError(f"{source}: several samples are {examples(twice)}. Give each its own id.")
    return Join(places, [row_of[pairs[ids[place]]] for place in places], names)
