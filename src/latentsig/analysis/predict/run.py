"""Scoring new samples with a saved signature, and judging the scores where outcomes are known."""

from collections.abc import Sequence

from latentsig.analysis.predict.alignment import adapted_inputs, align, decide_adaptation, stored_inputs
from latentsig.analysis.predict.checks import (
    caution_samples,
    caution_unadapted,
    caution_verdict,
    find_training_samples,
    gene_table,
    require_coverage,
)
from latentsig.analysis.predict.result import Prediction
from latentsig.analysis.predict.scoring import apply_model, score_table
from latentsig.analysis.predict.validation import validate, validation_set
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.signature import Signature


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
    aligned = align(signature, cohort)
    coverage = require_coverage(signature, aligned, cohort)
    adapted = decide_adaptation(aligned, cohort, adapt, journal)
    if adapted:
        x = adapted_inputs(signature, aligned, cohort, recipe.preprocess)
    else:
        x = stored_inputs(signature, aligned, batch)
    predictions = apply_model(signature, x)

    in_training = find_training_samples(signature, aligned)
    caution_samples(cohort.samples, in_training, coverage, journal)
    if not adapted:
        caution_unadapted(signature, aligned, cohort.samples, batch, journal)
    caution_verdict(signature, journal)

    validation = None
    if tested := validation_set(cohort, outcome, others, in_training, recipe, journal):
        validation = validate(signature, aligned, tested, predictions, recipe, runner)
    else:
        journal.decide(f"{len(cohort.samples):,} sample(s) were scored.")

    scores = score_table(signature, cohort.samples, predictions)
    return Prediction(
        scores=scores.assign(coverage=coverage.by_sample, in_training=in_training),
        genes=gene_table(signature, aligned, cohort, coverage),
        model=signature,
        coverage=float(min(1, signature.panel.importance[coverage.found].sum())),
        expected_loss=float(signature.panel.cost[~coverage.found].sum()),
        adapted=adapted,
        validation=validation,
    )
