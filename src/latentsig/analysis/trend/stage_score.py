"""A score that places samples along the stages, and the signature that holds it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from latentsig.analysis.common.dropout import dropout_cost
from latentsig.analysis.common.export import export_signature, panel_of
from latentsig.analysis.common.heatmaps import Heatmap, ordered_heatmap
from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.trend.gene_tests import TrendTests
from latentsig.core.arrays import Array, largest
from latentsig.core.errors import InputError
from latentsig.core.fitted import Normaliser, StageModel
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive
from latentsig.core.signature import Signature
from latentsig.models.ordinal import fit_ordinal, stage_features, stage_scores
from latentsig.models.training import train
from latentsig.models.vae import vae_encoder, vae_job, vae_posterior
from latentsig.preprocess.normalise import fit_normaliser, normalise
from latentsig.stats.basics import correlation, spearman

# Even a gene that shows no progression keeps this much weight in the signature's importance.
_LEAST_STRENGTH = 0.1
_HEATMAP_GENES = 40


@dataclass(frozen=True)
class StageScore:
    """`places` are the genes' columns after normalisation, and `x` the training samples on them."""

    normaliser: Normaliser
    places: Array
    strength: Array
    x: Array
    model: StageModel
    divergence: float


def fit_scorer(
    comparison: Comparison, tested: TrendTests, allowed: Array, count: int, recipe: Recipe, device: str
) -> StageScore:
    """One VAE and an ordinal classifier on the `count` allowed genes that progress most clearly."""
    cohort = comparison.cohort
    rows = np.arange(len(cohort.samples))
    normaliser, _ = fit_normaliser(cohort.values, rows, cohort.scale, recipe.preprocess.gene_wise())
    usable = np.flatnonzero(allowed & np.isin(tested.genes, normaliser.kept))
    if not len(usable):
        raise InputError(
            "The two cohorts share none of the tested genes. Give --annotation, so that ids can be matched."
        )
    chosen = usable[largest(tested.shapes.strength[usable], count)]
    places = normaliser.kept.searchsorted(tested.genes[chosen])
    x = normalise(normaliser, cohort.values, rows, columns=places)
    directions = tested.shapes.direction[chosen] / np.maximum(x.std(axis=0), 1e-6).astype(np.float64)
    z = (x * directions).astype(np.float32)

    job = vae_job(z, recipe.vae, derive(recipe.seed, "vae"))
    trained = train(job, device)
    means, _, divergence = vae_posterior(job, trained, z)
    signs = np.where(correlation(means, z.mean(axis=1)) < 0, -1, 1)
    model = StageModel(directions, vae_encoder(job, trained).flipped(signs), np.empty(0), np.empty(0))
    weights, cuts = fit_ordinal(stage_features(model, x), comparison.levels.codes)
    return StageScore(
        normaliser=normaliser,
        places=places,
        strength=np.maximum(tested.shapes.strength[chosen], _LEAST_STRENGTH),
        x=x,
        model=replace(model, weights=weights, cuts=cuts),
        divergence=float(divergence.sum(axis=1).mean()),
    )


def fit_final_scorer(
    comparison: Comparison, tested: TrendTests, called: Array, shared: Array | None, recipe: Recipe, device: str
) -> StageScore:
    """On the strongest genes or, under the published recipe, on all that were `called`. `shared` marks the cohort's
    genes that may be used."""
    allowed = np.ones(len(tested.genes), bool) if shared is None else shared[tested.genes]
    published = allowed & called & np.isfinite(tested.shapes.strength)
    if recipe.trend.published_headline and published.any():
        return fit_scorer(comparison, tested, published, int(published.sum()), recipe, device)
    return fit_scorer(comparison, tested, allowed, recipe.trend.score_genes, recipe, device)


def stage_signature(comparison: Comparison, scorer: StageScore, verdict: str, seed: int) -> Signature:
    stage = comparison.levels

    def rho(x: Array) -> float:
        return float(spearman(stage.values, stage_scores(scorer.model, x)))

    # The inputs are centred, so a typical value is zero.
    dropout = dropout_cost(rho, scorer.x, 0, seed)
    panel = panel_of(scorer.x, scorer.places, scorer.strength, dropout)
    return export_signature(comparison.cohort, stage, verdict, scorer.normaliser, panel, scorer.model)


def stage_heatmap(comparison: Comparison, scorer: StageScore, headline: pd.DataFrame) -> Heatmap | None:
    """The score's headline genes, rising ones first, over samples in the order of stage and score."""
    genes = scorer.normaliser.kept[scorer.places]
    shown = np.flatnonzero(np.isin(comparison.cohort.genes[genes], headline["gene"]))[:_HEATMAP_GENES]
    if not len(shown):
        return None
    shown = shown[np.argsort(scorer.model.directions[shown] < 0, kind="stable")]
    order = np.lexsort((scorer.x @ scorer.model.directions, comparison.levels.codes))
    names = list(comparison.cohort.labels[genes[shown]])
    return ordered_heatmap(scorer.x[:, shown], names, order, [comparison.levels])
