"""Accuracy beside the usual methods on identical folds, with ablations, and the stability of the chosen genes.

Every method gets the same in-fold normalisation. Usage: python -m benchmarks.accuracy [--seed N]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import ElasticNet

from benchmarks.cohorts import NOT_TUNED_ON, TUNED_ON
from benchmarks.measure import in_r
from latentsig.analysis.common.outcomes import metric_of
from latentsig.analysis.discover.baselines import lasso_baseline
from latentsig.analysis.discover.cross_validation import repeated_folds
from latentsig.analysis.discover.design import design_study
from latentsig.analysis.discover.fit import fit_signature
from latentsig.analysis.discover.inputs import Question
from latentsig.analysis.discover.programs import memberships
from latentsig.analysis.discover.study import Fold, Split
from latentsig.analysis.programs.latent import with_components
from latentsig.core.arrays import largest
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import load_recipe
from latentsig.core.seeds import derive, generator
from latentsig.models.forest import Growth, fit_forest, predict_forest
from latentsig.models.linear import standardise
from latentsig.stats.basics import basis_of, correlation
from latentsig.stats.resampling import assign_folds

VARIANTS = {
    "latentsig": {},
    "latentsig, 20 genes": {"ranking.genes": 20},
    "without the autoencoder": {"candidates.per_unit": 0},
    "the autoencoder's candidates alone": {"candidates.by_t": 0},
    "without the elastic net": {"ranking.net_weight": 0},
    "without the plain effects": {"ranking.effect_weight": 0},
    "without the ridge model": {"prediction.linear_share": 0},
    "3,000 ranking trees, whole bags": {"ranking.trees": 3000, "ranking.bag": 0, "prediction.bag": 0},
}


def r_rivals(fold):
    fitted = fold.training.data.latent_space.normaliser
    x = fold.training.data.x * fitted.spread + fitted.centre
    test = fold.test_x * fitted.spread + fitted.centre
    return in_r("rivals", x=x, y=fold.train_outcome.values, test=test)


def elastic_net_forest(fold):
    x = fold.training.data.x
    y = fold.train_outcome.values
    z = standardise(x)[0]
    target = standardise(y[:, None])[0][:, 0]
    l1_share = 0.05
    penalty = 0.1 * np.abs(z.T @ target).max() / len(y) / l1_share
    net = ElasticNet(penalty, l1_ratio=l1_share, tol=1e-3).fit(z, target)
    top = largest(np.abs(net.coef_), 50)
    return predict_forest(fit_forest(x[:, top], y[:, None], Growth(), 0), fold.test_x[:, top])


def with_programs(fold, fit):
    """Three ways in which the latent units might add accuracy."""
    data = fold.training.data
    outcome = fold.train_outcome
    candidates = fit.ranked.candidates[:300]
    size = len(fit.genes)

    def on(genes, units=slice(0)):
        _, mean, deviation = standardise(data.units)
        sets = ((data.x, data.units), (fold.test_x, data.latent_space.latent.units(fold.test_x)))
        x, test_x = (np.hstack([own[:, genes], 0.7 * ((codes - mean) / deviation)[:, units]]) for own, codes in sets)
        return fit.refit_and_predict(x, outcome, test_x, fold.study.recipe, fold.split.seed)

    programs = memberships(data, candidates)["program"]
    crowded = (programs.groupby(programs).cumcount() >= 4) & (programs != "")
    basis = basis_of(data.units)
    own, shared = (correlation(data.x[:, candidates], y) for y in (outcome.values, basis @ (basis.T @ outcome.values)))
    prior = np.exp(2 * np.sign(own) * shared)
    return {
        "programs as further features": on(fit.genes, slice(None)),
        "programs as a prior on genes": on(candidates[largest(fit.ranked.importance[: len(prior)] * prior, size)]),
        "at most four genes a program": on(candidates[~crowded][:size]),
    }


def fold_scores(study, split):
    fold = Fold.of(study, split)

    def predicted(training, recipe):
        return fit_signature(training, fold.train_outcome, recipe, split.seed).predict(fold.test_x)

    predictions = {name: predicted(fold.training, study.recipe.changed(changes)) for name, changes in VARIANTS.items()}
    components = replace(fold.training, data=with_components(fold.training.data, study.recipe.units))
    predictions["PCA in the autoencoder's place"] = predicted(components, study.recipe)
    predictions |= with_programs(fold, fit_signature(fold.training, fold.train_outcome, study.recipe, split.seed))
    predictions["the report's LASSO"] = lasso_baseline(fold)
    theirs = r_rivals(fold)
    predictions |= {"cv.glmnet": theirs["lasso"][:, None], "limma top 50, ranger": theirs["limma"][:, None]}
    predictions["elastic-net top 50, forest"] = elastic_net_forest(fold)
    return {name: metric_of(fold.test_outcome, values) for name, values in predictions.items()}


def overlaps(study, repeat):
    """The Jaccard index of the genes that two disjoint halves of the patients choose."""
    half = assign_folds(study.outcome.codes, study.groups, 2, generator(study.recipe.seed, "halves", repeat))
    chosen = []
    for side in (0, 1):
        fold = Fold.of(study, Split.of(half == side, repeat))
        theirs = r_rivals(fold)
        kept = fold.training.data.latent_space.normaliser.kept
        ours = fit_signature(fold.training, fold.train_outcome, study.recipe, repeat).genes
        lists = {"latentsig": ours, "cv.glmnet": theirs["lasso_genes"], "limma top 50": theirs["limma_genes"]}
        chosen.append({name: set(kept[genes.astype(int)]) for name, genes in lists.items()})
    first, second = chosen
    return {name: len(first[name] & second[name]) / max(1, len(first[name] | second[name])) for name in first}


def splits_of(study):
    splits = []
    for repeat, fold_of in enumerate(repeated_folds(study)):
        for fold in range(study.recipe.evaluation.folds):
            splits.append(Split.of(fold_of == fold, derive(study.recipe.seed, repeat, fold)))
    return splits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2028)
    recipe = load_recipe().changed({"seed": parser.parse_args().seed})
    for title, tasks in (("Tasks that the defaults were chosen on", TUNED_ON), ("Other tasks", NOT_TUNED_ON)):
        accuracy = {}
        stability = {}
        for name, task in tasks.items():
            cohort, outcome = task.read()
            study = design_study(cohort, Question(outcome), recipe, "cpu", Journal()).study
            accuracy[name] = pd.DataFrame(Runner().map(fold_scores, study, splits_of(study), name)).mean()
            stability[name] = pd.DataFrame(Runner().map(overlaps, study, range(6), name)).mean()
        for what, found in (("mean AUROC", accuracy), ("overlap between halves", stability)):
            table = pd.DataFrame(found)
            print(f"\n{title}: {what}\n{table.assign(mean=table.mean(axis=1)).round(3).to_string()}", flush=True)


if __name__ == "__main__":
    main()
