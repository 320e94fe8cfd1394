"""A score that places samples along the stages, and the signature that holds it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from latentsig.analysis.common.dropout import dropout_cost
from latentsig.analysis.common.export import export_signature, panel_of
from latentsig.analysis.common.heatmaps import Heatmap, ordered_heatmap
from latentsig.analysis.trend.training import GeneOrder, StagedSamples
from latentsig.core.arrays import Array, largest
from latentsig.core.errors import InputError
from latentsig.core.fitted import Normaliser, StageModel
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive
from latentsig.core.signature import Formula, Signature
from latentsig.models.ordinal import fit_ordinal, stage_features, stage_scores
from latentsig.models.training import train
from latentsig.models.vae import vae_encoder, vae_job, vae_posterior
from latentsig.stats.basics import correlation, spearman

# Even a gene that shows no progression keeps this much weight in the signature's importance.
_LEAST_STRENGTH = 0.1
_HEATMAP_GENES = 40
# A gene of the score has at least this share of the mean t of so many leading ones.
_SHARE_OF_LEADING = 0.5
_LEADING_GENES = 5


@dataclass(frozen=True)
class StageScore:
    """`places` are the genes' columns after normalisation, and `x` the training samples on them."""

    normaliser: Normaliser
    places: Array
    strength: Array
    x: Array
    model: StageModel
    divergence: float


def score_size(order: GeneOrder, most: int) -> int:
    """How many genes a score takes. Where a few stand far out, the rest would only add noise to their mean."""
    strengths = order.strength[order.allowed]
    strongest = strengths[largest(strengths, min(most, len(strengths)))]
    if len(strongest) <= _LEADING_GENES:
        return most
    return max(_LEADING_GENES, int((strongest >= _SHARE_OF_LEADING * strongest[:_LEADING_GENES].mean()).sum()))


def fit_scorer(samples: StagedSamples, order: GeneOrder, count: int, recipe: Recipe, device: str) -> StageScore:
    """One VAE and an ordinal classifier on the `count` allowed genes that progress most clearly."""
    kept = samples.normaliser.kept
    usable = np.flatnonzero(order.allowed[kept])
    if not len(usable):
        raise InputError(
            "The two cohorts share none of the tested genes. Give --annotation, so that ids can be matched."
        )
    places = usable[largest(order.strength[kept[usable]], count)]
    x = samples.x.take(places, axis=1)
    directions = order.direction[kept[places]] / np.maximum(x.std(axis=0), 1e-6).astype(np.float64)
    z = (x * directions).astype(np.float32)

    job = vae_job(z, recipe.vae, derive(recipe.seed, "vae"))
    trained = train(job, device)
    means, _, divergence = vae_posterior(job, trained, z)
    signs = np.where(correlation(means, z.mean(axis=1)) < 0, -1, 1)
    model = StageModel(directions, vae_encoder(job, trained).flipped(signs), np.empty(0), np.empty(0))
    weights, cuts = fit_ordinal(stage_features(model, x), samples.stage.codes)
    return StageScore(
        normaliser=samples.normaliser,
        places=places,
        strength=np.maximum(order.strength[kept[places]], _LEAST_STRENGTH),
        x=x,
        model=replace(model, weights=weights, cuts=cuts),
        divergence=float(divergence.sum(axis=1).mean()),
    )


def fit_final_scorer(
    samples: StagedSamples, order: GeneOrder, called: Array, recipe: Recipe, device: str
) -> StageScore:
    """On the strongest genes or, under the published recipe, on all that were `called`."""
    published = order.allowed & np.isin(np.arange(len(order.allowed)), called)
    if recipe.trend.published_headline and published.any():
        return fit_scorer(samples, replace(order, allowed=published), int(published.sum()), recipe, device)
    return fit_scorer(samples, order, score_size(order, recipe.trend.score_genes), recipe, device)


def stage_signature(
    samples: StagedSamples, scorer: StageScore, formula: Formula | None, verdict: str, seed: int
) -> Signature:
    stage = samples.stage

    def rho(x: Array) -> float:
        return float(spearman(stage.values, stage_scores(scorer.model, x)))

    # The inputs are centred, so a typical value is zero.
    dropout = dropout_cost(rho, scorer.x, 0, seed)
    panel = panel_of(scorer.x, scorer.places, scorer.strength, dropout)
    return export_signature(samples.cohort, stage, verdict, scorer.normaliser, panel, scorer.model, formula=formula)


def stage_heatmap(samples: StagedSamples, scorer: StageScore, headline: pd.DataFrame) -> Heatmap | None:
    """The score's headline genes, rising ones first, over samples in the order of stage and score."""
    genes = scorer.normaliser.kept[scorer.places]
    shown = np.flatnonzero(np.isin(samples.cohort.genes[genes], headline["gene"]))[:_HEATMAP_GENES]
    if not len(shown):
        return None
    shown = shown[np.argsort(scorer.model.directions[shown] < 0, kind="stable")]
    order = np.lexsort((scorer.x @ scorer.model.directions, samples.stage.codes))
    names = list(samples.cohort.labels[genes[shown]])
    return ordered_heatmap(scorer.x[:, shown], names, order, [samples.stage])
