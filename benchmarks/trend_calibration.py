"""False discovery rate and power of `trend`: in simulation, and on real cohorts with disease stages shuffled."""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks import simulate
from benchmarks.cohorts import DATA, STAGED
from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.trend.gene_tests import published_calls, shapes_of
from latentsig.analysis.trend.stage_score import validate_held_out
from latentsig.core.parallel import Runner
from latentsig.core.recipe import load_recipe
from latentsig.stats.monotone import LABELS

SCENARIOS = {
    "plain": {},
    **{f"stage {k} twice the SD": {"wider": k} for k in range(4)},
    "paired normals": {"patients": "normals"},
    "all paired": {"patients": "all"},
    "all paired, stage 3 twice the SD": {"patients": "all", "wider": 3},
    "negative-binomial counts": {"counts": True},
}


def simulated_run(scenario, seed):
    """Each label's false discovery proportion, and the power of `progressive` and of the published filter."""
    comparison, shapes = simulate.staged(seed=seed, **scenario)
    recipe, every = load_recipe(), np.ones(len(shapes), bool)
    tested = shapes_of(comparison, every, recipe)
    truth = pd.DataFrame({name: simulate.claims(means) for name, (means, _) in simulate.SHAPES.items()}).T.loc[shapes]
    passed = pd.DataFrame(tested.q <= recipe.trend.alpha, tested.genes, LABELS).reindex(
        range(len(shapes)), fill_value=False
    )
    passed["published"], truth["published"] = (
        published_calls(comparison, every, recipe).calls != 0,
        truth["progressive"],
    )
    found = {
        label: (passed[label].to_numpy() & ~truth[label].to_numpy()).sum() / max(1, passed[label].sum())
        for label in passed
    }
    return found | {
        f"power {label}": passed[label][shapes == "strict"].mean() for label in ("progressive", "published")
    }


def shuffled_run(comparison, seed):
    """Seed 0 leaves the stages as they are."""
    values, recipe = comparison.levels.values.copy(), load_recipe().changed({"seed": seed})
    if seed:
        values[values > 0] = np.random.default_rng(seed).permutation(values[values > 0])
    shuffled, every = (
        replace(comparison, levels=replace(comparison.levels, values=values)),
        np.ones(len(comparison.cohort.genes), bool),
    )
    held_out = validate_held_out(shuffled, every, recipe, "cpu")
    return int((shapes_of(shuffled, every, recipe).labels == "progressive").sum()), held_out.passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--shuffles", type=int, default=200)
    given, rows = parser.parse_args(), {}
    for design in simulate.DESIGNS if given.runs else ():
        for name, scenario in SCENARIOS.items():
            runs = Runner().map(simulated_run, {"design": design, **scenario}, range(given.runs), name)
            rows[design, name] = pd.DataFrame(runs).mean()
    print((100 * pd.DataFrame(rows).T).round(1).to_string())
    for name, task in STAGED.items() if DATA.exists() else ():
        real, *runs = Runner().map(shuffled_run, Comparison(*task.read("ordered")), range(given.shuffles + 1), name)
        calls, passes = (sum(bool(run[i]) for run in runs) for i in (0, 1))
        print(
            f"{name}: {real[0]} progressive; of {len(runs)} shuffles, {calls} have a call and {passes} pass validation"
        )


if __name__ == "__main__":
    main()
