"""Scoring new samples with a saved signature, and judging the scores where outcomes are known."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from latentsig.analysis.common.covariates import counting_patients_once
from latentsig.analysis.common.diagnostics import calibrated, called_levels, diagnose, score_columns
from latentsig.analysis.common.export import fingerprints
from latentsig.analysis.common.outcomes import TASKS, fit_panel, score, shortage, split
from latentsig.analysis.common.performance import Null
from latentsig.analysis.common.sample_qc import find_patients, overview
from latentsig.analysis.predict.alignment import (
    FAR,
    Aligned,
    adapted_inputs,
    align,
    require_whole_profiles,
    stored_inputs,
)
from latentsig.analysis.predict.result import Prediction, Validation
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.fitted import StageModel
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.core.signature import Signature
from latentsig.models import predictor
from latentsig.models.ordinal import stage_probabilities, stage_scores
from latentsig.preprocess.normalise import fit_and_normalise, normalise
from latentsig.stats.basics import exceedance, mean_by
from latentsig.stats.metrics import bootstrap_interval

COVERAGE_FLOOR = 0.5
_FEWEST_TO_COMPARE = 6


def _coverage(signature: Signature, aligned: Aligned, cohort: Cohort) -> tuple[Array, Array]:
    """Which panel genes are measured at all, and each sample's share of the importance."""
    seen = ~np.isnan(aligned.values[:, signature.panel.places])
    found, importance = np.asarray(seen.any(axis=0)), signature.panel.importance
    if importance[found].sum() < COVERAGE_FLOOR:
        raise InputError(
            f"{cohort.source} has {found.sum()} of the signature's {len(found)} genes, with"
            f" {importance[found].sum():.0%} of its importance; the floor is {COVERAGE_FLOOR:.0%}. Missing:"
            f" {examples(signature.genes[~found])}. Give --annotation if the ids are probes, or discover again with"
            " --measured-in this file."
        )
    return found, np.minimum(seen @ importance, 1).round(6)


def _apply(signature: Signature, x: Array) -> Array:
    model = signature.model
    return stage_scores(model, x)[:, None] if isinstance(model, StageModel) else predictor.predict(model, x)


def _calls(signature: Signature, predictions: Array) -> Array | None:
    """The level that each prediction stands for."""
    if isinstance(signature.model, StageModel):
        return stage_probabilities(predictions[:, 0], signature.model.cuts).argmax(axis=1)
    levels = len(signature.levels)
    return called_levels(signature.kind, levels, predictions, signature.threshold) if levels else None


def _with_patients(cohort: Cohort, outcome: Trait, others: Sequence[Trait], recipe: Recipe, journal: Journal) -> Cohort:
    if len(cohort.samples) < _FEWEST_TO_COMPARE:
        journal.decide(cohort.describe_patients())
        return cohort
    return find_patients(cohort, overview(cohort, recipe.preprocess), others, outcome, journal).cohort


def _panel_scores(shared: tuple[Cohort, Trait, Array, int, Recipe], fold: int) -> list[float]:
    cohort, outcome, fold_of, size, recipe = shared
    train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
    fitted, x = fit_and_normalise(cohort.values, train, cohort.scale, recipe.preprocess.gene_wise())
    test_x, random, scores = normalise(fitted, cohort.values, test), generator(recipe.seed, "panels"), []
    priority = np.empty(len(cohort.genes))
    for index in range(recipe.evaluation.random_panels):
        # The same genes in every fold, as far as each fold keeps them.
        genes = np.argpartition(random.random(out=priority)[fitted.kept], min(size, x.shape[1]) - 1)[:size]
        model = fit_panel(x[:, genes], outcome.take(train), recipe, recipe.seed + index)
        scores.append(score(outcome.take(test), predictor.predict(model, test_x[:, genes])))
    return scores


def _random_panels(
    cohort: Cohort, outcome: Trait, size: int, observed: float, recipe: Recipe, runner: Runner
) -> Null | None:
    folds = recipe.evaluation.folds
    if not recipe.evaluation.random_panels or shortage(outcome, cohort.groups, folds):
        return None
    fold_of = split(outcome, cohort.groups, folds, generator(recipe.seed, "folds"))
    values = np.mean(
        runner.map(_panel_scores, (cohort, outcome, fold_of, size, recipe), range(folds), "Random panels"), axis=0
    )
    return Null(observed, values, exceedance(observed, values))


