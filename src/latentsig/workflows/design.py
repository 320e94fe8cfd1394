"""The design of a study: repeated samples, covariates, and technical columns that could explain the outcome."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.stats.association import explained_by
from latentsig.stats.basics import basis_of
from latentsig.workflows.outcomes import targets_of

_TECHNICAL = re.compile(
    r"(?<![a-z])(batch|plate|lane|flow.?cell|run|cent(er|re)|site|hospital|institution|lab|platform|instrument|scanner"
    r"|chip|slide|kit|protocol|study|dataset|(scan|sequencing|hybridi[sz]ation|processing|extraction|submission).date)"
    r"(id|no)?(?![a-z])"
)
_ANATOMICAL = re.compile("tumou?r|primary|anatomic|metasta|biopsy|icd|resection|relapse|disease|event")


def mean_by(keys: Array, x: Array) -> tuple[Array, Array]:
    """Rows of `x` with equal `keys` (rows x parts) averaged, ignoring NaN: each key's first row, and the means."""
    _, first, which = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    if len(first) == len(x):
        return np.arange(len(x)), x
    summing = csr_array((np.ones(len(x), x.dtype), (which.ravel(), np.arange(len(x)))))
    with np.errstate(invalid="ignore"):
        return first, (summing @ np.nan_to_num(x)) / (summing @ (~np.isnan(x)).astype(x.dtype))


def columns_of(trait: Trait) -> Array:
    """A trait as numbers, or as indicators of its levels after the first; NaN where it is missing."""
    if not trait.levels:
        return trait.values[:, None]
    present = np.unique(trait.values[trait.known])
    return np.where(np.isnan(trait.values)[:, None], np.nan, trait.values[:, None] == present[1:])


def covariate_matrix(covariates: Sequence[Trait], outcome: Trait) -> Array | None:
    """Covariates as columns, for samples that all have the outcome. Refuses one that restates it."""
    for trait in covariates:
        known = trait.known
        if len(known) < 3 or np.ptp(trait.values[known]) == 0:
            raise InputError(f'The covariate "{trait.name}" does not vary among these samples. Leave it out.')
        basis, wanted = basis_of(columns_of(trait)[known]), basis_of(targets_of(outcome.take(known)))
        if trait.name == outcome.name or (wanted.size and ((basis.T @ wanted) ** 2).sum(axis=0).mean() > 0.999):
            counts = examples((f"{level} ({count})" for level, count in trait.counts.items() if count), 8)
            raise InputError(
                f'The covariate "{trait.name}" determines the outcome "{outcome.name}" in all {len(known)} samples'
                f"{f' ({counts})' if counts else ''}, so the two cannot be told apart. Leave it out."
            )
    return np.hstack([columns_of(trait) for trait in covariates]) if covariates else None


def is_technical(column: str) -> bool:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column).lower()
    return bool(_TECHNICAL.search(name)) and (not _ANATOMICAL.search(name) or "batch" in name)


def confounders(technical: Sequence[Trait], outcome: Trait, journal: Journal) -> list[Trait]:
    """The technical columns that predict the outcome, strongest first. Each is announced."""
    found = []
    for trait in technical:
        known = trait.known
        if trait.name != outcome.name and len(known) > 3 and 1 < len(np.unique(trait.values[known])) <= len(known) / 2:
            share, p = explained_by(trait.values[known], targets_of(outcome.take(known)))
            if p < 0.01:
                found.append((p, share, trait))
    found.sort(key=lambda entry: entry[0])
    for p, share, trait in found:
        journal.caution(
            f'The technical column "{trait.name}" predicts "{outcome.name}" ({share:.0%} of its variance, p = {p:.1g}),'
            " so expression may follow that and not biology."
        )
    return [trait for _, _, trait in found]
