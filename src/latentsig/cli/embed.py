"""`latentsig embed`."""

from typing import Annotated

import typer

from latentsig.cli import options as o
from latentsig.cli import terminal


def embed(
    expr: o.Expr,
    samples: o.Samples = None,
    model: Annotated[str, o.option("dae (default) or vae.", "MODEL")] = "dae",
    latent: Annotated[int | None, o.option("The number of units.", "N")] = None,
    recipe: o.Recipe = "default",
    tune: Annotated[bool, typer.Option("--tune", help="Choose settings by held-out loss over a grid.")] = False,
    traits: o.Traits = None,
    clusters: Annotated[int, o.option("Sample clusters to cut. Default: 3.", "N")] = 3,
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
    out: o.Out = "latentsig-embed",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Learn latent units with an autoencoder.

    \b
    Examples:
      latentsig embed expr.tsv --samples s.csv --traits severity,age
      latentsig embed expr.h5ad --model vae --latent 8
    """
    terminal.run("embed", locals())
