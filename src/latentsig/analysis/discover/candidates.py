"""Proposing candidate genes from latent units and moderated tests, and ranking them."""

from dataclasses import dataclass

import numpy as np
import scipy

from latentsig.analysis.discover.rankers import combined_importance, shares_of
from latentsig.analysis.discover.rankers.base import CandidateGenes
from latentsig.analysis.programs.latent import TrainingData
from latentsig.core.arrays import Array, largest, take_columns
from latentsig.core.errors import InputError
from latentsig.core.recipe import Recipe
from latentsig.stats.basics import basis_of, false_discovery_rate, ranks, spearman, unit_columns
from latentsig.stats.moderation import moderate


@dataclass(frozen=True)
class TrainingSet:
    """What a fit may see besides the outcome. `eligible` marks the normalised genes that may be chosen."""

    data: TrainingData
    eligible: Array
    groups: Array
    guide: Array | None

    def take(self, rows: Array) -> "TrainingSet":
        guide = None if self.guide is None else self.guide[rows]
        return TrainingSet(self.data.take(rows), self.eligible, self.groups[rows], guide)


@dataclass(frozen=True)
class GeneTests:
    """Each gene's moderated F against the targets, which for one target is the square of the moderated t, and the
    sum of squares that they explain. `variances` are the moderated ones, on the log scale."""

    f: Array
    explained: Array
    terms: int
    df: Array
    variances: Array

    def under(self, q: float) -> Array:
        """The differential genes, strongest first."""
        p = scipy.special.fdtrc(self.terms, self.df, self.f)
        return largest(self.f, int((false_discovery_rate(p) < q).sum()))

    def strongest(self, eligible: Array, count: int) -> Array:
        return largest(np.where(eligible, self.f, -1), count)


@dataclass(frozen=True)
class GeneRanking:
    """`candidates` are columns of the normalised matrix, best first. `by_unit` holds each kept unit's own."""

    tests: GeneTests
    units: Array
    association: Array
    by_unit: list[Array]
    by_t: Array
    candidates: Array
    importance: Array


def moderated_tests(data: TrainingData, basis: Array) -> GeneTests:
    projections = (basis.T.astype(np.float32) @ data.x).astype(np.float64)
    explained = (projections**2).sum(axis=0)
    terms = max(1, basis.shape[1])
    df = max(1, len(basis) - 1 - terms)
    to_log_scale = data.latent_space.normaliser.spread.astype(np.float64) ** 2
    residual = np.maximum(data.squares - explained, 0)
    variances, total_df = moderate(residual * to_log_scale / df, df)
    f = explained * to_log_scale / terms / np.maximum(variances, 1e-100)
    return GeneTests(f, explained, terms, total_df, variances)


def _keep_units(training: TrainingSet, targets: Array, basis: Array, recipe: Recipe) -> tuple[Array, Array]:
    """The units that pass the guide, or those most associated with the outcome; and their signed correlations."""
    usable = training.data.latent_space.latent.usable
    units = training.data.units[:, usable]
    if training.guide is None:
        ranked = unit_columns(ranks(units))
        signs = np.where(unit_columns(targets[:, -1]) @ ranked < 0, -1, 1)
        association = np.linalg.norm(basis.T @ ranked, axis=0) * signs
        count = recipe.units.keep
    else:
        has_guide = ~np.isnan(training.guide)
        association = spearman(units[has_guide], training.guide[has_guide])
        # A fold in which no unit quite passes goes on with its best.
        count = max(1, int((np.abs(association) > recipe.units.min_correlation).sum()))
    kept = largest(np.abs(association), count)
    return usable[kept], association[kept]


def _top_weighted(training: TrainingSet, units: Array, recipe: Recipe) -> list[Array]:
    """The eligible ones among each unit's top genes."""
    latent = training.data.latent_space.latent
    weights = latent.weights[:, units]
    if recipe.candidates.absolute:
        weights = np.abs(weights)
    by_unit = [latent.columns[largest(column, recipe.candidates.per_unit)] for column in weights.T]
    return [genes[training.eligible[genes]] for genes in by_unit]


def rank_genes(training: TrainingSet, targets: Array, recipe: Recipe, seed: int) -> GeneRanking:
    basis = basis_of(targets)
    tests = moderated_tests(training.data, basis)
    units, association = _keep_units(training, targets, basis, recipe)
    by_unit = _top_weighted(training, units, recipe)
    by_t = tests.strongest(training.eligible, min(recipe.candidates.by_t, int(training.eligible.sum())))
    genes = np.unique(np.concatenate([*by_unit, by_t]))
    if not len(genes):
        raise InputError(
            "No candidate gene was found. Raise candidates.by_t or lower units.min_variance in a recipe file."
        )

    candidates = CandidateGenes(take_columns(training.data.x, genes), targets, tests.explained[genes])
    importance = combined_importance(candidates, recipe.ranking, seed)
    order = np.lexsort((-tests.f[genes], -importance))
    return GeneRanking(tests, units, association, by_unit, by_t, genes[order], shares_of(importance)[order])
