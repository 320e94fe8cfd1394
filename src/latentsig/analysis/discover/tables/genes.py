"""Tables of the final model's genes."""

import numpy as np
import pandas as pd

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.discover.candidates import TrainingSet
from latentsig.analysis.discover.cross_validation import CrossValidation
from latentsig.analysis.discover.fit import FittedSignature
from latentsig.analysis.programs.latent import TrainingData
from latentsig.core.arrays import largest
from latentsig.core.cohort import Cohort
from latentsig.stats.basics import unit_columns

_SUBSTITUTES = 3


def _sources(data: TrainingData, fit: FittedSignature) -> list[str]:
    """For each candidate, the units that proposed it, and "t" if the moderated t did."""
    ranked = fit.ranked
    names = np.array([*data.latent_space.latent.names[ranked.units], "t"])
    proposed = np.array([np.isin(ranked.candidates, genes) for genes in (*ranked.by_unit, ranked.by_t)])
    return [",".join(names[flags]) for flags in proposed.T]


def candidate_table(
    cohort: Cohort, data: TrainingData, fit: FittedSignature, validation: CrossValidation
) -> pd.DataFrame:
    """All candidates, best first. Stability is the share of folds whose own signature has the gene."""
    outcome = validation.outcome
    candidates = fit.ranked.candidates
    genes = data.latent_space.normaliser.kept[candidates]
    chosen = np.concatenate([fold.genes for fold in validation.folds])
    times_chosen = np.bincount(chosen, minlength=len(cohort.genes))
    return cohort.gene_table(genes).assign(
        importance=fit.ranked.importance,
        direction=kind_of(outcome).directions(data.x.take(candidates, axis=1), outcome),
        stability=times_chosen[genes] / len(validation.folds),
        source=_sources(data, fit),
    )


def substitute_table(cohort: Cohort, training: TrainingSet, fit: FittedSignature) -> pd.DataFrame:
    """For each signature gene, the other genes that follow it most closely."""
    data = training.data
    kept = data.latent_space.normaliser.kept
    r = unit_columns(data.x.take(fit.genes, axis=1)).T @ data.x / np.sqrt(np.maximum(data.squares, 1e-30))
    others = np.setdiff1d(np.flatnonzero(training.eligible), fit.genes)
    best = np.array([others[largest(np.abs(row[others]), _SUBSTITUTES)] for row in r])
    substitutes = kept[best.ravel()]
    return cohort.gene_table(kept[np.repeat(fit.genes, best.shape[1])]).assign(
        substitute=cohort.genes[substitutes],
        substitute_symbol=cohort.symbols[substitutes],
        correlation=np.take_along_axis(r, best, 1).ravel().clip(-1, 1),
    )
