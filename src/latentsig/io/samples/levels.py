"""What a level's spelling means: which cells it covers, and where it stands in an ordered scale."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5, "vi": 6}
_STAGE = re.compile(
    r"(?:(?:figo |ajcc )?(stage|grade)[\s_:.-]*)?(?:(iv|vi|v|i{1,3})|([a-z]?)(\d{1,9})(?:[.,]0+)?)\s?([a-d]\d?)?"
)
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])[ _.-]+(?=[a-z])")
# Tumours that have not invaded, which the TNM system puts between T0 and T1.
_IN_SITU = ("ta", "tis")
BASELINES = ("normal", "control", "healthy", "none", "no", "negative", "neg", "false", "wt", "wildtype", "benign")
_WORD_SCALES = (
    ("mild", "moderate", "severe"),
    ("low", "intermediate", "medium", "high"),
    ("early", "middle", "late", "advanced"),
    ("well", "moderately", "poorly"),
)
# C1, C2, C3 are as likely clusters. Only letters that name a clinical scale count.
_SCALE_LETTERS = {"", "f", "g", "t", "n", "m"}


class _StageName(NamedTuple):
    letter: str
    number: float
    substage: str


def spelling(cell: str) -> str:
    """A cell without its case and stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).removesuffix(".")


def level_key(cell: str) -> str:
    """What the spellings of one level share, as do `Non-responder`, `non_responder` and `nonresponder`."""
    spaced = _BETWEEN_WORDS.sub(" ", spelling(cell))
    return re.sub(r"\bnon ", "non", spaced)


def _stage(cell: str) -> _StageName | None:
    """`Stage IIA` is ("", 2, "a"), and `F3` is ("f", 3, "")."""
    if spelling(cell) in _IN_SITU:
        return _StageName("t", 0.5, spelling(cell)[1:])
    found = _STAGE.fullmatch(spelling(cell))
    if not found:
        return None
    word, roman, letter, digits, substage = found.groups("")
    if not letter and word == "grade":
        letter = "g"
    number = _ROMAN[roman] if roman else int(digits)
    return _StageName(letter, number, substage)


def closeness(cell: str, level: str) -> int:
    """0 if `level` does not cover `cell`; otherwise higher for a closer match, so that `IIA` beats `II` to a cell."""
    if level_key(cell) == level_key(level):
        return 11 if cell == level else 10
    ours = _stage(cell)
    theirs = _stage(level)
    if ours is None or theirs is None:
        return 0
    if ours.number != theirs.number or not ours.substage.startswith(theirs.substage):
        return 0
    detail = 2 + 2 * len(theirs.substage)
    if ours.letter == theirs.letter:
        return detail
    # `2` covers `F2`, though less well than `F2` does. `G2` does not.
    return 0 if ours.letter and theirs.letter else detail - 1


def _pluses(level: str) -> int | None:
    """A stain's strength: 0 for `-` or `ER-`, 2 for `++` or `2+`."""
    found = re.fullmatch(r"(?:(\d)\+|[^+]*?(\++)|[^+]*[-\u2212]|0)", level.replace(" ", ""))
    if not found:
        return None
    digit, pluses = found.groups("")
    return int(digit) if digit else len(pluses)


def _first_word(level: str) -> str:
    return re.split(r"[\s._-]", spelling(level))[0]


def is_baseline(level: str) -> bool:
    return _first_word(level) in BASELINES


def evident_order(levels: Sequence[str]) -> list[str] | None:
    """The levels in the order that their names state, baselines first; None if they state none."""
    strengths = {level: strength for level in levels if (strength := _pluses(level)) is not None}
    if len(set(strengths.values())) == len(levels) and any("+" in level for level in levels):
        return sorted(levels, key=strengths.__getitem__)
    baselines = [level for level in levels if is_baseline(level)]
    rest = [level for level in levels if not is_baseline(level)]
    if len(baselines) > 1:
        return None
    stages = {level: stage for level in rest if (stage := _stage(level))}
    letters = {stage.letter for stage in stages.values()}
    if len(stages) == len(rest) and len(letters) == 1 and letters <= _SCALE_LETTERS:
        return baselines + sorted(rest, key=stages.__getitem__)
    words = {level: _first_word(level) for level in rest}
    for scale in _WORD_SCALES:
        if set(words.values()) <= set(scale) and len(set(words.values())) == len(rest):
            return baselines + sorted(rest, key=lambda level: scale.index(words[level]))
    return baselines + rest if len(rest) == 1 else None
