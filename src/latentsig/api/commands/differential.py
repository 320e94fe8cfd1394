"""`differential`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Excludes
from latentsig.api.decorators import analysis

if TYPE_CHECKING:
    from latentsig.api.run import Run


@analysis
def differential(
    run: Run,
    expr: o.Expr = None,
    samples: o.Samples = None,
    *,
    cohorts: o.Cohorts = None,
    outcome: o.Outcome,
    levels: o.Levels = None,
    covariates: o.Covariates = None,
    batch: o.Batch = None,
    ignore: o.Ignore = None,
    variance_trend: Annotated[bool | None, Excludes("cohorts", "a meta-analysis does not moderate variances")] = None,
    forest: o.Forest = None,
    recipe: o.Recipe = o.DEFAULT_RECIPE,
    id_column: o.IdColumn = None,
    missing: o.Missing = None,
    where: o.Where = None,
    group: o.Group = None,
    scale: o.Scale = None,
    annotation: o.Annotation = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> latentsig.DifferentialResult:
    """Test each gene between two levels by a moderated t.

    With `cohorts`, each gene's Hedges' g is pooled over them by a random-effects model.

    Parameters
    ----------
    variance_trend
        Let the prior variance depend on mean expression. This is the default for linear values.

    Returns
    -------
    DifferentialResult
        `differential` has one row per tested gene, strongest first. Several cohorts also give `meta`.

    Examples
    --------
    >>> latentsig.differential("counts.tsv", "s.csv", outcome="group", levels=["control", "case"])

    From the shell::

        latentsig differential counts.tsv --samples s.csv --outcome group --levels control,case
        latentsig differential --cohorts cohorts.tsv --outcome group --levels control,case --forest GBP5
    """
    from latentsig.analysis.common.inputs import NamedColumns
    from latentsig.analysis.differential import run as workflow
    from latentsig.analysis.differential.inputs import asked_kind, comparison_of, require_two_levels
    from latentsig.api.inputs import CohortSource
    from latentsig.api.results.differential import DifferentialResult
    from latentsig.io.samples.columns import listed
    from latentsig.io.samples.outcome import read_outcome

    source = CohortSource(expr, samples, id_column, missing, where, group, scale, annotation)
    named = NamedColumns(covariates=covariates, batch=batch, ignore=ignore, where=where)
    if cohorts is None:
        cohort, clinical, _ = source.read(run.journal)
        compared = require_two_levels(read_outcome(clinical, outcome, levels, kind=asked_kind(levels)))
        comparison = comparison_of(cohort, clinical, compared, named, run.recipe)
        return DifferentialResult.of(workflow.differential(comparison, variance_trend, run.recipe, run.journal), run)

    from latentsig.analysis.cohorts.members import gather_journals
    from latentsig.analysis.differential.pooled import differential_across
    from latentsig.api.cohorts import CohortSet

    several = CohortSet.read(cohorts, source, named, run).on_common_genes()
    outcomes = several.outcomes(outcome, levels, asked_kind(levels), run.journal)
    family = several.family([require_two_levels(own) for own in outcomes], run)
    found = differential_across(family, outcome, tuple(listed(forest)), run.recipe, run.runner)
    gather_journals(several.members, run.journal)
    return DifferentialResult.of(found, run)
