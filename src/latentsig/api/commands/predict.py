"""`predict`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Excludes, Needs, Option
from latentsig.api.decorators import analysis
from latentsig.api.types import SignatureSource, TableSource

if TYPE_CHECKING:
    from latentsig.api.run import Run


@analysis
def predict(
    run: Run,
    signature: Annotated[SignatureSource | TableSource, Option("SIGNATURE")],
    expr: o.Expr = None,
    samples: o.Samples = None,
    *,
    cohorts: o.Cohorts = None,
    outcome: o.Column = None,
    levels: Annotated[o.Levels, Needs("outcome")] = None,
    event: Annotated[o.Event, Needs("outcome")] = None,
    covariates: Annotated[o.Covariates, Needs("outcome")] = None,
    horizon: o.Horizon = None,
    prevalence: Annotated[o.Prevalence, Needs("outcome")] = None,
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
) -> latentsig.PredictResult | latentsig.ProjectionResult:
    """Score new samples with a saved or published signature.

    One sample will do, and so will only the formula's genes. Without `controls` or `adapt`, no score depends on the
    other samples. The model.sig of `embed` projects the samples onto its units.

    Parameters
    ----------
    signature
        A model.sig, the result folder that holds it, or any table of gene and weight.
    outcome
        Measure performance against this column.
    levels
        This cohort's names for the signature's levels, in the signature's order.
    covariates
        Adjust the hazard or odds ratio for these columns.
    score
        The score to use: model or formula. By default, whole profiles like the training data get the model.
    controls
        Anchor the cut on these known controls from the new laboratory.
    adapt
        Standardise within the new cohort, for another platform.
    signature_name
        The signature to use, if the table holds several.

    Returns
    -------
    PredictResult
        `scores` for the samples, the signature's `coverage` there and, given outcomes, its `validation`. Several
        cohorts also give `by_cohort`.
    ProjectionResult
        For the model.sig of `embed`: the samples' `units`.

    Examples
    --------
    >>> latentsig.predict("model.sig", "patient.tsv").scores
    >>> latentsig.predict(discovered.model, "other.tsv", "s.csv", controls="status=healthy")

    From the shell::

        latentsig predict model.sig patient.tsv
        latentsig predict model.sig other.tsv --samples s.csv --controls status=healthy
        latentsig predict published.tsv other.tsv --samples s.csv --outcome severity
        latentsig predict model.sig --cohorts cohorts.tsv --outcome severity
    """
    from latentsig.analysis.common.inputs import NamedColumns
    from latentsig.analysis.evidence.inputs import ClinicalUse
    from latentsig.analysis.predict import run as workflow
    from latentsig.analysis.predict.inputs import Scoring, outcome_for
    from latentsig.api.inputs import CohortSource, read_signature
    from latentsig.api.results.predict import PredictResult
    from latentsig.core.errors import InputError, choose
    from latentsig.core.signature import UnitModel

    journal = run.journal
    if score is not None:
        choose("--score", score, ("model", "formula"))
    model = read_signature(signature, signature_name, journal)
    source = CohortSource(expr, samples, id_column, missing, where, group, scale, annotation)
    if isinstance(model, UnitModel):
        from latentsig.analysis.embed.projection import project_samples
        from latentsig.api.results.projection import ProjectionResult

        if outcome or score or controls or batch or horizon or cohorts is not None:
            raise InputError(
                "The units of embed predict no outcome, so only --adapt applies to them. Project one cohort, and give"
                " its units.tsv to latentsig associate."
            )
        cohort, _ = source.read_for(model, journal)
        return ProjectionResult.of(project_samples(model, cohort, adapt, run.recipe, journal), run)

    scoring = Scoring(score=score, controls=controls, adapt=adapt, batch=batch, use=ClinicalUse(horizon, prevalence))
    scoring.require_fit_for(model)
    named = NamedColumns(covariates=covariates, batch=batch, where=where, event=event)
    if cohorts is None:
        cohort, clinical = source.read_for(model, journal)
        known = outcome_for(model, clinical, outcome, levels, event) if outcome else None
        request = scoring.request(model, cohort, clinical, known, named)
        return PredictResult.of(workflow.predict(model, cohort, request, run.recipe, run.runner, journal), run)

    from latentsig.analysis.cohorts.members import gather_journals
    from latentsig.analysis.predict.pooled import predict_across
    from latentsig.api.cohorts import CohortSet

    several = CohortSet.read(cohorts, source, named, run, lambda own, record: own.read_for(model, record))
    outcomes = {}
    overlap = None
    if outcome:
        family = several.on_common_genes().family(several.outcomes_for(model, outcome, levels, journal), run)
        outcomes = dict(zip(family.names, family.outcomes, strict=True))
        overlap = family.overlap
    found = predict_across(model, several.members, outcomes, overlap, scoring, run.recipe, run.runner)
    gather_journals(several.members, journal)
    return PredictResult.of(found, run)
