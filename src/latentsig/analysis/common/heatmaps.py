"""Ordering values for a heatmap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array, sample_rows
from latentsig.core.cohort import Trait
from latentsig.models.linear import standardise
from latentsig.stats.structure import leaf_order

_MOST_SAMPLES = 1000
_MOST_SIDEBARS = 5


@dataclass(frozen=True)
class Heatmap:
    """Rows x samples as z-scores, already in drawing order, with traits in the samples' order."""

    values: Array
    rows: tuple[str, ...]
    sidebars: tuple[Trait, ...]


def ordered_heatmap(x: Array, names: Sequence[str], order: Array, traits: Sequence[Trait]) -> Heatmap:
    """`x` is samples x rows of the picture. Beyond a thousand samples, a selection is drawn."""
    order = order[sample_rows(len(order), _MOST_SAMPLES)]
    sidebars = tuple(trait.take(order) for trait in traits[:_MOST_SIDEBARS])
    return Heatmap(np.nan_to_num(standardise(x)[0][order].T), tuple(names), sidebars)


def clustered_heatmap(units: pd.DataFrame, traits: Sequence[Trait]) -> Heatmap:
    x = units.to_numpy(np.float64)
    rows = sample_rows(len(units), _MOST_SAMPLES)
    columns = leaf_order(standardise(x[rows])[0].T)
    return ordered_heatmap(x[:, columns], list(units.columns[columns]), rows[leaf_order(x[rows])], traits)
