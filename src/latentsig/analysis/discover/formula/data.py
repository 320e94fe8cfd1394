"""The label-free half of a formula: which genes are measured well enough."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.analysis.discover.candidates import TrainingSet
from latentsig.core.arrays import Array, Matrix, Rows, known_means, largest, row_medians, sample_rows
from latentsig.core.cohort import is_logged
from latentsig.core.recipe import FormulaSettings
from latentsig.genes.bundled import gencode_genes
from latentsig.models.formula import formula_logs
from latentsig.preprocess.centring import is_centred_matrix
from latentsig.stats.basics import unit_columns
from latentsig.stats.offsets import common_levels

_PROBED_SAMPLES = 300
_WHOLE_TRANSCRIPTOME = 5000
_PROGRAM_RIDGE = 2
# In a sparse matrix the filters give way, until there are this many genes for each one that is wanted.
_LEAST_CHOICE = 5
# A whole annotation is about a third protein-coding.
_CODING_SHARE = 0.25


@dataclass(frozen=True)
class RawSamples:
    """Some rows of one cohort as they were read. `kept` are its columns for those of the normalised matrix, with -1
    for a gene that it lacks. They are `relative` if they are ratios or z-scores, among cohorts that may not be."""

    values: Matrix
    rows: Array
    kept: Array
    scale: str
    relative: bool = False

    def logs(self, genes: Array) -> Array:
        columns = self.kept[genes]
        return formula_logs(np.where(columns >= 0, self.values[np.ix_(self.rows, columns)], np.nan), self.scale)

    def probe(self) -> Array:
        """Enough of the samples to judge the genes by."""
        values = self.values[self.rows[sample_rows(len(self.rows), _PROBED_SAMPLES)]].take(self.kept, axis=1)
        values[:, self.kept < 0] = np.nan
        return values


@dataclass(frozen=True)
class GeneQuality:
    """How one cohort measures each gene: its log2 level, its share of zeros and missing values, and whether it is
    `counted` often enough. The first two are NaN for a gene that it lacks. Levels mean nothing if it is `centred`."""

    levels: Array
    gaps: Array
    counted: Array
    centred: bool


@dataclass(frozen=True)
class FormulaData:
    """`raw` has the samples of each training cohort, in their order. `usable` are the columns of the normalised matrix
    that a formula may take, and `abundance` is each column's standardised level.

    `offsets` has a row for each cohort with levels, if there are several: how far each gene lies there from its common
    level, or NaN. `measured` is the share of samples whose cohort has the gene. `programs` is samples x units, such
    that `programs @ programs.T` gives a target's ridge fit to the latent units.
    """

    training: TrainingSet
    raw: tuple[RawSamples, ...]
    usable: Array
    abundance: Array
    centred: bool
    offsets: Array
    measured: Array
    programs: Array

    def log_columns(self, x: Rows, genes: Array) -> Array:
        """Columns of a normalised matrix, back in log units."""
        return x.take(genes, axis=1) * self.training.data.latent_space.normaliser.spread[genes].astype(np.float64)


def _gaps(probe: Array, scale: str) -> Array:
    """Each gene's share of samples in which it is missing or zero. The smallest of all logs stands for zero."""
    floor = np.nanmin(probe) if is_logged(scale) else 0
    return 1 - (probe > floor).mean(axis=0)


def gene_quality(probe: Array, scale: str, levels: Array, settings: FormulaSettings) -> GeneQuality:
    lacking = np.isnan(levels)
    counted = row_medians(probe.T) >= settings.min_count if scale == "counts" else ~lacking
    gaps = np.where(lacking, np.nan, _gaps(probe, scale))
    return GeneQuality(levels, gaps, counted, is_centred_matrix(probe, scale))


def levels_of(qualities: Sequence[GeneQuality]) -> tuple[Array, Array]:
    """Each gene's common level and each cohort's offsets from it, going by the cohorts that have levels, if any do."""
    telling = [quality for quality in qualities if not quality.centred] or qualities
    if len(telling) == 1:
        return telling[0].levels, np.empty((0, len(telling[0].levels)))
    levels, offsets = common_levels(np.array([quality.levels for quality in telling]))
    return levels, offsets[:0] if telling[0].centred else offsets


def noncoding_minority(symbols: Array) -> Array | None:
    """The genes that are known not to code for a protein; None where they are what the matrix is about."""
    known = gencode_genes()
    names = pd.Index(symbols)
    coding = names.isin(known["symbol"][known["biotype"] == "protein_coding"])
    return np.asarray(names.isin(known["symbol"]) & ~coding) if coding.mean() > _CODING_SHARE else None


def _usable_genes(eligible: Array, preferred: Array, gaps: Array, settings: FormulaSettings) -> Array:
    usable = np.flatnonzero(eligible & preferred & (gaps <= settings.max_gaps))
    wanted = _LEAST_CHOICE * settings.genes
    if len(usable) >= wanted:
        return usable
    candidates = np.flatnonzero(eligible)
    return np.union1d(usable, candidates[largest(-gaps[candidates], wanted)])


def _program_smoother(training: TrainingSet) -> Array:
    data = training.data
    units = unit_columns(data.units[:, data.latent_space.latent.usable].astype(np.float64))
    strengths, axes = np.linalg.eigh(units.T @ units)
    return units @ (axes / np.sqrt(strengths + _PROGRAM_RIDGE))


def formula_data(
    training: TrainingSet,
    raw: tuple[RawSamples, ...],
    qualities: Sequence[GeneQuality],
    noncoding: Array | None,
    settings: FormulaSettings,
) -> FormulaData:
    """`noncoding` marks the columns of the normalised matrix that are known not to code for a protein."""
    levels, offsets = levels_of(qualities)
    centred = all(quality.centred for quality in qualities)
    abundance = np.zeros(len(levels))
    if not centred:
        abundance = np.nan_to_num((levels - np.nanmean(levels)) / (np.nanstd(levels) or 1))
    gaps = np.array([quality.gaps for quality in qualities])
    listed = ~np.isnan(gaps)
    preferred = 2 * np.sum([quality.counted for quality in qualities], axis=0) > listed.sum(axis=0)
    if len(abundance) >= _WHOLE_TRANSCRIPTOME:
        preferred &= abundance >= np.quantile(abundance, settings.weakest)
    if settings.prefer_coding and noncoding is not None:
        preferred &= ~noncoding
    usable = _usable_genes(training.eligible & ~np.isnan(levels), preferred, known_means(gaps), settings)
    sizes = np.array([len(samples.rows) for samples in raw])
    return FormulaData(
        training, raw, usable, abundance, centred, offsets, sizes @ listed / sizes.sum(), _program_smoother(training)
    )
