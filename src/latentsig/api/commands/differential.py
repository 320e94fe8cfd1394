"""`differential`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import latentsig
from latentsig.api import options as o
from latentsig.api.decorators import analysis

if TYPE_CHECKING:
    from latentsig.api.run import Run


@analysis
def differential(
    run: Run,
    expr: o.Expr,
    samples: o.Samples = None,
    *,
    outcome: o.Outcome,
    levels: o.Levels = None,
    covariates: o.Covariates = None,
    batch: o.Batch = None,
    ignore: o.Ignore = None,
    variance_trend: bool | None = None,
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

    Parameters
    ----------
    variance_trend
        Let the prior variance follow the mean. Default: for linear values.

    Returns
    -------
    DifferentialResult
        `differential` has one row a tested gene, strongest first.

    Examples
    --------
    >>> latentsig.differential("counts.tsv", "s.csv", outcome="group", levels=["control", "case"])

    From the shell::

        latentsig differential counts.tsv --samples s.csv --outcome group --levels control,case
    """
    from latentsig.analysis.common.inputs import NamedColumns
    from latentsig.analysis.differential import run as workflow
    from latentsig.analysis.differential.inputs import comparison_of, two_levels
    from latentsig.api.inputs import CohortSource
    from latentsig.api.results.differential import DifferentialResult

    source = CohortSource(expr, samples, id_column, missing, where, group, scale, annotation)
    cohort, clinical, _ = source.read(run.journal)
    compared = two_levels(clinical, outcome, levels)
    named = NamedColumns(covariates=covariates, batch=batch, ignore=ignore, where=where)
    comparison = comparison_of(cohort, clinical, compared, named, run.recipe)
    found = workflow.differential(comparison, variance_trend, run.recipe, run.journal)
    return DifferentialResult.of(found, run)
