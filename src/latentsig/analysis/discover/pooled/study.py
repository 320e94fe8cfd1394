"""The samples of several cohorts, as a fit sees them. A fit gets whole cohorts, each standardised by itself."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.cohorts.stack import PooledExpression
from latentsig.analysis.discover.candidates import TrainingSet
from latentsig.analysis.discover.formula.data import GeneQuality, RawSamples, gene_quality, levels_of
from latentsig.analysis.discover.study import FORMULA, Study
from latentsig.analysis.programs.denoisers import denoiser_job
from latentsig.analysis.programs.latent import LatentSpace, Prepared
from latentsig.core.arrays import Array, SharedRows, known_means
from latentsig.core.cohort import Cohort
from latentsig.core.recipe import FormulaSettings
from latentsig.core.seeds import derive
from latentsig.preprocess.centring import plain_logs
from latentsig.preprocess.normalise import most_variable

# A gene may be chosen if it is usable in this share of the training samples.
_MEASURED_SHARE = 0.5


def as_read(cohort: Cohort, columns: Array, settings: FormulaSettings) -> tuple[RawSamples, GeneQuality]:
    """A cohort on the study's genes, for which it has these `columns`. Levels are those of plain logs, as a formula
    takes them."""
    rows = np.arange(len(cohort.samples))
    probe = RawSamples(cohort.values, rows, columns, cohort.scale).probe()
    quality = gene_quality(probe, cohort.scale, known_means(plain_logs(probe, cohort.scale)), settings)
    return RawSamples(cohort.values, rows, columns, cohort.scale, relative=quality.centred), quality


@dataclass(frozen=True, kw_only=True)
class PooledStudy(Study):
    """`samples` and `gene_qualities` have an entry for each cohort."""

    expression: PooledExpression
    samples: tuple[RawSamples, ...]
    gene_qualities: tuple[GeneQuality, ...]

    @property
    def tested(self) -> tuple[str, ...]:
        """The model needs a whole cohort to standardise, so the formula is what a patient elsewhere gets."""
        return (FORMULA,)

    def _cohorts(self, rows: Array) -> Array:
        return np.unique(self.expression.cohort_of[rows])

    def prepare(self, rows: Array, seed: int) -> Prepared:
        cohorts = self._cohorts(rows)
        levels, _ = levels_of([self.gene_qualities[code] for code in cohorts])
        normaliser = self.expression.normaliser(cohorts, levels)
        x = SharedRows(self.expression.x, rows)
        columns = most_variable(normaliser, x, self.recipe.autoencoder.genes)
        job = denoiser_job(x.take(columns, axis=1), self.recipe.autoencoder, derive(seed, "autoencoder"))
        return Prepared(normaliser, x, columns, job)

    def inputs(self, latent_space: LatentSpace, rows: Array) -> Array:
        return self.expression.x[rows]

    def eligible_in(self, rows: Array) -> Array:
        return self.eligible & (self.expression.measured_share(self._cohorts(rows)) >= _MEASURED_SHARE)

    def raw(self, training: TrainingSet, rows: Array) -> tuple[RawSamples, ...]:
        return tuple(self.samples[code] for code in self._cohorts(rows))

    def qualities(self, training: TrainingSet, rows: Array) -> list[GeneQuality]:
        return [self.gene_qualities[code] for code in self._cohorts(rows)]

    def gets_calls(self) -> Array:
        """For each cohort left out, whether it and the formula from the others both have levels."""
        has_levels = np.array([not quality.centred for quality in self.gene_qualities])
        return has_levels & (has_levels.sum() > 1)
