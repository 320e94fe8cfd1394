"""`latentsig discover`."""

from typing import Annotated

from latentsig.cli import options as o
from latentsig.cli import terminal


def discover(
    expr: o.Expr,
    outcome: o.Outcome,
    samples: o.Samples = None,
    levels: o.Levels = None,
    event: o.Event = None,
    kind: Annotated[str | None, o.option("classes, ordered or continuous. Inferred otherwise.", "KIND")] = None,
    genes: Annotated[str | None, o.option("Genes in the signature, or auto. Default: 50.", "N")] = None,
    recipe: o.Recipe = "default",
    repeats: Annotated[int | None, o.option("Repeats of four-fold cross-validation. Default: 5.", "N")] = None,
    permutations: Annotated[int | None, o.option("Shuffles of the outcome. Default: 99.", "N")] = None,
    random_panels: o.RandomPanels = None,
    guide: Annotated[str | None, o.option("Keep the units that follow this trait.", "COL")] = None,
    traits: o.Traits = None,
    covariates: Annotated[str | None, o.option("Measure what the genes add to these columns.", "COL,...")] = None,
    batch: o.Batch = None,
    ignore: o.Ignore = None,
    measured_in: Annotated[str | None, o.option("Choose only genes that this matrix also has.", "EXPR")] = None,
    measured_annotation: Annotated[str | None, o.option("Gene symbols for --measured-in.", "FILE")] = None,
    sets: o.Sets = None,
    edges: Annotated[str | None, o.option("A protein network to place the genes in.", "FILE")] = None,
    id_column: o.IdColumn = None,
    missing: o.Missing = None,
    where: o.Where = None,
    group: o.Group = None,
    scale: o.Scale = None,
    annotation: o.Annotation = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = "latentsig-discover",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Find a gene signature for an outcome, and validate it.

    \b
    Examples:
      latentsig discover expr.tsv --samples s.csv --outcome severity --levels mild,severe
      latentsig discover expr.tsv --samples s.csv --outcome os_days --event os_event
    """
    terminal.run("discover", locals())
