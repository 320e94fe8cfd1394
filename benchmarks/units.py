"""How well units recur and match pathways, beside PCA, ICA and varimax, with equal genes and units.

No method sees a gene set. Usage: python -m benchmarks.units [--seed N]
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from sklearn.decomposition import FastICA
from threadpoolctl import threadpool_limits

from benchmarks.unit_pairs import DEVELOPED_ON, OTHERS, pathways, reactome_among, read_pair, recurring_programs
from latentsig.analysis.programs.denoisers import denoiser_refit
from latentsig.core.recipe import load_recipe
from latentsig.stats.structure import principal_axes, varimax

# Halves and ICA's start are drawn anew for each.
SEEDS = 3
VARIANTS = {
    "latentsig": {},
    "its start, untrained": {"sparse.epochs": 0},
    "no threshold": {"sparse.threshold": 0},
    "no masking": {"corruption": 0},
    "no surplus of components": {"sparse.surplus": 1},
    "no normal scores": {"sparse.normal_scores": False},
    "all genes count alike": {"sparse.focus": 0},
    "dense tanh autoencoder": {"activation": "tanh"},
}


def pca(x, units, _seed):
    return principal_axes(x, units)[0]


def ica(x, units, seed):
    return FastICA(units, random_state=seed, max_iter=500).fit_transform(pca(x, units, seed).astype(float))


def rotated(x, units, _seed):
    axes, shares = principal_axes(x, units)
    return varimax(axes * shares**0.25, most_steps=500)


def ours(changes):
    def fit(x, units, seed):
        recipe = load_recipe().changed({"seed": seed} | {f"autoencoder.{key}": value for key, value in changes.items()})
        return denoiser_refit(recipe, units, "cpu")(x, "benchmark")

    return fit


METHODS = {"PCA": pca, "FastICA": ica, "varimax": rotated} | {name: ours(changes) for name, changes in VARIANTS.items()}


def measured(pair, seed):
    sets = reactome_among(pair.genes)
    rows = {}
    for name, method in METHODS.items():
        fits = [method(x, pair.units, seed) for x in pair.sides]
        rows[name] = {"programs": recurring_programs(*fits), "pathways": np.mean([pathways(fit, sets) for fit in fits])}
    return pd.DataFrame(rows).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2028)
    seed = parser.parse_args().seed
    warnings.simplefilter("ignore")
    with threadpool_limits(1, "blas"):
        found = {}
        for name, cohorts in (DEVELOPED_ON | OTHERS).items():
            found[name] = sum(measured(read_pair(cohorts, own), own) for own in range(seed, seed + SEEDS)) / SEEDS
    for measure in ("programs", "pathways"):
        table = pd.DataFrame({name: own[measure] for name, own in found.items()})
        means = {"developed on": table[list(DEVELOPED_ON)].mean(axis=1), "others": table[list(OTHERS)].mean(axis=1)}
        table = table.assign(**means, all=table.mean(axis=1))
        print(f"\n{measure}\n{table.round(1).to_string()}")
        print(f"latentsig over FastICA: {table['all']['latentsig'] / table['all']['FastICA']:.2f}")


if __name__ == "__main__":
    main()
