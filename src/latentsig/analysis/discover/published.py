"""The dAsthma paper's own evaluation. Its features were chosen on the samples that then test them, so it is
optimistic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.analysis.common.outcomes import kind_of, metric_of, targets_of
from latentsig.analysis.common.panels import draw_panels, fit_panel
from latentsig.analysis.discover.fit import FittedSignature
from latentsig.analysis.discover.study import Study
from latentsig.analysis.programs.latent import TrainingData
from latentsig.core.arrays import Array, Rows
from latentsig.core.parallel import Runner, checkpoint
from latentsig.core.seeds import derive, generator
from latentsig.models.predictor import predict

_RANDOM = "random genes"


def feature_sets(data: TrainingData, fit: FittedSignature, x: Rows, q: float) -> dict[str, Array]:
    """The paper's five feature sets, for rows `x` that were normalised as `data` were. A set may be empty."""
    latent = data.latent_space.latent
    units = latent.units(x)
    return {
        "variable units": units[:, latent.usable],
        "kept units": units[:, fit.ranked.units],
        "candidate genes": x.take(fit.ranked.candidates, axis=1),
        "signature genes": x.take(fit.genes, axis=1),
        "differential genes": x.take(fit.ranked.tests.under(q), axis=1),
    }


@dataclass(frozen=True)
class _Trial:
    features: str
    columns: Array | None
    repeat: int
    seed: int


def _pooled_metric(shared: tuple[Study, list[Array], dict[str, Array]], trial: _Trial) -> float:
    checkpoint()
    study, partitions, sets = shared
    x = sets[trial.features]
    if trial.columns is not None:
        x = x[:, trial.columns]
    fold_of = partitions[trial.repeat]
    predictions = np.empty(targets_of(study.outcome).shape)
    for fold in np.unique(fold_of):
        test = fold_of == fold
        model = fit_panel(x[~test], study.outcome.take(~test), study.recipe, trial.seed)
        predictions[test] = predict(model, x[test])
    return metric_of(study.outcome, predictions)


def paper_style(
    study: Study, data: TrainingData, fit: FittedSignature, partitions: list[Array], runner: Runner
) -> pd.DataFrame | None:
    """One row a trial: each feature set on each repeat, and each random set on one repeat. As in the paper, the random
    sets are not matched. None unless the recipe asks for it."""
    settings = study.recipe.evaluation
    if not settings.paper_style:
        return None
    seed = study.recipe.seed
    sets = {name: x for name, x in feature_sets(data, fit, data.x, settings.differential_q).items() if x.shape[1]}
    trials = []
    for name in sets:
        trials += [_Trial(name, None, repeat, derive(seed, "paper", repeat)) for repeat in range(len(partitions))]
    every_gene = np.arange(data.x.shape[1])
    panels = draw_panels(fit.genes, every_gene, settings.random_panels, generator(seed, "paper"), matched_on=None)
    for index, genes in enumerate(panels):
        trials.append(_Trial(_RANDOM, genes, index % len(partitions), derive(seed, "paper", index)))
    sets[_RANDOM] = data.x[:]
    metrics = runner.map(_pooled_metric, (study, partitions, sets), trials, "The paper's evaluation")
    return pd.DataFrame({"features": [trial.features for trial in trials], kind_of(study.outcome).metric: metrics})
