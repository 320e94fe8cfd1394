"""Results about latent units."""

from dataclasses import dataclass

import pandas as pd

from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe


@dataclass(frozen=True)
class Heatmap:
    """Rows x samples as z-scores, already in drawing order, with traits in the samples' order."""

    values: Array
    rows: tuple[str, ...]
    sidebars: tuple[Trait, ...]


@dataclass(frozen=True, repr=False, eq=False)
class Associations:
    """`units` holds the variable units of `considered`; `traits` follow its rows."""

    associations: pd.DataFrame
    units: pd.DataFrame
    traits: tuple[Trait, ...]
    considered: int
    threshold: float

    def beyond(self, trait: str, sign: int) -> list[str]:
        """The positive or negative set: units whose correlation with a trait passes the threshold."""
        rows = self.associations
        return list(rows["unit"][(rows["trait"] == trait) & (rows["set"] == ("positive" if sign > 0 else "negative"))])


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
