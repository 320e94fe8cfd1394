"""`latentsig associate`."""

from typing import Annotated

from latentsig.cli import options as o
from latentsig.cli import terminal


def associate(
    units: Annotated[str, o.argument("A table of samples x units.", "UNITS")],
    traits: Annotated[str, o.option("The clinical columns to test.", "COL,...")],
    samples: o.Samples = None,
    min_variance: Annotated[float | None, o.option("Leave out units that vary less. Default: 0.001.", "X")] = None,
    min_correlation: Annotated[
        float | None, o.option("The |Spearman| of the positive and negative sets. Default: 0.65.", "X")
    ] = None,
    recipe: o.Recipe = "default",
    id_column: o.IdColumn = None,
    missing: o.Missing = None,
    where: o.Where = None,
    group: o.Group = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = "latentsig-associate",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Test units against clinical traits.

    \b
    Example:
      latentsig associate units.tsv --samples s.csv --traits severity,fev1
    """
    terminal.run("associate", locals())
