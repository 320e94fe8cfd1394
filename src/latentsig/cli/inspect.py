"""`latentsig inspect`."""

from typing import Annotated

from latentsig.cli import options as o
from latentsig.cli import terminal


def inspect(
    expr: o.Expr,
    samples: o.Samples = None,
    id_column: o.IdColumn = None,
    where: o.Where = None,
    group: o.Group = None,
    scale: o.Scale = None,
    annotation: o.Annotation = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: Annotated[str | None, o.option("Also write a report to this folder.", "DIR")] = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Show how a cohort is read and what is in it.

    \b
    Example:
      latentsig inspect expr.tsv --samples s.csv
    """
    result = terminal.call("inspect", locals())
    if quiet:
        return
    terminal.show(result, out)
    drivers = (
        result.drivers[result.drivers["q"] <= 0.05].drop_duplicates("unit") if len(result.drivers) else result.drivers
    )
    parts = {
        "Reading": [text for text in result.notes if text not in result.decisions],
        "Columns": [f"{row.column} ({row.kind}): {row.values}" for row in result.columns.itertuples()],
        "Components": sorted(f"{row.unit} follows {row.trait} (q = {row.q:.1g})" for row in drivers.itertuples()),
        "Next": result.commands,
    }
    for title, lines in parts.items():
        if lines:
            terminal.say(title, bold=True)
        for line in lines:
            terminal.say(line, "  ")
