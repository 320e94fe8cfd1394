"""`predict`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Excludes, Needs, Option
from latentsig.api.decorators import analysis
from latentsig.api.types import SignatureSource, TableSource
from latentsig.core.errors import InputError

if TYPE_CHECKING:
    from latentsig.api.run import Run


@analysis
def predict(
    run: Run,
    signature: Annotated[SignatureSource | TableSource, Option("SIGNATURE")],
    expr: o.Expr,
    samples: o.Samples = None,
    *,
    outcome: o.Column = None,
    levels: Annotated[o.Levels, Needs("outcome")] = None,
    event: Annotated[o.Event, Needs("outcome")] = None,
    score: Annotated[Literal["model", "formula"] | None, Option("SCORE")] = None,
    controls: Annotated[str | None, Option("COL=VALUE"), Excludes("adapt", "each sets the cut in its own way")] = None,
    adapt: bool = False,
    signature_name: Annotated[str | None, Option("NAME")] = None,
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
    """Score new samples with a saved or published signature.

    One sample will do, and so will only the formula's genes. Without `controls` or `adapt`, no score depends on the
    other samples.

    Parameters
    ----------
    signature
        A model.sig, the result folder that holds it, or any table of gene and weight.
    outcome
        Measure performance against this column.
    levels
        The names here for the levels of the signature, in its order.
    score
        model or formula. By default, whole profiles like the training data get the model.
    controls
        Anchor the cut on these known controls from the new laboratory.
    adapt
        Standardise within the new cohort, for another platform.
    signature_name
        Which signature, if the table holds several.

    Returns
    -------
    PredictResult
        `scores` for the samples, the signature's `coverage` there and, given outcomes, its `validation`.

    Examples
    --------
    >>> latentsig.predict("model.sig", "patient.tsv").scores
    >>> latentsig.predict(discovered.model, "other.tsv", "s.csv", controls="status=healthy")

    From the shell::

        latentsig predict model.sig patient.tsv
        latentsig predict model.sig other.tsv --samples s.csv --controls status=healthy
        latentsig predict published.tsv other.tsv --samples s.csv --outcome severity
    """
    from latentsig.analysis.common.inputs import NamedColumns, batch_of, other_columns, patient_outcome
    from latentsig.analysis.predict import inputs
    from latentsig.analysis.predict import run as workflow
    from latentsig.analysis.predict.published import predict_published
    from latentsig.api.inputs import CohortSource, read_signature
    from latentsig.api.results.predict import PredictResult
    from latentsig.core.cohort import Trait
    from latentsig.core.errors import choose
    from latentsig.core.signature import Signature

    journal = run.journal
    if score is not None:
        choose("--score", score, ("model", "formula"))
    model = read_signature(signature, signature_name, journal)
    source = CohortSource(expr, samples, id_column, missing, where, group, scale, annotation)
    anchors = None
    if isinstance(model, Signature):
        if batch and not model.reference.batches:
            raise InputError("--batch applies the batch means of training, and this signature has none. Leave it out.")
        cohort, clinical = source.read_for(model, journal)
        known = inputs.outcome_for(model, clinical, outcome, levels, event) if outcome else None
        anchors = inputs.controls_for(model, clinical, controls)
    else:
        if adapt or batch or controls or score == "model":
            raise InputError(
                "A table of weights holds no model, cut or training levels, so --adapt, --batch, --controls and"
                " --score model do not apply. Leave them out, or give the model.sig."
            )
        cohort, clinical, _ = source.read(journal)
        known = inputs.outcome_for_weights(model, clinical, outcome, levels, event) if outcome else None
    others: tuple[Trait, ...] = ()
    if known is not None:
        named = NamedColumns(batch=batch, where=where, event=event)
        known = patient_outcome(cohort, clinical, known, named)
        others = other_columns(cohort, clinical, known, named)
    request = inputs.Request(known, others, batch_of(clinical, batch), adapt, score, anchors)
    if isinstance(model, Signature):
        found = workflow.predict(model, cohort, request, run.recipe, run.runner, journal)
    else:
        found = predict_published(model, cohort, request, run.recipe, run.runner, journal)
    return PredictResult.of(found, run)
