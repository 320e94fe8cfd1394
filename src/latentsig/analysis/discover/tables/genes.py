"""Tables of the final model's genes."""

import numpy as np
import pandas as pd
import scipy

from latentsig.analysis.common.heatmaps import Heatmap, ordered_heatmap
from latentsig.analysis.common.outcomes import kind_of, targets_of
from latentsig.analysis.common.replicates import by_patient
from latentsig.analysis.discover.candidates import TrainingSet, moderated_tests
from latentsig.analysis.discover.cross_validation import CrossValidation
from latentsig.analysis.discover.fit import FittedSignature
from latentsig.analysis.evidence.expression import GeneValues, normalised_values
from latentsig.analysis.programs.latent import TrainingData, without_units
from latentsig.core.arrays import Array, largest
from latentsig.core.cohort import Cohort, Trait
from latentsig.stats.basics import basis_of, correlation, false_discovery_rate, unit_columns
from latentsig.stats.effect_sizes import log_hazard_ratios
from latentsig.stats.likelihood import finite_ratios
from latentsig.stats.meta import Z_95

_SUBSTITUTES = 3
_HEATMAP_GENES = 50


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


def _slopes_and_p(data: TrainingData, outcome: Trait) -> tuple[Array, Array, Array]:
    """Targets x genes of effects and of half their 95% intervals, and each gene's p. A patient counts once."""
    patients, x = by_patient(outcome, data.x[:])
    if patients.event is not None:
        found = log_hazard_ratios(x, patients.values, patients.event)
        errors = np.sqrt(found.variances)
        return (
            found.effects[None],
            Z_95 * errors[None],
            np.nan_to_num(2 * scipy.special.ndtr(-np.abs(found.effects / errors)), nan=1),
        )
    targets = targets_of(patients)
    tests = moderated_tests(without_units(data.latent_space.normaliser, x), basis_of(targets))
    centred = targets - targets.mean(axis=0)
    squares = np.maximum((centred**2).sum(axis=0), 1e-30)[:, None]
    slopes = centred.T.astype(np.float32) @ x * data.latent_space.normaliser.spread / squares
    margins = scipy.special.stdtrit(tests.df, 0.975) * np.sqrt(tests.variances / squares)
    return slopes, margins, scipy.special.fdtrc(tests.terms, tests.df, tests.f)


def effect_table(data: TrainingData, outcome: Trait, genes: Array) -> pd.DataFrame:
    """For these columns of the normalised matrix: the log2 change, or for survival the hazard ratio for one SD, with
    its interval and its q among all genes. Of several classes, it is the one that stands out most, against the rest."""
    effects, margins, p = _slopes_and_p(data, outcome)
    kind = kind_of(outcome)
    chosen = data.x.take(genes, axis=1)
    target = np.abs(correlation(chosen, kind.targets(outcome))).argmax(axis=1)
    values = effects[target, genes] + np.outer([0, -1, 1], margins[target, genes])
    effect, low, high = values if outcome.event is None else finite_ratios(values)
    words = [kind.effect_words(outcome, own, rises) for own, rises in zip(target, values[0] > 0, strict=True)]
    return pd.DataFrame(
        {"effect": effect, "low": low, "high": high, "q": false_discovery_rate(p)[genes], "in_words": words}
    )


def _drawn_against(outcome: Trait) -> Trait:
    """What a gene's expression is shown by. A censored time has no place on an axis, so survival goes by the event."""
    if outcome.event is None:
        return outcome
    return Trait("outcome", "binary", outcome.event.astype(float), ("no event", "event"))


def signature_heatmap(cohort: Cohort, data: TrainingData, genes: Array, outcome: Trait, scores: Array) -> Heatmap:
    """Genes in the order of their link with the score, over samples in the order of their level and their `scores`."""
    x = data.x.take(genes[:_HEATMAP_GENES], axis=1)
    names = cohort.labels[data.latent_space.normaliser.kept[genes[:_HEATMAP_GENES]]]
    kind = kind_of(outcome)
    links = correlation(x, kind.targets(outcome))
    rows = np.lexsort((-links.max(axis=1), links.argmax(axis=1)))
    order = np.lexsort((scores, outcome.values) if outcome.event is None else (scores,))
    sidebars = [_drawn_against(outcome), Trait("score", "continuous", scores)]
    return ordered_heatmap(x[:, rows], list(names[rows]), order, sidebars)


def listed_gene_values(
    cohort: Cohort, data: TrainingData, first: list[Array], fit: FittedSignature, outcome: Trait
) -> GeneValues:
    """The `first` genes, then the candidates, then all others from the strongest."""
    f = fit.ranked.tests.f
    columns = pd.unique(np.concatenate([*first, fit.ranked.candidates, largest(f, len(f))]))
    return normalised_values(cohort, _drawn_against(outcome), data.latent_space.normaliser, data.x, columns)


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
