"""The stage means of a cohort that may lack some of the study's stages."""

from dataclasses import replace

import numpy as np

from latentsig.analysis.common.inputs import NamedColumns
from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.common.linear_model.comparison import FEWEST_A_LEVEL
from latentsig.analysis.differential.inputs import comparison_of
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.recipe import Recipe
from latentsig.io.samples.columns import Clinical


def compare_present_stages(
    cohort: Cohort, clinical: Clinical, stage: Trait, named: NamedColumns, recipe: Recipe
) -> tuple[Comparison, Array]:
    """A comparison of the stages that have enough patients here, and which of the study's those are."""
    sizes = np.array(list(Comparison(cohort, stage).patients_by_level().values()))
    present = sizes >= FEWEST_A_LEVEL
    levels = np.array(stage.levels, object)
    if present[1:].sum() < 2:
        counted = examples((f"{level} ({size})" for level, size in zip(levels, sizes, strict=True)), 12)
        raise InputError(
            f'a slope needs two stages after {levels[0]} with {FEWEST_A_LEVEL} patients each, and "{stage.name}" has'
            f" {counted}."
        )
    if (sizes[~present] > 0).any():
        clinical.journal.decide(
            f"These stages have only one patient, and were left out: {examples(levels[~present & (sizes > 0)])}."
        )
    codes = np.append(np.where(present, present.cumsum() - 1, np.nan), np.nan)
    own = replace(stage, values=codes[stage.codes], levels=tuple(levels[present]))
    return comparison_of(cohort, clinical, own, named, recipe), present
