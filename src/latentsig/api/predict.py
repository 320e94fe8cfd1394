"""`predict`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from latentsig.analysis.predict import run as workflow
from latentsig.analysis.predict.alignment import likely_scale
from latentsig.analysis.predict.result import Prediction
from latentsig.api.columns import batch_of, other_columns, patient_outcome
from latentsig.api.findings import prediction_findings
from latentsig.api.result import Result, write_back
from latentsig.api.run import started
from latentsig.api.types import Expression, TableSource
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError
from latentsig.core.signature import Signature
from latentsig.io.cohorts import Where
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.samples.outcome import read_outcome
from latentsig.io.signature.file import load_signature, signature_path
from latentsig.io.text.files import PathName, record
from latentsig.report.page import Page
from latentsig.report.predict import predict_page


@dataclass(frozen=True, repr=False, eq=False)
class PredictResult(Result, Prediction):
    """`scores` for new samples, the signature's `coverage` there and, given outcomes, its `validation`."""

    def _page(self) -> Page:
        return predict_page(self)

    def _findings(self) -> dict[str, Any]:
        return prediction_findings(self)

    def to_anndata(self, data: Any, key: str = "latentsig") -> None:
        """Write the scores to `data.obsm[key]`."""
        write_back(data, key, self.scores.set_index("sample"))


def outcome_for(model: Signature, clinical: Clinical, column: str, levels: Names, event: str | None) -> Trait:
    """A new cohort's outcome in the signature's terms. `levels` stand, in order, for the signature's own."""
    if (model.kind == "survival") != bool(event):
        raise InputError(
            f"The signature's outcome is {model.kind}. Give --event with a survival signature, and only then."
        )
    if not model.levels:
        return read_outcome(clinical, column, levels, event, None if event else "continuous")
    asked = listed(levels) or list(model.levels)
    if set(asked) <= set(model.levels):
        # Its own names mean what they meant in training, in any order, and a new cohort may lack some.
        trait = clinical.levels(column, model.levels, model.kind, all_present=False)
        return replace(
            trait, values=np.where(np.isin(trait.codes, [*map(model.levels.index, asked)]), trait.values, np.nan)
        )
    if len(asked) != len(model.levels):
        raise InputError(
            f"--levels names {len(asked)} levels; the signature has {', '.join(model.levels)}. Name one for each, in"
            " that order."
        )
    return clinical.levels(column, asked, model.kind)


def predict(
    signature: PathName | Signature,
    expr: Expression,
    samples: TableSource | None = None,
    *,
    outcome: str | None = None,
    levels: Names = None,
    event: str | None = None,
    adapt: bool = False,
    batch: str | None = None,
    random_panels: int | None = None,
    id_column: str | None = None,
    missing: Names = None,
    where: Where = None,
    group: str | None = None,
    scale: str | None = None,
    annotation: TableSource | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> PredictResult:
    """Score samples with a saved signature, or with the `model` of a result.

    The keywords are the options of `latentsig predict`. Without `adapt`, no score depends on the other samples.
    """
    with started("predict", locals(), {"evaluation.random_panels": random_panels}) as call:
        call.require("outcome", "levels", "event", "random_panels", "missing")
        call.forbid("batch", "adapt", "the new cohort is standardised as a whole")
        run = call.run
        model = (
            signature
            if isinstance(signature, Signature)
            else load_signature(record(signature_path(signature), run.journal))
        )
        if batch and not model.reference.batches:
            raise InputError("--batch applies the batch means of training, and this signature has none. Leave it out.")
        cohort, clinical = call.cohort(likely_scale=likely_scale(model))
        known, others = None, tuple[Trait, ...]()
        if outcome:
            known = patient_outcome(cohort, clinical, outcome_for(model, clinical, outcome, levels, event), call.given)
            others = other_columns(cohort, clinical, known, call.given)
        found = workflow.predict(
            model, cohort, known, others, batch_of(clinical, batch), adapt, run.recipe, run.runner, run.journal
        )
        return call.finish(PredictResult, found)
