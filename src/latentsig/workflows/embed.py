"""Latent units without an outcome: training, tuning, and how far the units can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array, LazyRows, Matrix, blocks, even_rows
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.fitted import Encoder
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner, checkpoint
from latentsig.core.recipe import Recipe
from latentsig.core.results.units import Embedding
from latentsig.core.seeds import derive, generator
from latentsig.models.dae import denoiser_encoder, denoiser_job
from latentsig.models.encoding import encode
from latentsig.models.training import Job, Trained, train, train_together
from latentsig.models.vae import COLLAPSED_BELOW, vae_encoder, vae_job, vae_posterior
from latentsig.preprocess.normalise import MOST_FITTED, fit_normaliser, most_variable, normalise
from latentsig.stats.basics import basis_of, correlation
from latentsig.stats.structure import adjusted_rand, best_match, clusters, principal_axes
from latentsig.workflows.associate import associate
from latentsig.workflows.heatmaps import clustered_heatmap
from latentsig.workflows.space import latent_of, require_units

_FEWEST_SAMPLES = 6
_MOST_CELLS_IN_MEMORY = 1 << 26


@dataclass(frozen=True)
class _Inputs:
    """What the network sees of some rows. `sample` is an even selection of them, in memory."""

    genes: Array
    data: Matrix
    sample: Array
    held_out: Array | None


def _inputs(cohort: Cohort, rows: Array, held_out: Array | None, recipe: Recipe) -> _Inputs:
    fitted, x = fit_normaliser(cohort.values, rows, cohort.scale, recipe.preprocess)
    probe = normalise(fitted, cohort.values, rows[even_rows(len(rows), MOST_FITTED)]) if x is None else x
    columns = most_variable(fitted, probe, recipe.autoencoder.genes)
    sample = probe.take(columns, axis=1)
    data: Matrix = LazyRows(
        (len(rows), len(columns)), lambda at: normalise(fitted, cohort.values, rows[at], columns=columns)
    )
    if len(rows) * len(columns) <= _MOST_CELLS_IN_MEMORY or x is not None:
        data = data[:] if x is None else sample
    tested = None if held_out is None else normalise(fitted, cohort.values, held_out, columns=columns)
    return _Inputs(fitted.kept[columns], data, sample, tested)


def _split_inputs(cohort: Cohort, recipe: Recipe, split: int) -> _Inputs:
    """A random split of the patients, with normalisation fitted on the larger part alone."""
    rows = even_rows(len(cohort.samples), MOST_FITTED)
    patients = generator(recipe.seed, "split", split).permutation(np.unique(cohort.groups[rows]))
    held = np.isin(cohort.groups[rows], patients[: max(1, round(recipe.tuning.held_out * len(patients)))])
    return _inputs(cohort, rows[~held], rows[held], recipe)


def _job(model: str, data: Matrix, recipe: Recipe, seed: int, held_out: Array | None = None) -> Job:
    return (
        vae_job(data, recipe.vae, seed, held_out)
        if model == "vae"
        else denoiser_job(data, recipe.autoencoder, seed, held_out)
    )


def _encoder(model: str, job: Job, trained: Trained, recipe: Recipe, x: Array) -> tuple[Encoder, Array]:
    """The encoder and its gene weights. A deep encoder has none of its own, and gets each gene's correlation."""
    if model == "dae":
        return denoiser_encoder(job, trained, recipe.autoencoder.activation)
    encoder = vae_encoder(job, trained)
    return encoder, correlation(x, encode(encoder, x))


def _train_one(device: str, job: Job) -> Trained:
    checkpoint()
    return train(job, device)


def _train_all(jobs: Sequence[Job], runner: Runner, label: str) -> list[Trained]:
    if runner.device == "gpu" and all(isinstance(job.data, np.ndarray) for job in jobs):
        return train_together(jobs, runner.device)
    return runner.map(_train_one, runner.device, jobs, label)


def _settings(model: str, units: float, rate: float, corruption: float, epochs: float) -> dict[str, float]:
    """A point of the grid as recipe changes, with the caps that would override it lifted."""
    training = {"training.rate": rate, "training.epochs": epochs, "training.min_steps": 0, "training.max_steps": 0}
    own = {"latent": units} if model == "vae" else {"units": units, "corruption": corruption, "samples_per_unit": 0}
    return {f"{'vae' if model == 'vae' else 'autoencoder'}.{name}": value for name, value in (own | training).items()}


def _tune(cohort: Cohort, model: str, recipe: Recipe, runner: Runner) -> tuple[pd.DataFrame, Recipe]:
    """The grid's mean losses over repeated splits, and the recipe with the lowest held-out loss. One run to the most
    epochs passes through all the shorter ones."""
    grid = recipe.tuning
    points = list(product(grid.units, grid.rates, grid.corruptions if model == "dae" else [0.0]))
    recipes, curves = [recipe.changed(_settings(model, *point, max(grid.epochs))) for point in points], []
    for split in range(grid.splits):
        given = _split_inputs(cohort, recipe, split)
        jobs = [_job(model, given.data, one, derive(recipe.seed, "tuning", split), given.held_out) for one in recipes]
        curves.append([one.curves for one in _train_all(jobs, runner, f"Tuning, split {split + 1} of {grid.splits}")])
    means = np.mean(curves, axis=0)
    rows = [(*point, epochs, *means[i, epochs - 1]) for i, point in enumerate(points) for epochs in grid.epochs]
    best = min(rows, key=lambda row: row[-1])
    table = pd.DataFrame(rows, columns=["units", "rate", "corruption", "epochs", "training_loss", "held_out_loss"])
    return table, recipe.changed(_settings(model, *best[:4]))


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
    tuning, recipe = _tune(cohort, model, recipe, runner) if tune else (None, recipe)
    split = _split_inputs(cohort, recipe, 0)
    given = _inputs(cohort, np.arange(len(cohort.samples)), None, recipe)
    seeds, x = [derive(recipe.seed, "embed", i) for i in range(1 + recipe.tuning.seeds)], given.sample
    jobs = [_job(model, given.data, recipe, seeds[0]), *(_job(model, x, recipe, seed) for seed in seeds[1:])]
    *trained, watched = _train_all(
        [*jobs, _job(model, split.data, recipe, seeds[0], split.held_out)], runner, "Training"
    )
    (encoder, weights), *others = (_encoder(model, job, one, recipe, x) for job, one in zip(jobs, trained, strict=True))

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
