"""What a level's spelling means: which cells it covers, and where it stands in an ordered scale."""

import re
import unicodedata
from collections.abc import Sequence

_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5, "vi": 6}
_STAGE = re.compile(
    r"(?:(?:figo |ajcc )?(stage|grade)[\s_:.-]*)?(?:(iv|vi|v|i{1,3})|([a-z]?)(\d{1,9})(?:[.,]0+)?)\s?([a-d]\d?)?"
)
BASELINES = ("normal", "control", "healthy", "none", "no", "negative", "neg", "false", "wt", "wildtype", "benign")
_WORD_SCALES = (
    ("mild", "moderate", "severe"),
    ("low", "intermediate", "medium", "high"),
    ("early", "middle", "late", "advanced"),
    ("well", "moderately", "poorly"),
)


def spelling(cell: str) -> str:
    """A cell without its case and stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).removesuffix(".")


def _stage(cell: str) -> tuple[str, int, str] | None:
    """`Stage IIA` is ("", 2, "a"), and `F3` is ("f", 3, "")."""
    found = _STAGE.fullmatch(spelling(cell))
    if not found:
        return None
    letter = found[3] or ("g" if found[1] == "grade" else "")
    return letter, _ROMAN[found[2]] if found[2] else int(found[4]), found[5] or ""


def closeness(cell: str, level: str) -> int:
    """0 if `level` does not cover `cell`; otherwise higher for a closer match, so that `IIA` beats `II` to a cell."""
    if spelling(cell) == spelling(level):
        return 10 + (cell == level)
    ours, theirs = _stage(cell), _stage(level)
    if ours and theirs and ours[1] == theirs[1] and ours[2].startswith(theirs[2]):
        return (
            (2 + len(theirs[2]) * 2) - (ours[0] != theirs[0])
            if ours[0] == theirs[0] or "" in (ours[0], theirs[0])
            else 0
        )
    return 0


def _pluses(level: str) -> int | None:
    """A stain's strength: 0 for `-` or `ER-`, 2 for `++` or `2+`."""
    found = re.fullmatch(r"(?:(\d)\+|[^+]*?(\++)|[^+]*[-\u2212]|0)", level.replace(" ", ""))
    return None if not found else int(found[1] or len(found[2] or ""))


def is_baseline(level: str) -> bool:
    return re.split(r"[\s._-]", spelling(level))[0] in BASELINES


def evident_order(levels: Sequence[str]) -> list[str] | None:
    """The levels in the order that their names state, baselines first; None if they state none."""
    strengths = {level: strength for level in levels if (strength := _pluses(level)) is not None}
    if len(set(strengths.values())) == len(levels) and any("+" in level for level in levels):
        return sorted(levels, key=strengths.__getitem__)
    baselines, rest = [level for level in levels if is_baseline(level)], [x for x in levels if not is_baseline(x)]
    if len(baselines) > 1:
        return None
    stages = {level: stage for level in rest if (stage := _stage(level))}
    # C1, C2, C3 are as likely clusters. Only letters that name a clinical scale count.
    letters = {stage[0] for stage in stages.values()}
    if len(stages) == len(rest) and len(letters) == 1 and letters <= {"", "f", "g", "t", "n", "m"}:
        return baselines + sorted(rest, key=stages.__getitem__)
    words = {level: re.split(r"[\s._-]", spelling(level))[0] for level in rest}
    for scale in _WORD_SCALES:
        if set(words.values()) <= set(scale) and len(set(words.values())) == len(rest):
            return baselines + sorted(rest, key=lambda level: scale.index(words[level]))
    return baselines + rest if len(rest) == 1 else None
