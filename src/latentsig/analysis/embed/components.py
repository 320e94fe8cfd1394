"""Units beside principal components: the variance that each explains, and how their clusters match labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from latentsig.analysis.embed.units import TrainedUnits
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.stats.basics import basis_of
from latentsig.stats.structure import adjusted_rand, clusters, principal_axes

_MOST_LEVELS = 12


def _explained(x: Array, units: Array) -> float:
    """The share of the inputs' variance that a linear map from the units recovers."""
    centred = x - x.mean(axis=0)
    recovered = basis_of(units).T.astype(x.dtype) @ centred
    return float((recovered**2).sum() / (centred**2).sum())


def explained_variance(trained: TrainedUnits, axes: Array) -> dict[str, float]:
    """By the usable units, and by as many components."""
    x = trained.inputs.sample
    usable = trained.latent.usable
    return {
        "units": _explained(x, trained.latent.units(x)[:, usable]),
        "components": _explained(x, x @ axes[:, : len(usable)]),
    }


def leading_plane(units: pd.DataFrame) -> pd.DataFrame:
    axes, _ = principal_axes(units.to_numpy(), 2)
    return (units @ axes).rename(columns=lambda axis: f"Axis {axis + 1}")


def cluster_agreement(embeddings: dict[str, pd.DataFrame], traits: Sequence[Trait]) -> pd.DataFrame:
    """How far clusters match each label, when there are as many of them as it has levels."""
    rows = []
    for trait in traits:
        levels, codes = np.unique(trait.values[trait.known], return_inverse=True)
        if 2 <= len(levels) <= _MOST_LEVELS:
            found = [clusters(table.to_numpy()[trait.known], len(levels)) for table in embeddings.values()]
            rows.append((trait.name, *(adjusted_rand(codes, own) for own in found)))
    return pd.DataFrame(rows, columns=["trait", *embeddings])
