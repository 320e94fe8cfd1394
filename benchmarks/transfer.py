"""Signatures in other cohorts of their family, beside the peers: trained on one cohort, and on all but the one that
tests. Then the formula inside one cohort.

Usage: python -m benchmarks.transfer [--seed N] [--only transfer|pooled|within]
"""

import argparse
import warnings
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

import latentsig
from benchmarks.cohorts import DATA, TUNED_ON
from benchmarks.transfer_peers import PEERS, Labelled
from latentsig.analysis.discover.design import design_study
from latentsig.analysis.discover.final import fit_final
from latentsig.analysis.discover.formula.fit import fit_formula
from latentsig.analysis.discover.inputs import Question
from latentsig.analysis.discover.interpretation import Knowledge
from latentsig.analysis.discover.run import discover
from latentsig.analysis.predict.inputs import Request
from latentsig.analysis.predict.run import predict
from latentsig.core.cohort import is_logged
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.io.cohorts import read_cohort
from latentsig.io.samples.columns import Clinical
from latentsig.io.samples.outcome import read_outcome
from latentsig.stats.metrics import auroc

FAMILIES = {"tuberculosis": ("tb", "not_active,active"), "melanoma": ("response", None), "bladder": ("invasion", None)}
# Two-colour ratios, for which no method can make a call on one sample.
LEFT_OUT = ("GSE1827",)
FEWEST_A_CLASS = 12
CONTROLS = 5
CONTROL_DRAWS = 20
WAYS = {
    "model or formula, by default": {},
    "--adapt (needs the test cohort)": {"adapt": True},
    "--adapt --score model": {"adapt": True, "score": "model"},
}
ABLATIONS = {
    "no allowance for platforms": {"platform_variance": 0.0},
    "without the programs": {"program_prior": 0.0},
    "abundance not matched": {"abundance_penalty": 0.0},
    "correlations ignored": {"correlation": 0.0},
    "without the model's genes": {"from_model": 0},
    "weak genes and zeros allowed": {"min_count": 0.0, "weakest": 0.0, "prefer_coding": False, "max_gaps": 1.0},
    "cut at the midpoint": {"cut_to_midpoint": 1.0},
    "10 genes": {"genes": 10},
    "50 genes": {"genes": 50},
}


POOLED_ABLATIONS = {
    "every gene's level equally doubted": {"offset_prior": 1e6, "shared_offset": 0.0},
    "no allowance for laboratories": {"offset_weight": 0.0, "shared_offset": 0.0},
    "without the programs": {"program_prior": 0.0},
    "offsets' covariance ignored": {"shared_offset": 0.0},
    "50 genes": {"genes": 50},
}


def files_of(name, key):
    folder = DATA / "families" / name / key
    return folder / "expression.tsv.gz", folder / "samples.tsv"


def read_family(name):
    """Each cohort's samples that have the outcome, on the genes that the family shares, with that outcome."""
    keys = [path.name for path in sorted((DATA / "families" / name).iterdir()) if path.is_dir()]
    cohorts = {key: read_cohort(*files_of(name, key), Journal()) for key in keys if key not in LEFT_OUT}
    shared = reduce(np.intersect1d, [cohort.genes for cohort in cohorts.values()])
    family = {}
    for key, cohort in cohorts.items():
        outcome = read_outcome(Clinical.of(cohort, Journal()), *FAMILIES[name])
        columns = np.searchsorted(cohort.genes, shared)
        narrowed = replace(cohort, values=cohort.values[:, columns], genes=shared, symbols=cohort.symbols[columns])
        family[key] = narrowed.take(outcome.known), outcome.take(outcome.known)
    return family


def plain_logs(cohort):
    """What the peers get: logs, with counts as counts a million and gaps at each gene's mean."""
    x = cohort.values.astype(float)
    if cohort.scale == "counts":
        x *= 1e6 / np.nansum(x, axis=1, keepdims=True)
    if not is_logged(cohort.scale):
        x = np.log2(np.maximum(x, 0) + 1)
    return np.where(np.isnan(x), np.ma.masked_invalid(x).mean(axis=0).filled(np.nanmean(x)), x)


