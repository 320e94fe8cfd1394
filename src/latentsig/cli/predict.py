"""`latentsig predict`."""

from typing import Annotated

import typer

from latentsig.cli import options as o
from latentsig.cli import terminal


def predict(
    signature: Annotated[str, o.argument("A model.sig, or the result folder that holds it.", "SIGNATURE")],
    expr: o.Expr,
    samples: o.Samples = None,
    outcome: Annotated[str | None, o.option("Measure performance against this column.", "COL")] = None,
    levels: Annotated[
        str | None, o.option("The names here for the levels of the signature, in its order.", "A,B")
    ] = None,
    event: o.Event = None,
    adapt: Annotated[
        bool, typer.Option("--adapt", help="Standardise within the new cohort, for another platform.")
    ] = False,
    batch: o.Batch = None,
    random_panels: o.RandomPanels = None,
    id_column: o.IdColumn = None,
    missing: o.Missing = None,
    where: o.Where = None,
    group: o.Group = None,
    scale: o.Scale = None,
    annotation: o.Annotation = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = "latentsig-predict",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Score new samples with a saved signature.

    \b
    Examples:
      latentsig predict model.sig patient.tsv
      latentsig predict model.sig other.tsv --adapt --samples s.csv --outcome severity
    """
    terminal.run("predict", locals())
