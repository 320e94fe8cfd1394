"""False discovery rate and power of `trend`: in simulation, and on real cohorts with disease stages shuffled."""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks import simulate
from benchmarks.cohorts import DATA, STAGED
from latentsig.analysis.cohorts.family import gather_family
from latentsig.analysis.cohorts.genes import with_common_names
from latentsig.analysis.cohorts.members import Member
from latentsig.analysis.common.inputs import NamedColumns
from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.common.outcomes.ordered import OrderedOutcome
from latentsig.analysis.trend.gene_tests import shapes_of
from latentsig.analysis.trend.held_out import validate_held_out
from latentsig.analysis.trend.pooled import StagedCohorts, pooled_shapes, validate_left_out
from latentsig.analysis.trend.published import published_calls
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import load_recipe
from latentsig.io.cohorts import read_cohort
from latentsig.io.samples.columns import Clinical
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
    recipe = load_recipe()
    every = np.ones(len(shapes), bool)
    tested = shapes_of(comparison, every, recipe)
    claims = {name: simulate.claims(means) for name, (means, _) in simulate.SHAPES.items()}
    truth = pd.DataFrame(claims).T.loc[shapes]
    truth["published"] = truth["progressive"]
    passed = pd.DataFrame(tested.q <= recipe.trend.alpha, tested.genes, LABELS)
    passed = passed.reindex(range(len(shapes)), fill_value=False)
    passed["published"] = published_calls(comparison, every, recipe).calls != 0
    found = {}
    for label in passed:
        false_calls = passed[label].to_numpy() & ~truth[label].to_numpy()
        found[label] = false_calls.sum() / max(1, passed[label].sum())
    for label in ("progressive", "published"):
        found[f"power {label}"] = passed[label][shapes == "strict"].mean()
    return found


def shuffled_run(comparison, seed):
    """Seed 0 leaves the stages as they are."""
    values = comparison.levels.values.copy()
    recipe = load_recipe().changed({"seed": seed})
    if seed:
        values[values > 0] = np.random.default_rng(seed).permutation(values[values > 0])
    shuffled = replace(comparison, levels=replace(comparison.levels, values=values))
    every = np.ones(len(comparison.cohort.genes), bool)
    held_out = validate_held_out(shuffled, every, recipe, "cpu")
    return int((shapes_of(shuffled, every, recipe).labels == "progressive").sum()), held_out.passed


def show_simulated(count):
    rows = {}
    for design in simulate.DESIGNS:
        for name, scenario in SCENARIOS.items():
            runs = Runner().map(simulated_run, {"design": design, **scenario}, range(count), name)
            rows[design, name] = pd.DataFrame(runs).mean()
    print((100 * pd.DataFrame(rows).T).round(1).to_string())


def show_shuffled(count):
    for name, task in STAGED.items():
        real, *runs = Runner().map(shuffled_run, Comparison(*task.read(OrderedOutcome.name)), range(count + 1), name)
        calls = sum(genes > 0 for genes, _ in runs)
        passes = sum(passed for _, passed in runs)
        print(f"{name}: {real[0]} progressive; of {count} shuffles, {calls} have a call and {passes} pass validation")


def shuffled_across(cohorts, seed):
    """Whether any gene is called, and whether the validation passes, with disease stages shuffled within cohorts."""
    random = np.random.default_rng(seed)
    outcomes = []
    for outcome in cohorts.outcomes:
        values = outcome.values.copy()
        values[values > 0] = random.permutation(values[values > 0])
        outcomes.append(replace(outcome, values=values))
    recipe = load_recipe()
    staged = StagedCohorts.of(replace(cohorts, outcomes=outcomes), "stage", recipe, Runner(1))
    every = np.ones(len(staged.cohort.genes), bool)
    tested, _ = pooled_shapes(staged, every, recipe)
    return (tested.labels == "progressive").any(), validate_left_out(staged, every, recipe).passed


def show_pooled(count):
    task = STAGED["bladder"]
    members = []
    outcomes = []
    for name in pd.read_csv(DATA / task.folder / "cohorts.tsv", sep="\t")["name"]:
        cohort = read_cohort(*replace(task, cohort=name).files, Journal())
        clinical = Clinical.of(cohort, Journal())
        members.append(Member(name, cohort, clinical, NamedColumns()))
        outcomes.append(clinical.levels(task.column, task.levels.split(","), OrderedOutcome.name, all_present=False))
    cohorts = gather_family(with_common_names(members), outcomes, load_recipe().preprocess, Runner(), Journal())
    calls, passes = np.sum(Runner().map(shuffled_across, cohorts, range(count), "pooled"), axis=0)
    print(f"bladder, pooled: of {count} shuffles, {calls} have a call and {passes} pass validation")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--shuffles", type=int, default=200)
    given = parser.parse_args()
    if given.runs:
        show_simulated(given.runs)
    if DATA.exists():
        show_shuffled(given.shuffles)
        show_pooled(given.shuffles)


if __name__ == "__main__":
    main()