def judged(cases, scores, called):
    return {"auroc": auroc(cases, scores), "calls": (called[cases].mean() + 1 - called[~cases].mean()) / 2}


def scored(model, cohort, recipe, **options):
    scores = predict(model, cohort, Request(**options), recipe, Runner(1), Journal()).scores
    return scores.assign(called=scores["predicted"] == model.levels[1])


def with_controls(model, cohort, cases, recipe):
    """The mean over draws of the controls, judged on the other samples."""
    random = np.random.default_rng(recipe.seed)
    draws = []
    for _ in range(CONTROL_DRAWS):
        controls = np.isin(np.arange(len(cases)), random.choice(np.flatnonzero(~cases), CONTROLS, replace=False))
        rest = scored(model, cohort, recipe, controls=controls)[~controls]
        draws.append(judged(cases[~controls], rest["formula"].to_numpy(), rest["called"].to_numpy()))
    return pd.DataFrame(draws).mean().to_dict()


def our_rows(model, cohort, cases, recipe):
    """Without controls or adapting no score depends on another, so each sample is as if scored alone."""
    alone = scored(model, cohort, recipe, score="formula")
    rows = {"formula": judged(cases, alone["formula"].to_numpy(), alone["called"].to_numpy())}
    rows["formula, five controls"] = with_controls(model, cohort, cases, recipe)
    for name, options in WAYS.items():
        scores = scored(model, cohort, recipe, **options)
        rows[name] = judged(cases, scores["score"].to_numpy(), scores["called"].to_numpy())
    return rows


def trust_row(model, cohort, cases, recipe):
    scores = scored(model, cohort, recipe, score="formula")
    right = scores["called"] == cases
    firm = scores["confidence"] == "firm"
    row = {
        "left to the formula": (scored(model, cohort, recipe)["scored_by"] == "formula").mean(),
        "flagged": (scores["flag"] != "").mean(),
        "firm": firm.mean(),
        "right if firm": right[firm].mean(),
        "right if borderline": right[~firm].mean(),
    }
    if cases.sum() >= 10:
        only_cases = cohort.take(np.flatnonzero(cases))
        row["cases called, --adapt, mixed"] = scored(model, cohort, recipe, adapt=True)["called"][cases].mean()
        row["cases called, --adapt, only cases"] = scored(model, only_cases, recipe, adapt=True)["called"].mean()
        standardised = scored(model, only_cases, recipe, adapt=True, score="model")
        row["the same, --score model"] = standardised["called"].mean()
    return row


def ablated(cohort, outcome, recipe):
    study = design_study(cohort, Question(outcome), recipe, "cpu", Journal()).study
    training, scores = fit_final(study, None, Journal())
    formulas = {}
    for name, changes in ABLATIONS.items():
        changed = replace(study, recipe=recipe.changed({f"formula.{key}": value for key, value in changes.items()}))
        settings = changed.recipe.formula
        data = changed.formula_data(training, np.arange(len(study.groups)))
        formulas[f"formula: {name}"] = fit_formula(data, study.outcome, scores.signature, settings)
    return formulas


def pairs_of(family, key, recipe):
    """For each test cohort: every method's figures, and how far the formula's calls could be trusted."""
    cohort, outcome = family[key]
    model = discover(cohort, Question(outcome), Knowledge((), None), recipe, Runner(), Journal()).model
    formulas = ablated(cohort, outcome, recipe)
    for other, (test, truth) in family.items():
        if other == key:
            continue
        cases = truth.values == 1
        rows = our_rows(model, test, cases, recipe)
        for name, peer in PEERS.items():
            scores = peer([Labelled(plain_logs(cohort), outcome.values == 1)], plain_logs(test))
            rows[name] = judged(cases, scores, scores > 0)
        for name, formula in formulas.items():
            scores = formula.predict(
                [replace(formula.data.raw[0], values=test.values, rows=np.arange(len(cases)), scale=test.scale)]
            )
            rows[name] = judged(cases, scores[:, 0], scores[:, 0] > model.threshold)
        yield pd.DataFrame(rows).T, trust_row(model, test, cases, recipe)


