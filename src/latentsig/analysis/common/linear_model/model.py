"""The genes that a comparison can test, and the design that they are fitted to."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.linear_model.comparison import FEWEST_A_LEVEL, Comparison, is_separable
from latentsig.analysis.common.replicates import patient_means
from latentsig.core.arrays import Array
from latentsig.core.errors import InputError
from latentsig.core.recipe import PreprocessSettings
from latentsig.preprocess.logscale import Logged, log_values, usable_genes
from latentsig.stats.basics import basis_of

_UNEQUAL_DEPTH = 1.5
_FEWEST_READS = 3
_PAIRED_SHARE = 0.8


def _counted_at_every_depth(counts: Array, codes: Array) -> Array:
    """Where one level is sequenced less deeply, the genes that would have a few reads even there. The logarithm of
    a smaller count depends on the depth, whatever the normalisation."""
    sizes = np.asarray(np.nansum(counts, axis=1, dtype=np.float64))
    levels = [codes == code for code in np.unique(codes)]
    depths = np.array([np.median(sizes[rows]) for rows in levels])
    if depths.max() <= _UNEQUAL_DEPTH * depths.min():
        return np.ones(counts.shape[1], bool)
    shares = [np.nansum(counts[rows], axis=0) / max(sizes[rows].sum(), 1) for rows in levels]
    return np.max(shares, axis=0) * depths.min() >= _FEWEST_READS


def testable_genes(comparison: Comparison, settings: PreprocessSettings) -> Array:
    """Usable genes with two values in every level."""
    cohort = comparison.cohort
    values = cohort.values[:]
    codes = comparison.levels.codes
    usable = np.zeros(values.shape[1], bool)
    usable[usable_genes(values, cohort.scale, settings)] = True
    if cohort.scale == "counts":
        usable &= _counted_at_every_depth(values, codes)
    incomplete = np.flatnonzero(np.isnan(values.sum(axis=0)))
    membership = np.eye(codes.max() + 1)[codes]
    observed_by_level = membership.T @ ~np.isnan(values[:, incomplete])
    usable[incomplete] &= (observed_by_level >= FEWEST_A_LEVEL).all(axis=0)
    if not usable.any():
        raise InputError(f"{cohort.source}: no gene has at least two measured values in every level. Check the matrix.")
    return np.flatnonzero(usable)


def logged_for_test(
    comparison: Comparison, usable: Array, settings: PreprocessSettings, genes: Array | None = None
) -> Logged:
    cohort = comparison.cohort
    return log_values(cohort.values[:], cohort.scale, usable, settings, genes, comparison.levels.codes)


@dataclass(frozen=True)
class GeneModel:
    """One row for each patient and level. `patients` is set where some are in several levels but are not in the
    design."""

    y: Array
    codes: Array
    covariates: Array | None
    sizes: Array | None
    patients: Array | None
    paired: bool


def gene_model(comparison: Comparison, y: Array, sizes: Array | None = None) -> GeneModel:
    """A patient's samples of one level are averaged. Where nearly all patients span levels, each gets a term."""
    groups = comparison.cohort.groups
    sample_codes = comparison.levels.codes
    first, y = patient_means(groups, sample_codes, y)
    patients = np.unique(groups[first], return_inverse=True)[1]
    codes = sample_codes[first]
    if sizes is not None:
        sizes = patient_means(groups, sample_codes, sizes[:, None])[1][:, 0]
    adjusted = np.empty((len(y), 0))
    if comparison.covariates is not None:
        _, adjusted = patient_means(groups, sample_codes, comparison.covariates)
    covariates = basis_of(adjusted) if adjusted.size else None
    if covariates is not None and not is_separable(codes, covariates):
        raise InputError(
            f'The covariates and batch determine a level of "{comparison.levels.name}", or leave no residual degrees'
            f" of freedom ({covariates.shape[1]} terms for {len(y)} samples), so their effects cannot be separated."
            " Use fewer covariates."
        )
    spanning = np.bincount(patients)[patients] > 1
    if spanning.mean() >= _PAIRED_SHARE:
        patient_terms = np.eye(patients.max() + 1)[patients]
        blocked = basis_of(np.hstack([adjusted, patient_terms]))
        if is_separable(codes, blocked):
            return GeneModel(y, codes, blocked, sizes, None, paired=True)
    return GeneModel(y, codes, covariates, sizes, patients if spanning.any() else None, paired=False)
