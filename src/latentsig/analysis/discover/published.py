"""The dAsthma paper's own evaluation. Its features were chosen on the samples that then test them, so it is
optimistic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.analysis.common.latent import TrainingData
from latentsig.analysis.common.outcomes import TASKS, fit_panel, score, targets_of
from latentsig.analysis.discover.baselines import feature_sets
from latentsig.analysis.discover.fit import FittedSignature
from latentsig.analysis.discover.study import Study
from latentsig.core.arrays import Array
from latentsig.core.parallel import Runner, checkpoint
from latentsig.core.seeds import derive, generator
from latentsig.models.predictor import predict


@dataclass(frozen=True)
class _Trial:
    features: str
    columns: Array | None
    repeat: int
    seed: int


def _pooled_score(shared: tuple[Study, list[Array], dict[str, Array]], trial: _Trial) -> float:
    checkpoint()
    study, folds, sets = shared
    x = sets[trial.features] if trial.columns is None else sets[trial.features][:, trial.columns]
    predictions = np.empty(targets_of(study.outcome).shape)
    for fold in np.unique(folds[trial.repeat]):
        test = folds[trial.repeat] == fold
        predictions[test] = predict(fit_panel(x[~test], study.outcome.take(~test), study.recipe, trial.seed), x[test])
    return score(study.outcome, predictions)


def paper_style(
    study: Study, view: TrainingData, fit: FittedSignature, folds: list[Array], runner: Runner
) -> pd.DataFrame:
    """One row a trial: each feature set on each repeat, and each random set on one repeat."""
    settings, seed = study.recipe.evaluation, study.recipe.seed
    sets = {name: x for name, x in feature_sets(view, fit, view.x, settings.differential_q).items() if x.shape[1]}
    trials = [_Trial(name, None, r, derive(seed, "paper", r)) for name in sets for r in range(len(folds))]
    random = generator(seed, "paper")
    for index in range(settings.random_panels):
        genes = random.choice(view.x.shape[1], len(fit.genes), replace=False)
        trials.append(_Trial("random genes", genes, index % len(folds), derive(seed, "paper", index)))
    scores = runner.map(
        _pooled_score, (study, folds, sets | {"random genes": view.x}), trials, "The paper's evaluation"
    )
    return pd.DataFrame({"features": [trial.features for trial in trials], TASKS[study.outcome.kind].metric: scores})
