"""What the kinds of outcome that have levels share."""

import numpy as np
import pandas as pd

from latentsig.analysis.common.outcomes.base import OutcomeKind, unit_name
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import examples


def confusion_table(trait: Trait, calls: Array | None) -> pd.DataFrame | None:
    if calls is None:
        return None
    counts = np.zeros((len(trait.levels), len(trait.levels)), int)
    np.add.at(counts, (trait.codes, calls), 1)
    return pd.DataFrame(counts, pd.Index(trait.levels, name="observed"), list(trait.levels))


def class_sizes(trait: Trait) -> tuple[float, float]:
    """A mean over several classes is at least as sure as one class of the mean size against the rest."""
    sizes = np.bincount(trait.codes)
    sizes = sizes[sizes > 0]
    cases = sizes[1] if len(sizes) == 2 else sizes.sum() / 2
    return cases, sizes.sum() - cases


class OutcomeWithLevels(OutcomeKind):
    has_levels = True

    def strata(self, trait: Trait) -> Array:
        return trait.codes if trait.levels else super().strata(trait)

    def limiting_size(self, sizes: list[int]) -> int:
        """The size of the smallest level that has to reach every fold."""
        return min(sizes)

    def shortage(self, trait: Trait, groups: Array, folds: int) -> str | None:
        if not trait.levels:
            return super().shortage(trait, groups, folds)
        sizes = {level: len(set(groups[trait.values == code])) for code, level in enumerate(trait.levels)}
        if self.limiting_size(list(sizes.values())) >= folds:
            return None
        counted = examples((f"{level} ({size})" for level, size in sizes.items()), 12)
        return f"{folds}-fold cross-validation needs {folds} {unit_name(groups)} per level, and it has {counted}"

    def describe_values(self, trait: Trait) -> str:
        if not trait.levels:
            return super().describe_values(trait)
        return ", ".join(f"{level}: {size:,}" for level, size in trait.counts.items())
