"""What a stage score is fitted on."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.common.panels import GeneMoments
from latentsig.analysis.discover.formula.data import GeneQuality, RawSamples, gene_quality
from latentsig.analysis.trend.gene_tests import TrendTests
from latentsig.core.arrays import Array, Rows
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.fitted import Normaliser
from latentsig.core.recipe import Recipe
from latentsig.preprocess.normalise import fit_and_normalise


@dataclass(frozen=True)
class StagedSamples:
    """`x` has the samples normalised. `raw` and `qualities` have an entry for each cohort that they come from."""

    cohort: Cohort
    stage: Trait
    covariates: Array | None
    normaliser: Normaliser
    x: Rows
    raw: tuple[RawSamples, ...]
    qualities: tuple[GeneQuality, ...]

    @staticmethod
    def of(comparison: Comparison, recipe: Recipe) -> "StagedSamples":
        cohort = comparison.cohort
        rows = np.arange(len(cohort.samples))
        normaliser, x = fit_and_normalise(cohort.values, rows, cohort.scale, recipe.preprocess.gene_wise())
        raw = RawSamples(cohort.values, rows, normaliser.kept, cohort.scale)
        levels = GeneMoments.of(normaliser, x, np.ones(x.shape[1])).means
        quality = gene_quality(raw.probe(), cohort.scale, levels, recipe.formula)
        return StagedSamples(cohort, comparison.levels, comparison.covariates, normaliser, x, (raw,), (quality,))


@dataclass(frozen=True)
class GeneOrder:
    """For every gene of the cohort, which way it progresses and how clearly. Only `allowed` ones may enter a score."""

    direction: Array
    strength: Array
    allowed: Array

    @staticmethod
    def of(tested: TrendTests, allowed: Array) -> "GeneOrder":
        direction = np.zeros(len(allowed), int)
        strength = np.full(len(allowed), -np.inf)
        direction[tested.genes] = tested.shapes.direction
        strength[tested.genes] = tested.shapes.strength
        return GeneOrder(direction, strength, allowed & np.isfinite(strength))