def _validate(
    signature: Signature,
    cohort: Cohort,
    outcome: Trait,
    predictions: Array,
    recipe: Recipe,
    runner: Runner,
) -> Validation:
    if len(outcome.values) < 2 or np.ptp(outcome.values) == 0 or not np.isfinite(score(outcome, predictions)):
        raise InputError(
            f'{cohort.sheet}: "{outcome.name}" does not vary among the {len(outcome.values)} samples that have it and'
            " were not in the training set, so performance is undefined. Leave out --outcome to get scores only."
        )
    # Each patient counts once, with the mean of their samples' scores.
    first, means = mean_by(np.column_stack([cohort.groups, outcome.values]), predictions)
    patients = outcome.take(first)
    value = score(patients, means)
    interval = bootstrap_interval(
        lambda rows: score(patients.take(rows), means[rows]), cohort.groups[first], generator(recipe.seed, "bootstrap")
    )
    thresholds = None if signature.threshold is None else np.full(len(means), signature.threshold)
    outcome = counting_patients_once(outcome, cohort.groups)
    return Validation(
        outcome,
        TASKS[outcome.kind].performance(patients, value, *interval),
        diagnose(patients, means, _calls(signature, means), thresholds),
        _random_panels(cohort, outcome, len(signature.genes), value, recipe, runner),
    )


def _caution(journal: Journal, samples: Array, flags: Array, finding: str) -> None:
    if flags.any():
        journal.caution(f"{flags.sum()} of {len(flags)} sample(s) {finding}: {examples(samples[flags])}.")


def _say_batches(signature: Signature, batch: Trait | None, journal: Journal) -> None:
    known = signature.reference.batches
    if known and batch is None:
        journal.decide(
            f"Training corrected the batches {examples(known)}. Without --batch, these samples are not corrected."
        )
    elif batch is not None and (unseen := [level for level in batch.levels if level not in known]):
        journal.decide(f"Training never saw the batch {examples(unseen)}, whose samples are not corrected.")


def predict(
    signature: Signature,
    cohort: Cohort,
    outcome: Trait | None,
    others: Sequence[Trait],
    batch: Trait | None,
    adapt: bool | None,
    recipe: Recipe,
    runner: Runner,
    journal: Journal,
) -> Prediction:
    """With `adapt` None, the cohort is adapted if it plainly needs to be. `others` may name its patients."""
    aligned, panel = align(signature, cohort), signature.panel
    found, coverage = _coverage(signature, aligned, cohort)
    mismatch = aligned.mismatch
    adapted = bool(adapt or (mismatch and adapt is None))
    require_whole_profiles(aligned, cohort, adapted)
    if mismatch and adapt is False:
        raise InputError(
            f"{cohort.source} is on another scale or platform than the signature: {mismatch}. "
            "Use --adapt, which standardises each gene within this cohort, without its outcomes."
        )
    if adapted:
        journal.decide(
            "Each gene was standardised within the new cohort, so scores assume a case mix like the training one's."
        )
    x = (
        adapted_inputs(signature, aligned, cohort, recipe.preprocess)
        if adapted
        else stored_inputs(signature, aligned, batch)
    )
    predictions = _apply(signature, x)
    calls = _calls(signature, predictions)

    hashes = fingerprints(aligned.values[:, signature.fingerprint_places])
    trained_on = np.isin(hashes, signature.fingerprints)
    _caution(journal, cohort.samples, trained_on, "were in the training set, so their scores prove nothing")
    _caution(journal, cohort.samples, coverage < COVERAGE_FLOOR, "lack most of the signature's genes")
    _caution(journal, cohort.samples, (aligned.distances > FAR) & (not adapted), "are far from the training data")
    if not adapted:
        _say_batches(signature, batch, journal)
    if signature.verdict in ("none", "confounded", "untested"):
        journal.caution(
            f'The analysis that made this signature ended in "{signature.verdict}": its scores are not validated.'
        )

    columns = {"sample": cohort.samples, **score_columns(signature.levels, predictions)}
    if signature.calibration:
        columns["probability"] = calibrated(predictions[:, 0], signature.calibration)
    if calls is not None:
        columns["predicted"] = np.array(signature.levels, object)[calls]
    validation = None
    rows = np.empty(0, np.intp)
    if outcome is not None:
        rows = outcome.known[~np.isin(cohort.groups, cohort.groups[trained_on])[outcome.known]]
        if not len(rows):
            journal.caution("No performance is given: every sample with an outcome comes from a training patient.")
    if outcome is not None and len(rows):
        tested = _with_patients(cohort.take(rows), outcome.take(rows), [c.take(rows) for c in others], recipe, journal)
        validation = _validate(signature, tested, outcome.take(rows), predictions[rows], recipe, runner)
    else:
        journal.decide(f"{len(cohort.samples):,} sample(s) were scored.")
    matched = [",".join(cohort.genes[aligned.places[place]]) for place in panel.places]
    genes = {"gene": signature.genes, "symbol": signature.symbols, "matched": matched, "found": found}
    return Prediction(
        scores=pd.DataFrame(columns | {"coverage": coverage, "in_training": trained_on}),
        genes=pd.DataFrame(genes | {"importance": panel.importance, "cost_if_missing": panel.cost}),
        model=signature,
        coverage=float(min(1, panel.importance[found].sum())),
        expected_loss=float(panel.cost[~found].sum()),
        adapted=adapted,
        validation=validation,
    )
