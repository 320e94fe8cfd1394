"""One signature in several cohorts. Each is scored and judged as it would be alone, and the figures are pooled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from latentsig.analysis.cohorts.members import Member, stacked_outcome
from latentsig.analysis.cohorts.performance import AcrossCohorts, CohortTest, across_cohorts
from latentsig.analysis.common.replicates import without_replicates
from latentsig.analysis.evidence.inputs import ClinicalUse
from latentsig.analysis.evidence.run import pooled_evidence
from latentsig.analysis.predict.inputs import Scoring
from latentsig.analysis.predict.result import Prediction, Validation
from latentsig.analysis.predict.run import predict
from latentsig.core.cohort import Trait
from latentsig.core.errors import naming_cohort
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.signature import GeneWeights, Signature


def _in_cohort(
    model: Signature | GeneWeights,
    member: Member,
    outcome: Trait | None,
    scoring: Scoring,
    recipe: Recipe,
    runner: Runner,
) -> Prediction:
    if outcome is not None:
        outcome = replace(outcome, cohorts=np.zeros(len(outcome.values), np.intp))
    with naming_cohort(member.name):
        request = scoring.request(model, member.cohort, member.clinical, outcome, member.named)
        found = predict(model, member.cohort, request, recipe, runner, member.journal)
    for text in found.cautions:
        member.journal.caution(text)
    return found


def _across(
    by_name: dict[str, Prediction], outcome_name: str, use: ClinicalUse
) -> tuple[Validation, AcrossCohorts] | None:
    checked = {name: found.validation for name, found in by_name.items() if found.validation}
    if not checked:
        return None
    outcome = stacked_outcome([one.outcome for one in checked.values()], outcome_name)
    tests = [CohortTest(name, one.performance, one.diagnostics) for name, one in checked.items()]
    across = across_cohorts(outcome, tests)
    table = across.table.assign(
        scored_by=[by_name[name].scored_by for name in checked],
        coverage=[by_name[name].coverage for name in checked],
        random_panels_as_good=[
            one.random_panels.share_as_good if one.random_panels else np.nan for one in checked.values()
        ],
    )
    by_cohort = {name: one.evidence for name, one in checked.items()}
    evidence = pooled_evidence(by_cohort, without_replicates(outcome), across.diagnostics.decision, use)
    return Validation(outcome, across.performance, across.diagnostics, None, evidence), replace(across, table=table)


def _gene_table(predictions: Sequence[Prediction]) -> pd.DataFrame:
    """A gene counts as found if every cohort has it."""
    times = np.sum([found.genes["found"] for found in predictions], axis=0)
    return predictions[0].genes.drop(columns="matched").assign(found=times == len(predictions), cohorts=times)


def predict_across(
    model: Signature | GeneWeights,
    members: Sequence[Member],
    outcomes: dict[str, Trait],
    overlap: pd.DataFrame | None,
    scoring: Scoring,
    recipe: Recipe,
    runner: Runner,
) -> Prediction:
    """`outcomes` are by cohort. One that has none is only scored."""
    by_name = {one.name: _in_cohort(model, one, outcomes.get(one.name), scoring, recipe, runner) for one in members}
    scores = pd.concat([found.scores.assign(cohort=name) for name, found in by_name.items()], ignore_index=True)
    scores.insert(1, "cohort", scores.pop("cohort"))
    scored_by = pd.Series([found.scored_by for found in by_name.values()]).mode()[0]
    alike = [found for found in by_name.values() if found.scored_by == scored_by]
    pooled = _across(by_name, next(iter(outcomes.values())).name, scoring.use) if outcomes else None
    validation, across = pooled or (None, None)
    return Prediction(
        scores=scores,
        genes=_gene_table(alike),
        model=model,
        scored_by=scored_by,
        adapted=any(found.adapted for found in by_name.values()),
        controls=sum(found.controls for found in by_name.values()),
        threshold=next((found.threshold for found in by_name.values() if found.threshold is not None), None),
        formula_cuts=alike[0].formula_cuts if len({found.formula_cuts for found in alike}) == 1 else (),
        validation=validation,
        horizon=next((found.horizon for found in by_name.values() if found.horizon), None),
        across=across,
        overlap=overlap,
    )
