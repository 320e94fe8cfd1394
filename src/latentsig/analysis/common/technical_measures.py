"""Technical properties of each sample, measured from the matrix, which can follow an outcome as a batch can."""

from dataclasses import replace

import numpy as np

from latentsig.analysis.common.outcomes import strata_of, targets_of
from latentsig.analysis.common.outcomes.continuous import ContinuousOutcome
from latentsig.analysis.common.patients import Profiles
from latentsig.core.arrays import Array, blocks, largest, row_medians, sample_rows
from latentsig.core.cohort import Cohort, Trait, is_logged
from latentsig.preprocess.levelling import fit_levelling, floor_of, level_offsets
from latentsig.stats.basics import basis_of, ranks
from latentsig.stats.conditional import dependence

DEPTH = "sequencing depth or overall level"
DETECTED = "genes detected"
MISSING = "missing share"
MEASURED = (DEPTH, DETECTED, MISSING)

_MOST_GENES = 10_000
_TRACE_P = 0.005
_WEAK_QUANTILE = 0.25
# Biology switches some genes off in one class. A technical loss is broader than this share of genes.
_SWITCHED_SHARE = 0.1
# Less variation than this, in log2 units and as a share of genes, explains nothing.
_LEAST_DEPTH_SD = 0.05
_LEAST_SHARE_SD = 0.005


def _leaves_a_trace(profiles: Profiles, targets: Array) -> bool:
    """Whether, after levelling, the outcome still goes with the noise of a sample or with the level of its weak genes.
    Those are what is left of a difference in depth."""
    weak = profiles.levels <= np.quantile(profiles.levels, _WEAK_QUANTILE)
    noise = row_medians(np.abs(profiles.x))
    weak_level = row_medians(profiles.x[:, weak])
    return any(dependence(ranks(trace)[:, None], targets)[1] < _TRACE_P for trace in (noise, weak_level))


def _depths(x: Array, cohort: Cohort, profiles: Profiles, outcome: Trait | None) -> Array:
    """In log2 units. Zero throughout for samples that are on one level, or were brought to one without a trace."""
    linear = not is_logged(cohort.scale)
    levelling = fit_levelling(x, linear, None if outcome is None else strata_of(outcome))
    if cohort.scale == "counts":
        if levelling is None:
            return np.log2(np.nansum(x, axis=1) + 1)
        return level_offsets(replace(levelling, tolerance=0), x, linear)
    if levelling is None or (outcome and profiles.levelled and not _leaves_a_trace(profiles, targets_of(outcome))):
        return np.zeros(len(x))
    return level_offsets(levelling, x, linear)


def _broad_share(flags: Array, outcome: Trait | None) -> Array:
    """Each sample's share of flagged genes, leaving out the genes whose flags follow the outcome most closely."""
    if outcome is None:
        return flags.mean(axis=1)
    shares = flags.mean(axis=0)
    basis = basis_of(targets_of(outcome)).astype(np.float32)
    following = np.concatenate(
        [((basis.T @ flags[:, part]) ** 2).sum(axis=0) for part in blocks(flags.shape[1], len(flags))]
    )
    following /= np.maximum(shares * (1 - shares), 1e-9)
    broad = np.ones(flags.shape[1], bool)
    broad[largest(following, int(_SWITCHED_SHARE * len(broad)))] = False
    return flags[:, broad].mean(axis=1)


def measured_columns(cohort: Cohort, profiles: Profiles, outcome: Trait | None) -> list[Trait]:
    """Depth, genes detected and missing share, where they vary."""
    genes = sample_rows(len(cohort.genes), _MOST_GENES)
    x = np.vstack([cohort.values[rows].take(genes, axis=1) for rows in blocks(*cohort.values.shape)])
    zero = floor_of(x) if is_logged(cohort.scale) else 0.0
    found = {DEPTH: _depths(x, cohort, profiles, outcome), MISSING: _broad_share(np.isnan(x), outcome)}
    if zero is not None:
        found[DETECTED] = 1 - _broad_share(x <= zero, outcome)
    return [
        Trait(name, ContinuousOutcome.name, values.astype(float), role="technical")
        for name, values in found.items()
        if values.std() >= (_LEAST_DEPTH_SD if name == DEPTH else _LEAST_SHARE_SD)
    ]
