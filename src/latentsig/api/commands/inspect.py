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
    expr: o.Expr,
    samples: o.Samples = None,
    *,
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
) -> latentsig.InspectResult:
    """Show how a cohort is read and what is in it.

    Parameters
    ----------
    out
        Also write a report to this folder.

    Returns
    -------
    InspectResult
        What was read, the clinical `columns`, `outliers`, `near_duplicates` and ready `commands`.

    Examples
    --------
    >>> latentsig.inspect("expr.tsv", "s.csv").columns

    From the shell::

        latentsig inspect expr.tsv --samples s.csv
    """
    from latentsig.analysis.inspect import run as workflow
    from latentsig.api.inputs import CohortSource
    from latentsig.api.results.inspect import InspectResult

    source = CohortSource(expr, samples, id_column, None, where, group, scale, annotation)
    cohort, clinical, _ = source.read(run.journal, streamed=True)
    found = workflow.inspect(cohort, clinical, run.cohort_words, run.recipe.preprocess)
    return InspectResult.of(found, run)
