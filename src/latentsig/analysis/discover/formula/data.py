"""The label-free half of a formula: which genes are measured well enough."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.panels import GeneMoments
from latentsig.analysis.discover.candidates import TrainingSet
from latentsig.core.arrays import Array, Matrix, largest, row_medians, sample_rows
from latentsig.core.cohort import is_logged
from latentsig.core.recipe import FormulaSettings
from latentsig.models.formula import formula_logs

_PROBED_SAMPLES = 300
_CENTRED_SPREAD = 2
_WHOLE_TRANSCRIPTOME = 5000
# In a sparse matrix the filters give way, until there are this many genes for each one that is wanted.
_LEAST_CHOICE = 5


@dataclass(frozen=True)
class RawSamples:
    """Some rows of a study as they were read. `kept` are the columns that stand in the normalised matrix."""

    values: Matrix
    rows: Array
    kept: Array
    scale: str

    def logs(self, genes: Array) -> Array:
        return formula_logs(self.values[np.ix_(self.rows, self.kept[genes])], self.scale)


@dataclass(frozen=True)
class FormulaData:
    """`usable` are the columns of the normalised matrix that a formula may take, and `abundance` is each column's
    standardised level."""

    training: TrainingSet
    raw: RawSamples
    usable: Array
    abundance: Array
    centred: bool

    def log_columns(self, x: Array, genes: Array) -> Array:
        """Columns of a normalised matrix, back in log units."""
        return x.take(genes, axis=1) * self.training.data.latent_space.normaliser.spread[genes].astype(np.float64)


def _probe(raw: RawSamples) -> Array:
    return raw.values[raw.rows[sample_rows(len(raw.rows), _PROBED_SAMPLES)]].take(raw.kept, axis=1)


def _gaps(probe: Array, scale: str) -> Array:
    """Each gene's share of samples in which it is missing or zero. The smallest of all logs stands for zero."""
    floor = np.nanmin(probe) if is_logged(scale) else 0
    return 1 - (probe > floor).mean(axis=0)


def _are_centred(probe: Array, scale: str, moments: GeneMoments) -> bool:
    """Whether these are ratios or z-scores: around zero, with genes that differ little more than samples do."""
    typical = np.median(moments.deviations)
    if scale != "log" or not moments.means.std() < _CENTRED_SPREAD * typical:
        return False
    return bool(abs(np.nanmedian(probe)) < typical)


def _well_expressed(probe: Array, scale: str, abundance: Array, settings: FormulaSettings) -> Array:
    strong = np.ones(len(abundance), bool)
    if scale == "counts":
        strong &= row_medians(probe.T) >= settings.min_count
    if len(abundance) >= _WHOLE_TRANSCRIPTOME:
        strong &= abundance >= np.quantile(abundance, settings.weakest)
    return strong


def _usable_genes(eligible: Array, preferred: Array, gaps: Array, settings: FormulaSettings) -> Array:
    usable = np.flatnonzero(eligible & preferred & (gaps <= settings.max_gaps))
    wanted = _LEAST_CHOICE * settings.genes
    if len(usable) >= wanted:
        return usable
    candidates = np.flatnonzero(eligible)
    return np.union1d(usable, candidates[largest(-gaps[candidates], wanted)])


def formula_data(
    training: TrainingSet, raw: RawSamples, noncoding: Array | None, settings: FormulaSettings
) -> FormulaData:
    """`noncoding` marks those among all the study's genes that are known not to code for a protein."""
    data = training.data
    moments = GeneMoments.of(data.latent_space.normaliser, data.x, data.squares / len(data.x))
    probe = _probe(raw)
    centred = _are_centred(probe, raw.scale, moments)
    abundance = np.zeros(len(moments.means))
    if not centred:
        abundance = (moments.means - moments.means.mean()) / (moments.means.std() or 1)
    preferred = _well_expressed(probe, raw.scale, abundance, settings)
    if settings.prefer_coding and noncoding is not None:
        preferred &= ~noncoding[raw.kept]
    usable = _usable_genes(training.eligible, preferred, _gaps(probe, raw.scale), settings)
    return FormulaData(training, raw, usable, abundance, centred)
