"""Scoring new samples with a saved signature, and judging the scores where outcomes are known."""

import numpy as np
import pandas as pd

from latentsig.analysis.common.result import by_output
from latentsig.analysis.predict import checks
from latentsig.analysis.predict.alignment import adapted_inputs, align, stored_inputs
from latentsig.analysis.predict.choice import Choice, NewCohort, choose_score
from latentsig.analysis.predict.formula import (
    Anchor,
    AppliedFormula,
    apply_formula,
    cohort_anchor,
    control_anchor,
    training_anchor,
    unlike_training,
)
from latentsig.analysis.predict.inputs import Request
from latentsig.analysis.predict.published import predict_published
from latentsig.analysis.predict.result import Prediction
from latentsig.analysis.predict.scoring import SampleScores, merged, score_by_formula, score_by_model
from latentsig.analysis.predict.validation import validate, validation_set
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.signature import COVERAGE_FLOOR, GeneWeights, Signature

_UNLIKE = "unlike the training samples"


def _by_model(
    new: NewCohort, choice: Choice, request: Request, recipe: Recipe, journal: Journal
) -> SampleScores | None:
    if choice.by_formula.all():
        return None
    signature = new.signature
    horizon = request.use.horizon
    checks.caution_verdict(signature.verdict, "signature", journal)
    if choice.adapted:
        return score_by_model(signature, adapted_inputs(signature, new.aligned, new.cohort, recipe.preprocess), horizon)
    distances = np.where(choice.by_formula, 0, new.aligned.distances)
    checks.caution_unadapted(signature, distances, new.cohort.samples, request.batch, journal)
    return score_by_model(signature, stored_inputs(signature, new.aligned, request.batch), horizon)


def _anchor(applied: AppliedFormula, choice: Choice, request: Request, cohort: Cohort) -> Anchor:
    if request.controls is not None:
        return control_anchor(applied, request.controls, cohort.source)
    if choice.adapted and applied.scored.any():
        return cohort_anchor(applied)
    return training_anchor(applied)


def _caution_formula(applied: AppliedFormula, anchor: Anchor, request: Request, journal: Journal) -> None:
    checks.caution_verdict(applied.formula.verdict, "formula", journal)
    if request.batch is not None:
        journal.decide("--batch corrects the model's inputs, and not the formula's.")
    if not anchor.absolute:
        whose = "These values are" if applied.centred else "The training values were"
        remedy = "--controls or --adapt" if len(applied.formula.level_means) else "--adapt"
        journal.caution(
            f"{whose} centred, as two-colour ratios and z-scores are, so absolute expression is unknown and the"
            f" formula only ranks the samples. For calls, give {remedy}."
        )


def _gene_table(new: NewCohort, mostly_formula: bool) -> tuple[pd.DataFrame, list[list[int]]]:
    """The genes of the score that most samples get, and the cohort's columns for each."""
    signature = new.signature
    if not mostly_formula or new.applied is None:
        matches = [new.aligned.places[place] for place in signature.panel.places]
        return checks.gene_table(signature, new.aligned, new.cohort, new.coverage), matches
    formula = new.applied.formula
    reference = signature.reference
    matches = [new.aligned.places[place] for place in formula.places]
    genes = reference.genes[formula.places]
    table = GeneWeights("formula", genes, reference.symbols[formula.places], formula.weights, signature.levels)
    return checks.weight_table(table, matches, new.applied.found, new.cohort), matches


def _score_table(
    new: NewCohort, choice: Choice, scored: SampleScores, unlike: Array, in_training: Array
) -> pd.DataFrame:
    table = pd.DataFrame({"sample": new.cohort.samples}).join(scored.columns)
    if new.applied is None:
        return table.assign(coverage=new.coverage.by_sample, in_training=in_training)
    return table.assign(
        coverage=np.where(choice.by_formula, new.applied.coverage, new.coverage.by_sample),
        in_training=in_training,
        **by_output("formula", new.applied.sums, new.signature.levels),
        scored_by=np.where(choice.by_formula, "formula", "model"),
        flag=np.where(unlike, _UNLIKE, ""),
    )


def predict(
    signature: Signature | GeneWeights,
    cohort: Cohort,
    request: Request,
    recipe: Recipe,
    runner: Runner,
    journal: Journal,
) -> Prediction:
    if not isinstance(signature, Signature):
        return predict_published(signature, cohort, request, recipe, runner, journal)
    aligned = align(signature, cohort)
    applied = apply_formula(signature, aligned, cohort)
    new = NewCohort(signature, cohort, aligned, checks.model_coverage(signature, aligned), applied)
    choice = choose_score(new, request, journal)

    mostly_formula = bool(choice.by_formula.mean() > 0.5)
    by_formula = None
    cuts = None
    unlike = np.zeros(len(cohort.samples), bool)
    has_calls = True
    if applied is not None:
        anchor = _anchor(applied, choice, request, cohort)
        unlike = unlike_training(applied, anchor) & applied.scored
        cuts = applied.formula.cuts + anchor.offset[0] if anchor.absolute else None
        if choice.by_formula.any():
            _caution_formula(applied, anchor, request, journal)
            by_formula = score_by_formula(signature, applied, anchor, unlike, request.use.horizon)
            has_calls = anchor.absolute or not mostly_formula
    scored = merged(_by_model(new, choice, request, recipe, journal), by_formula, choice.by_formula)

    in_training = checks.find_training_samples(signature, aligned)
    scores = _score_table(new, choice, scored, unlike, in_training)
    has_score = np.asarray(~np.isnan(scored.predictions).any(axis=1))
    findings = {
        "had been in the training set, and such scores validate nothing": in_training,
        "lacked most of the signature's genes": (scores["coverage"].to_numpy() < COVERAGE_FLOOR) | ~has_score,
        f"looked {_UNLIKE} of every class, and such scores mean little": unlike,
    }
    for finding, flags in findings.items():
        checks.caution_about(journal, cohort.samples, flags, finding)

    genes, matches = _gene_table(new, mostly_formula)
    validation = None
    if tested := validation_set(cohort, request, has_score, in_training, recipe, journal):
        validation = validate(tested, scored, signature if has_calls else None, matches, recipe, runner, journal)
    return Prediction(
        scores=scores,
        genes=genes,
        model=signature,
        scored_by="formula" if mostly_formula else "model",
        adapted=choice.adapted,
        controls=0 if request.controls is None else int(request.controls.sum()),
        threshold=signature.threshold if has_calls else None,
        formula_cuts=() if cuts is None else tuple(cuts.tolist()),
        validation=validation,
        horizon=(request.use.horizon or signature.risk.horizon) if signature.risk and "risk" in scores else None,
    )
