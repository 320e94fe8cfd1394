"""The label-free half of a formula: which genes are measured well enough, and how they vary together."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.panels import GeneMoments
from latentsig.analysis.discover.candidates import TrainingSet
from latentsig.core.arrays import Array, Matrix, largest, sample_rows
from latentsig.core.cohort import is_logged
from latentsig.core.recipe import FormulaSettings
from latentsig.models.formula import formula_logs
from latentsig.stats.structure import principal_axes

_PROBED_SAMPLES = 300
_COMPONENTS = 6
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
    standardised level. `components` is samples x leading components, each scaled by how far it is trusted."""

    training: TrainingSet
    raw: RawSamples
    usable: Array
    abundance: Array
    centred: bool
    components: Array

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
    """Whether these are ratios or z-scores: around zero, with genes that differ less than samples do."""
    if scale != "log" or not np.nanquantile(probe, 0.2) < 0 < np.nanquantile(probe, 0.8):
        return False
    return bool(moments.means.std() < np.median(moments.deviations))


def _usable_genes(eligible: Array, gaps: Array, abundance: Array, settings: FormulaSettings) -> Array:
    strong = abundance >= np.quantile(abundance, settings.weakest)
    usable = np.flatnonzero(eligible & strong & (gaps <= settings.max_gaps))
    wanted = _LEAST_CHOICE * settings.genes
    if len(usable) >= wanted:
        return usable
    candidates = np.flatnonzero(eligible)
    return np.union1d(usable, candidates[largest(-gaps[candidates], wanted)])


def _components(training: TrainingSet) -> Array:
    """A component is trusted fully where its variance is far above the second one's, and little where far below."""
    x = training.data.x.take(training.data.latent_space.latent.columns, axis=1)
    axes, shares = principal_axes(x[sample_rows(len(x), _PROBED_SAMPLES)], _COMPONENTS)
    scores = (x @ axes).astype(np.float64)
    scores -= scores.mean(axis=0)
    second = shares[:2].min(initial=1)
    trust = shares**2 / (shares**2 + second**2)
    return scores / np.linalg.norm(scores, axis=0) * np.sqrt(trust)


def formula_data(training: TrainingSet, raw: RawSamples, settings: FormulaSettings) -> FormulaData:
    data = training.data
    moments = GeneMoments.of(data.latent_space.normaliser, data.x, data.squares / len(data.x))
    probe = _probe(raw)
    centred = _are_centred(probe, raw.scale, moments)
    abundance = np.zeros(len(moments.means))
    if not centred:
        abundance = (moments.means - moments.means.mean()) / (moments.means.std() or 1)
    usable = _usable_genes(training.eligible, _gaps(probe, raw.scale), abundance, settings)
    return FormulaData(training, raw, usable, abundance, centred, _components(training))
