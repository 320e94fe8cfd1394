"""Which score each sample gets. The model is for whole profiles like the training data, and the formula for the
rest."""

from dataclasses import dataclass

import numpy as np

from latentsig.analysis.common.distance import root_mean_squares
from latentsig.analysis.predict.alignment import (
    FAR,
    Aligned,
    decide_adaptation,
    lacks_profiles,
    require_enough_to_adapt,
)
from latentsig.analysis.predict.checks import Coverage, caution_shared_shift, require_coverage, require_formula
from latentsig.analysis.predict.formula import AppliedFormula, is_lopsided
from latentsig.analysis.predict.inputs import Request
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.signature import COVERAGE_FLOOR, Signature

# Below this share of its importance, the model yields to a formula that has more of its own genes.
_GOOD_COVERAGE = 0.8
_LOPSIDED = "the case mix seems far from the training one, which standardising the cohort would erase"


@dataclass(frozen=True)
class Choice:
    """`by_formula` marks the samples that the formula scores. If `adapted`, the cohort is standardised first."""

    by_formula: Array
    adapted: bool


@dataclass(frozen=True)
class NewCohort:
    """A cohort as each of the two scores sees it."""

    signature: Signature
    cohort: Cohort
    aligned: Aligned
    coverage: Coverage
    applied: AppliedFormula | None

    def everyone(self, by_formula: bool, adapted: bool = False) -> Choice:
        return Choice(np.full(len(self.cohort.samples), by_formula), adapted)


def _the_model(found: NewCohort, adapt: bool | None, journal: Journal) -> Choice:
    require_coverage(found.signature, found.coverage, found.applied, found.cohort)
    adapted = decide_adaptation(found.aligned, found.cohort, adapt, journal)
    if adapted and found.applied and is_lopsided(found.applied):
        journal.caution(f"The model's calls may be wrong: {_LOPSIDED}.")
    return found.everyone(by_formula=False, adapted=adapted)


def _the_formula(found: NewCohort, reason: str, journal: Journal, adapted: bool = False) -> Choice:
    journal.decide(f"The samples were scored by the formula, because {reason}.")
    if adapted:
        journal.decide("The cohort's mean is aligned with the training mean, so calls assume a similar case mix.")
    return found.everyone(by_formula=True, adapted=adapted)


def _against_the_model(found: NewCohort, applied: AppliedFormula, adapted: bool) -> str | None:
    """Why the model can score none of this cohort, if it cannot."""
    if found.signature.cohorts and not adapted:
        return "that is the score which was tested on cohorts left out"
    aligned = found.aligned
    model_share = found.signature.panel.importance[found.coverage.found].sum()
    formula_share = applied.coverage.max()
    if lacks_profiles(aligned, found.cohort, adapted) or (aligned.targeted and formula_share > model_share + 1e-6):
        return "this is a panel of few genes, not a whole profile"
    if model_share < min(_GOOD_COVERAGE, formula_share):
        return f"genes with {1 - model_share:.0%} of the model's importance are missing"
    if aligned.other_scale and not adapted:
        return f"this cohort is on another scale: {aligned.other_scale}"
    return None


def _adapting(found: NewCohort, applied: AppliedFormula, asked: bool, journal: Journal) -> Choice:
    require_enough_to_adapt(found.cohort)
    if is_lopsided(applied):
        journal.decide(
            f"The samples were scored by the formula, because {_LOPSIDED}. If the mix is like that of training, give"
            " --score model; --controls would resolve the doubt."
        )
        return found.everyone(by_formula=True)
    reason = "--score says so" if asked else _against_the_model(found, applied, adapted=True)
    if reason:
        return _the_formula(found, reason, journal, adapted=True)
    journal.decide("The samples were scored by the model, because --adapt brings this cohort to the training levels.")
    return _the_model(found, True, journal)


def _sample_by_sample(found: NewCohort, applied: AppliedFormula, journal: Journal) -> Choice:
    aligned = found.aligned
    envelope = found.signature.reference.envelope
    limit = np.inf if envelope is None else envelope.limit
    shifted = (root_mean_squares(aligned.stable_departures) > limit) | (aligned.distances > FAR)
    by_formula = shifted | (found.coverage.by_sample < COVERAGE_FLOOR)
    causes = []
    if (by_formula & shifted).any():
        causes.append("lie further from the training levels than training samples do, as in another laboratory")
    if (by_formula & ~shifted).any():
        causes.append("lack most of the model's genes")
    reason = f"these profiles {', or '.join(causes)}"
    if by_formula.all():
        return _the_formula(found, reason, journal)
    if by_formula.any():
        journal.decide(
            f"{by_formula.sum()} of {len(by_formula)} samples are scored by the formula, because {reason}:"
            f" {examples(found.cohort.samples[by_formula])}. The model scores the rest; --score chooses one for all."
        )
    else:
        journal.decide("The samples were scored by the model, because these profiles are like the training data.")
    caution_shared_shift(found.signature, aligned.stable_departures[~by_formula], journal)
    return Choice(by_formula, adapted=False)


def choose_score(found: NewCohort, request: Request, journal: Journal) -> Choice:
    applied = found.applied
    anchored = request.controls is not None
    if request.score == "model" and anchored:
        raise InputError("--controls anchors the formula, so it does not go with --score model. Leave one of them out.")
    if found.signature.cohorts and not request.adapt:
        if request.score == "model":
            raise InputError(
                "This signature comes from several cohorts, so its model takes only genes that are standardised"
                " within theirs. Add --adapt, or leave out --score."
            )
        applied = require_formula(found.signature, applied, found.cohort)
    if request.score == "formula" or anchored:
        applied = require_formula(found.signature, applied, found.cohort)
        if request.adapt:
            return _adapting(found, applied, True, journal)
        return _the_formula(found, "--controls anchors it" if anchored else "--score says so", journal)
    if request.score == "model" or applied is None or not applied.scored.any():
        return _the_model(found, request.adapt, journal)
    if request.adapt:
        return _adapting(found, applied, False, journal)
    if reason := _against_the_model(found, applied, adapted=False):
        return _the_formula(found, reason, journal)
    return _sample_by_sample(found, applied, journal)
