"""Tables of the final model's genes."""

import numpy as np
import pandas as pd

from latentsig.analysis.common.outcomes import targets_of
from latentsig.analysis.discover.cross_validation import FoldResult
from latentsig.analysis.discover.fit import FittedSignature, TrainingSet
from latentsig.core.arrays import Array, largest
from latentsig.core.cohort import Cohort, Trait
from latentsig.stats.basics import correlation, unit_columns

_SUBSTITUTES = 3


def _directions(x: Array, outcome: Trait) -> Array:
    """`up` or `down` with the outcome; the risk that goes with more of the gene; among several classes, the one in
    which the gene is highest."""
    r = correlation(x, targets_of(outcome))
    if outcome.kind == "classes":
        return np.array([f"up in {level}" for level in outcome.levels], object)[r.argmax(axis=1)]
    if outcome.kind == "survival":
        return np.where(r[:, 0] < 0, "lower risk", "higher risk")
    return np.where(r[:, 0] < 0, "down", "up")


def candidate_table(
    cohort: Cohort, training: TrainingSet, fit: FittedSignature, outcome: Trait, folds: list[FoldResult]
) -> pd.DataFrame:
    """All candidates, best first. Stability is the share of folds whose own signature has the gene."""
    view, ranked = training.view, fit.ranked
    genes = view.space.normaliser.kept[ranked.candidates]
    chosen = np.bincount(np.concatenate([fold.genes for fold in folds]), minlength=len(cohort.genes))
    sources = dict(zip(view.space.latent.names[ranked.units], ranked.by_unit, strict=True)) | {"t": ranked.by_t}
    member = np.array([np.isin(ranked.candidates, listed) for listed in sources.values()]).T
    return cohort.gene_table(genes).assign(
        importance=ranked.importance,
        direction=_directions(view.x[:, ranked.candidates], outcome),
        stability=chosen[genes] / len(folds),
        source=[",".join(np.array(list(sources))[flags]) for flags in member],
    )


def substitute_table(cohort: Cohort, training: TrainingSet, fit: FittedSignature) -> pd.DataFrame:
    """For each signature gene, the other genes that follow it most closely."""
    view, kept = training.view, training.view.space.normaliser.kept
    r = unit_columns(view.x[:, fit.genes]).T @ view.x / np.sqrt(np.maximum(view.squares, 1e-30))
    others = np.setdiff1d(np.flatnonzero(training.eligible), fit.genes)
    best = np.array([others[largest(np.abs(row[others]), _SUBSTITUTES)] for row in r])
    return cohort.gene_table(kept[np.repeat(fit.genes, best.shape[1])]).assign(
        substitute=cohort.genes[kept[best.ravel()]],
        substitute_symbol=cohort.symbols[kept[best.ravel()]],
        correlation=np.take_along_axis(r, best, 1).ravel().clip(-1, 1),
    )
