"""Latent units without an outcome, and how far they can be trusted."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from latentsig.analysis.associate.run import associate
from latentsig.analysis.common.heatmaps import clustered_heatmap
from latentsig.analysis.common.latent import latent_of, require_units
from latentsig.analysis.embed.result import Embedding
from latentsig.analysis.embed.training import encoder_of, inputs_of, job_of, split_inputs, train_all
from latentsig.analysis.embed.tuning import tune_recipe
from latentsig.core.arrays import Array, blocks
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive
from latentsig.models.encoding import encode
from latentsig.models.vae import COLLAPSED_BELOW, vae_posterior
from latentsig.preprocess.levelling import LEVELLED
from latentsig.stats.basics import basis_of, correlation
from latentsig.stats.structure import adjusted_rand, best_match, clusters, principal_axes

_FEWEST_SAMPLES = 6


def _explained(x: Array, units: Array) -> float:
    """The share of the inputs' variance that a linear map from the units recovers."""
    centred = x - x.mean(axis=0)
    return float(((basis_of(units).T.astype(x.dtype) @ centred) ** 2).sum() / (centred**2).sum())


def _agreement(spaces: dict[str, Array], traits: Sequence[Trait]) -> pd.DataFrame:
    """How far clusters match each label, when there are as many of them as it has levels."""
    rows = []
    for trait in (trait for trait in traits if 2 <= len(np.unique(trait.values[trait.known])) <= 12):
        codes = np.unique(trait.values[trait.known], return_inverse=True)[1]
        rows.append(
            (trait.name, *(adjusted_rand(codes, clusters(x[trait.known], codes.max() + 1)) for x in spaces.values()))
        )
    return pd.DataFrame(rows, columns=["trait", *spaces])


def embed(
    cohort: Cohort,
    model: str,
    tune: bool,
    traits: Sequence[Trait],
    count: int,
    recipe: Recipe,
    runner: Runner,
    journal: Journal,
) -> Embedding:
    if len(set(cohort.groups)) < _FEWEST_SAMPLES:
        raise InputError(
            f"{cohort.source}: {len(set(cohort.groups))} patients are too few to embed. Give {_FEWEST_SAMPLES} or more."
        )
    if model == "vae":
        recipe = recipe.changed(
            {"preprocess.standardise": True, "preprocess.min_max": False, "autoencoder.loss": "squared"}
        )
    tuning, recipe = tune_recipe(cohort, model, recipe, runner) if tune else (None, recipe)
    split = split_inputs(cohort, recipe, 0)
    given = inputs_of(cohort, np.arange(len(cohort.samples)), None, recipe)
    if given.levelled:
        journal.decide(LEVELLED)
    seeds, x = [derive(recipe.seed, "embed", i) for i in range(1 + recipe.tuning.seeds)], given.sample
    jobs = [job_of(model, given.data, recipe, seeds[0]), *(job_of(model, x, recipe, seed) for seed in seeds[1:])]
    *trained, watched = train_all(
        [*jobs, job_of(model, split.data, recipe, seeds[0], split.held_out)], runner, "Training"
    )
    (encoder, weights), *others = (
        encoder_of(model, job, one, recipe, x) for job, one in zip(jobs, trained, strict=True)
    )

    # Few VAE dimensions carry information, and showing which is the point, so all are kept.
    settings = (
        recipe.units if model == "dae" else recipe.changed({"units.min_variance": 0, "units.merge_above": 1}).units
    )
    latent = latent_of(np.arange(x.shape[1]), encoder, weights, x, settings)
    require_units(latent.variances, settings)
    axes, _ = principal_axes(x, max(2, len(latent.usable)))
    parts = [
        (latent.units(block), block @ axes)
        for rows in blocks(len(cohort.samples), len(given.genes), 1 << 23)
        for block in [given.data[rows]]
    ]
    every, components = (np.vstack(arrays) for arrays in zip(*parts, strict=True))
    index, names, on_sample = pd.Index(cohort.samples, name="sample"), latent.names, latent.units(x)
    units = pd.DataFrame(every, index, names)
    usable = units.iloc[:, latent.usable]

    summary = pd.DataFrame({"unit": names, "variance": latent.variances, "kept": np.isin(names, usable.columns)})
    summary["redundancy"] = np.abs(correlation(on_sample, on_sample) - np.eye(len(names))).max(axis=1)
    summary["stability"] = np.mean([best_match(on_sample, encode(other, x)) for other, _ in others], axis=0)
    if model == "vae":
        summary["divergence"] = vae_posterior(jobs[0], trained[0], x)[2].mean(axis=0)
    collapsed = model == "vae" and bool(summary["divergence"].sum() < COLLAPSED_BELOW)
    if collapsed:
        journal.caution("The VAE's posterior collapsed to its prior, so its units say little. Train for more epochs.")
    return Embedding(
        model=model,
        scale=cohort.scale,
        levelled=given.levelled,
        traits=tuple(traits),
        recipe=recipe,
        units=units,
        weights=cohort.gene_table(given.genes)[["gene"]].join(pd.DataFrame(latent.weights, columns=names)),
        unit_summary=summary,
        losses=pd.DataFrame(
            watched.curves, pd.RangeIndex(1, len(watched.curves) + 1, name="epoch"), ["training", "held_out"]
        ),
        tuning=tuning,
        components=pd.DataFrame(components, index, [f"PC{i + 1}" for i in range(axes.shape[1])]),
        plane=(usable @ principal_axes(usable.to_numpy(), 2)[0]).rename(columns=lambda i: f"Axis {i + 1}"),
        explained={
            "units": _explained(x, on_sample[:, latent.usable]),
            "components": _explained(x, x @ axes[:, : usable.shape[1]]),
        },
        clusters=pd.DataFrame({"sample": cohort.samples, "cluster": clusters(usable.to_numpy(), count)}),
        agreement=_agreement({"units": usable.to_numpy(), "components": components}, traits),
        heatmap=clustered_heatmap(usable, traits),
        associated=associate(usable, traits, cohort.groups, recipe.units.min_correlation) if traits else None,
        collapsed=collapsed,
    )
