"""Units that are no biological process: sex, one outlying sample, depth, or a batch."""

from collections.abc import Sequence

import numpy as np
import scipy

from latentsig.analysis.common.confounders import linear_terms
from latentsig.analysis.common.technical_measures import MEASURED
from latentsig.core.arrays import Array, largest
from latentsig.core.cohort import Trait
from latentsig.genes.bundled import gencode_genes
from latentsig.stats.basics import basis_of, ranks, unit_columns

SEX = "sex"
OUTLIER = "outlier"
DEPTH = "depth"
BATCH = "batch"

# A unit is sex if so many of its leading genes are XIST or on the Y chromosome.
_LEADING = 10
_FEWEST_SEX_GENES = 3
# One sample makes a unit if it holds this share of the unit's sum of squares, and more than a normal tail would.
_OUTLIER_SHARE = 0.4
_OUTLIER_SDS = 4
# A technical column makes a unit if it explains this share of the variance of its ranks, beyond chance.
_TECHNICAL_SHARE = 0.5
_TECHNICAL_P = 0.001


def _is_sex(weights: Array, labels: Array) -> Array:
    known = gencode_genes()
    sexed = {*known["symbol"][known["chromosome"].str.removeprefix("chr") == "Y"], "XIST", "TSIX"}
    is_sexed = np.array([label in sexed for label in labels])
    return np.array([is_sexed[largest(np.abs(own), _LEADING)].sum() >= _FEWEST_SEX_GENES for own in weights.T])


def _outlying(units: Array) -> tuple[Array, Array]:
    """Whether one sample makes each unit, and which lies furthest out."""
    shares = unit_columns(units) ** 2
    n = len(units)
    largest_share = shares.max(axis=0) * n / (n - 1)
    # In SDs of the other samples.
    distances = np.sqrt((n - 2) * largest_share / np.maximum(1 - largest_share, 1e-12))
    return (largest_share > _OUTLIER_SHARE) & (distances > _OUTLIER_SDS + 20 / n), shares.argmax(axis=0)


def _explained_by(column: Trait, ranked: Array) -> Array:
    """The adjusted share of each unit's variance; 0 where chance could give as much."""
    basis = basis_of(linear_terms(column))
    terms = basis.shape[1]
    df = len(ranked) - 1 - terms
    if not terms or df < 1:
        return np.zeros(ranked.shape[1])
    left = np.maximum(1 - ((basis.T @ ranked) ** 2).sum(axis=0), 1e-12)
    p = scipy.special.fdtrc(terms, df, (1 - left) / terms / (left / df))
    return np.where(p < _TECHNICAL_P, 1 - left * (len(ranked) - 1) / df, 0)


def flag_units(
    weights: Array, labels: Array, units: Array, samples: Array, technical: Sequence[Trait]
) -> tuple[Array, Array]:
    """Each unit's flag or "", and for a flagged one what to call it."""
    flags = np.full(weights.shape[1], "", object)
    names = flags.copy()
    ranked = unit_columns(ranks(units))
    best = np.full(len(flags), _TECHNICAL_SHARE)
    for column in technical:
        explained = _explained_by(column, ranked)
        measured = column.name in MEASURED
        flags[explained > best] = DEPTH if measured else BATCH
        names[explained > best] = f"Technical: {column.name}" if measured else f"Batch: {column.name}"
        best = np.maximum(best, explained)

    outlying, furthest = _outlying(units)
    flags[outlying] = OUTLIER
    names[outlying] = "One sample: " + samples[furthest[outlying]]
    is_sex = _is_sex(weights, labels)
    flags[is_sex] = SEX
    names[is_sex] = "Sex"
    return flags, names