def transfer(recipe):
    recipe = recipe.changed({"evaluation.permutations": 0, "evaluation.random_panels": 0, "evaluation.repeats": 2})
    figures = {}
    trust = {}
    for name in FAMILIES:
        family = read_family(name)
        large = [key for key, (_, outcome) in family.items() if min(outcome.counts.values()) >= FEWEST_A_CLASS]
        tables, rows = zip(*(pair for key in large for pair in pairs_of(family, key, recipe)), strict=True)
        figures[name] = sum(tables) / len(tables)
        trust[name] = pd.DataFrame(rows).mean()
        print(f"{name}: {len(large)} training cohort(s), {len(tables)} pairs", flush=True)
    figures["mean"] = sum(figures.values()) / len(figures)
    print(pd.concat(figures, axis=1).round(3).to_string())
    print(pd.DataFrame(trust).assign(mean=lambda table: table.mean(axis=1)).round(2).to_string(), flush=True)


def as_given(family):
    """The cohorts as `discover` takes them."""
    return {
        key: {
            "expression": pd.DataFrame(cohort.values.T, cohort.genes, cohort.samples),
            "samples": cohort.clinical.rename_axis("id"),
            "scale": cohort.scale,
        }
        for key, (cohort, _) in family.items()
    }


def pooled_search(name, cohorts, recipe):
    outcome, levels = FAMILIES[name]
    return latentsig.discover(cohorts=cohorts, outcome=outcome, levels=levels, recipe=recipe, sets={}, quiet=True)


def left_out_rows(name, family, key, recipe):
    """The signature is saved without the cohort ever having been read, and `predict` scores it."""
    test, truth = family[key]
    cases = truth.values == 1
    others = {other: pair for other, pair in family.items() if other != key}
    rows = our_rows(pooled_search(name, as_given(others), recipe).model, test, cases, recipe)
    del rows["model or formula, by default"]
    training = [Labelled(plain_logs(cohort), outcome.values == 1) for cohort, outcome in others.values()]
    for peer_name, peer in PEERS.items():
        scores = peer(training, plain_logs(test))
        rows[peer_name] = judged(cases, scores, scores > 0)
    return pd.DataFrame(rows).T


def own_figures(name, cohorts, recipe):
    table = pooled_search(name, cohorts, recipe).by_cohort
    return {"auroc": table["value"].mean(), "calls": table["balanced_accuracy"].mean()}


def pooled(recipe):
    recipe = recipe.changed({"evaluation.permutations": 0, "evaluation.random_panels": 0})
    figures = {}
    for name in FAMILIES:
        family = read_family(name)
        outside = sum(left_out_rows(name, family, key, recipe) for key in family) / len(family)
        files = {key: files_of(name, key) for key in family}
        own = {
            "by_cohort.tsv": own_figures(name, as_given(family), recipe),
            "by_cohort.tsv, every gene of every cohort": own_figures(name, files, recipe),
        }
        for title, changes in POOLED_ABLATIONS.items():
            changed = recipe.changed({f"formula.{key}": value for key, value in changes.items()})
            own[f"by_cohort.tsv: {title}"] = own_figures(name, as_given(family), changed)
        figures[name] = pd.concat([outside, pd.DataFrame(own).T])
        print(f"{name}: {len(family)} cohorts, each left out", flush=True)
    figures["mean"] = sum(figures.values()) / len(figures)
    print(pd.concat(figures, axis=1).round(3).to_string(), flush=True)


def within(recipe):
    columns = {}
    for name, task in TUNED_ON.items():
        found = latentsig.discover(*task.files, **task.options, recipe=recipe, random_panels=0, quiet=True)
        columns[name] = {
            "model": found.performance.value,
            "formula": found.formula.performance.value,
            "formula, shuffled labels": found.formula.permutation.values.mean(),
        }
    print(pd.DataFrame(columns).assign(mean=lambda table: table.mean(axis=1)).round(3).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2028)
    parser.add_argument("--only", choices=("transfer", "pooled", "within"))
    arguments = parser.parse_args()
    recipe = latentsig.load_recipe().changed({"seed": arguments.seed})
    warnings.simplefilter("ignore", FutureWarning)
    for part in (transfer, pooled, within):
        if arguments.only in (None, part.__name__):
            part(recipe)


if __name__ == "__main__":
    main()
