"""`inspect`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import latentsig
from latentsig.api import options as o
from latentsig.api.decorators import analysis

if TYPE_CHECKING:
    from latentsig.api.run import Run


@analysis
def inspect(
    run: Run,
    expr: o.Expr = None,
    samples: o.Samples = None,
    *,
    cohorts: o.Cohorts = None,
    id_column: o.IdColumn = None,
    where: o.Where = None,
    group: o.Group = None,
    scale: o.Scale = None,
    annotation: o.Annotation = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.OutWithoutDefault = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> latentsig.InspectResult | latentsig.InspectCohortsResult:
    """Show how a cohort is read and what is in it.

    With `cohorts`, show their scales, levels, and shared genes and patients.

    Parameters
    ----------
    out
        Also write a report to this folder.

    Returns
    -------
    InspectResult
        What was read, the clinical `columns`, `outliers`, `near_duplicates` and ready `commands`.
    InspectCohortsResult
        For several: the `cohorts`, their `shared_genes`, `shared_patients` and `columns`.

    Examples
    --------
    >>> latentsig.inspect("expr.tsv", "s.csv").columns

    From the shell::

        latentsig inspect expr.tsv --samples s.csv
        latentsig inspect --cohorts cohorts.tsv
    """
    from latentsig.analysis.inspect import run as workflow
    from latentsig.api.inputs import CohortSource
    from latentsig.api.results.inspect import InspectResult

    source = CohortSource(expr, samples, id_column, None, where, group, scale, annotation)
    if cohorts is None:
        cohort, clinical, _ = source.read(run.journal, streamed=True)
        return InspectResult.of(workflow.inspect(cohort, clinical, run.cohort_words, run.recipe.preprocess), run)

    from latentsig.analysis.cohorts.members import gather_journals
    from latentsig.analysis.common.inputs import NamedColumns
    from latentsig.analysis.inspect.pooled import inspect_family
    from latentsig.api.cohorts import CohortSet
    from latentsig.api.results.inspect_cohorts import InspectCohortsResult

    members = CohortSet.read(cohorts, source, NamedColumns(), run).members
    found = inspect_family(members, run.cohort_words, run.recipe, run.runner, run.journal)
    gather_journals(members, run.journal)
    return InspectCohortsResult.of(found, run)
