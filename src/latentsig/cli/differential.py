"""`latentsig differential`."""

from typing import Annotated

from latentsig.cli import options as o
from latentsig.cli import terminal


def differential(
    expr: o.Expr,
    outcome: o.Outcome,
    samples: o.Samples = None,
    levels: o.Levels = None,
    covariates: o.Covariates = None,
    batch: o.Batch = None,
    ignore: o.Ignore = None,
    variance_trend: Annotated[
        bool | None, o.option("Let the prior variance follow the mean. Default: for linear values.")
    ] = None,
    recipe: o.Recipe = "default",
    id_column: o.IdColumn = None,
    missing: o.Missing = None,
    where: o.Where = None,
    group: o.Group = None,
    scale: o.Scale = None,
    annotation: o.Annotation = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = "latentsig-differential",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Test each gene between two levels by a moderated t.

    \b
    Example:
      latentsig differential counts.tsv --samples s.csv --outcome group --levels control,case
    """
    terminal.run("differential", locals())
