"""The commands that would analyse a cohort."""

import re
import shlex
from collections.abc import Sequence

import numpy as np

from latentsig.analysis.common.outcomes import shortage
from latentsig.analysis.inspect.columns import is_label
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait

_FOLDS = 4
_FEWEST_IN_LEVEL = 2 * _FOLDS
_CLINICAL = re.compile(
    "outcome|respon|status|diagnos|disease|sever|stage|grade|fibros|subtype|class|group|relapse|metast", re.I
)
_BACKGROUND = re.compile("sex|gender|age|race|ethnic|patient|individual", re.I)


def likeness_to_outcome(trait: Trait) -> tuple[bool, bool]:
    return bool(_CLINICAL.search(trait.name)), not _BACKGROUND.match(trait.name)


def _common_levels(trait: Trait) -> list[str]:
    if not is_label(trait):
        return []
    return [level for level, count in trait.counts.items() if count >= _FEWEST_IN_LEVEL]


def _can_cross_validate(trait: Trait, levels: Sequence[str], groups: Array) -> bool:
    if trait.kind == "continuous":
        return not shortage(trait.take(trait.known), groups[trait.known], _FOLDS)
    patients = [len(np.unique(groups[trait.codes == trait.levels.index(level)])) for level in levels]
    return len(levels) > 1 and min(patients) >= _FOLDS


def _line(command: str, given: Sequence[str], option: str, trait: Trait, levels: Sequence[str]) -> str:
    words = ["latentsig", command, *given, option, trait.name]
    if levels and not any("," in level for level in levels):
        words += ["--levels", ",".join(levels)]
    return shlex.join([*words, "--out", command])


def suggest_commands(cohort: Cohort, traits: Sequence[Trait], given: Sequence[str]) -> tuple[str, ...]:
    """A `discover` and a `trend` line for the columns that look most like outcomes."""
    candidates = [trait for trait in traits if trait.role != "technical" and len(trait.known)]
    lines: dict[str, str] = {}
    for trait in sorted(candidates, key=likeness_to_outcome, reverse=True):
        levels = _common_levels(trait)
        if _can_cross_validate(trait, levels, cohort.groups):
            lines.setdefault("discover", _line("discover", given, "--outcome", trait, levels))
        if trait.kind == "ordered" and len(levels) > 2:
            lines.setdefault("trend", _line("trend", given, "--stage", trait, levels))
    return tuple(lines[command] for command in sorted(lines))
