"""`predict`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Excludes, Needs, Option
from latentsig.api.decorators import analysis
from latentsig.api.types import SignatureSource
from latentsig.core.errors import InputError

if TYPE_CHECKING:
    from latentsig.api.run import Run


@analysis
def predict(
    run: Run,
    signature: Annotated[SignatureSource, Option("SIGNATURE")],
    expr: o.Expr,
    samples: o.Samples = None,
    *,
    outcome: o.Column = None,
    levels: Annotated[o.Levels, Needs("outcome")] = None,
    event: Annotated[o.Event, Needs("outcome")] = None,
    adapt: bool = False,
    batch: Annotated[o.Batch, Excludes("adapt", "the new cohort is standardised as a whole")] = None,
    random_panels: Annotated[o.RandomPanels, Needs("outcome")] = None,
    id_column: o.IdColumn = None,
    missing: Annotated[o.Missing, Needs("outcome")] = None,
    where: o.Where = None,
    group: o.Group = None,
    scale: o.Scale = None,
    annotation: o.Annotation = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> latentsig.PredictResult:
    """Score new samples with a saved signature.

    Without `adapt`, no score depends on the other samples.

    Parameters
    ----------
    signature
        A model.sig, or the result folder that holds it.
    outcome
        Measure performance against this column.
    levels
        The names here for the levels of the signature, in its order.
    adapt
        Standardise within the new cohort, for another platform.

    Returns
    -------
    PredictResult
        `scores` for the samples, the signature's `coverage` there and, given outcomes, its `validation`.

    Examples
    --------
    >>> latentsig.predict("model.sig", "patient.tsv").scores
    >>> latentsig.predict(discovered.model, "other.tsv", adapt=True)

    From the shell::

        latentsig predict model.sig patient.tsv
        latentsig predict model.sig other.tsv --adapt --samples s.csv --outcome severity
    """
    from latentsig.analysis.common.inputs import NamedColumns, batch_of, other_columns, patient_outcome
    from latentsig.analysis.predict import run as workflow
    from latentsig.analysis.predict.alignment import likely_scale
    from latentsig.analysis.predict.inputs import outcome_for
    from latentsig.api.inputs import CohortSource
    from latentsig.api.results.predict import PredictResult
    from latentsig.core.cohort import Trait
    from latentsig.core.signature import Signature
    from latentsig.io.signature.file import load_signature, signature_path
    from latentsig.io.text.files import record

    if not isinstance(signature, Signature):
        signature = load_signature(record(signature_path(signature), run.journal))
    if batch and not signature.reference.batches:
        raise InputError("--batch applies the batch means of training, and this signature has none. Leave it out.")
    source = CohortSource(expr, samples, id_column, missing, where, group, scale, annotation)
    cohort, clinical, _ = source.read(run.journal, likely_scale=likely_scale(signature))
    known = None
    others: tuple[Trait, ...] = ()
    if outcome:
        named = NamedColumns(batch=batch, where=where, event=event)
        known = outcome_for(signature, clinical, outcome, levels, event)
        known = patient_outcome(cohort, clinical, known, named)
        others = other_columns(cohort, clinical, known, named)
    batches = batch_of(clinical, batch)
    found = workflow.predict(signature, cohort, known, others, batches, adapt, run.recipe, run.runner, run.journal)
    return PredictResult.of(found, run)
