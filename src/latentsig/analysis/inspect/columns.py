"""What each clinical column holds."""

from collections.abc import Sequence

import pandas as pd

from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError, examples
from latentsig.io.samples.columns import Clinical

_MOST_LEVELS = 12


def any_column(clinical: Clinical, name: str) -> Trait:
    """A column of numbers with a stray word is shown as text. Only a command that uses it need refuse it."""
    try:
        return clinical.trait(name)
    except InputError as error:
        clinical.journal.note(str(error))
        return clinical.trait(name, categorical=True)


def is_label(trait: Trait) -> bool:
    return 2 <= len(trait.levels) <= min(_MOST_LEVELS, len(trait.known) - 1)


def _kind_and_values(trait: Trait) -> tuple[str, str]:
    values = trait.values[trait.known]
    if trait.kind == "continuous" and len(values):
        return trait.kind, f"{values.min():g} to {values.max():g}"
    levels = [f"{level} ({count})" for level, count in trait.counts.items()]
    if is_label(trait):
        return trait.kind, examples(levels, _MOST_LEVELS)
    kind = "text" if len(trait.levels) > 1 else "constant"
    return kind, examples(levels, 2)


def column_table(traits: Sequence[Trait]) -> pd.DataFrame:
    rows = []
    for trait in traits:
        kind, shown = _kind_and_values(trait)
        missing = len(trait.values) - len(trait.known)
        rows.append((trait.name, kind, missing, shown))
    return pd.DataFrame(rows, columns=["column", "kind", "missing", "values"])
