"""The columns that only `discover` takes."""

from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError
from latentsig.io.samples.columns import Clinical


def guide_of(clinical: Clinical, name: str | None) -> Trait | None:
    """The trait that chooses the units, in place of the outcome."""
    if not name:
        return None
    guide = clinical.trait(name)
    if guide.kind == "classes":
        raise InputError(f'The guide "{name}" has unordered levels. Give a column of numbers, grades or two levels.')
    return guide
