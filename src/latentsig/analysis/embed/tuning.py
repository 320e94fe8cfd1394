"""Choosing an autoencoder's settings by held-out loss."""

from itertools import product

import numpy as np
import pandas as pd

from latentsig.analysis.embed.training import job_of, split_inputs, train_all
from latentsig.core.cohort import Cohort
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive


def _settings(
    model: str, recipe: Recipe, units: float, rate: float, corruption: float, epochs: float
) -> dict[str, float]:
    """A point of the grid as recipe changes, with the caps that would override it lifted."""
    training = {"training.rate": rate, "training.epochs": epochs, "training.min_steps": 0, "training.max_steps": 0}
    if model == "vae":
        section = "vae"
        own = {"latent": units}
    else:
        section = "autoencoder"
        own = {"units": units, "corruption": corruption, "samples_per_unit": 0}
        if recipe.autoencoder.is_sparse:
            training = {"sparse.epochs": epochs, "sparse.max_steps": 0}
    return {f"{section}.{name}": value for name, value in (own | training).items()}


def tune_recipe(cohort: Cohort, model: str, recipe: Recipe, runner: Runner) -> tuple[pd.DataFrame, Recipe]:
    """The grid's mean losses over repeated splits, and the recipe with the lowest held-out loss. One run to the most
    epochs passes through all the shorter ones."""
    grid = recipe.tuning
    corruptions = grid.corruptions if model == "dae" else [0.0]
    rates = [recipe.autoencoder.sparse.rate] if model == "dae" and recipe.autoencoder.is_sparse else grid.rates
    points = list(product(grid.units, rates, corruptions))
    recipes = [recipe.changed(_settings(model, recipe, *point, max(grid.epochs))) for point in points]
    curves = []
    for split in range(grid.splits):
        inputs = split_inputs(cohort, recipe, split)
        seed = derive(recipe.seed, "tuning", split)
        jobs = [job_of(model, inputs.data, candidate, seed, inputs.held_out) for candidate in recipes]
        runs = train_all(jobs, runner, f"Tuning, split {split + 1} of {grid.splits}")
        curves.append([run.curves for run in runs])
    rows = []
    for point, losses in zip(points, np.mean(curves, axis=0), strict=True):
        rows += [(*point, epochs, *losses[epochs - 1]) for epochs in grid.epochs]
    best = min(rows, key=lambda row: row[-1])
    table = pd.DataFrame(rows, columns=["units", "rate", "corruption", "epochs", "training_loss", "held_out_loss"])
    return table, recipe.changed(_settings(model, recipe, *best[:4]))
