"""Results about latent units."""

from dataclasses import dataclass

import pandas as pd

from latentsig.analysis.associate.result import Associations
from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe


@dataclass(frozen=True, repr=False, eq=False)
class Embedding:
    """`recipe` is what was finally trained, after any tuning. `plane` is the units' own two leading axes."""

    model: str
    scale: str
    levelled: bool
    traits: tuple[Trait, ...]
    recipe: Recipe
    units: pd.DataFrame
    weights: pd.DataFrame
    unit_summary: pd.DataFrame
    losses: pd.DataFrame
    tuning: pd.DataFrame | None
    components: pd.DataFrame
    plane: pd.DataFrame
    explained: dict[str, float]
    clusters: pd.DataFrame
    agreement: pd.DataFrame
    heatmap: Heatmap
    associated: Associations | None
    collapsed: bool
