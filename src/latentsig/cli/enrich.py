"""`latentsig enrich`."""

from typing import Annotated

from latentsig.cli import options as o
from latentsig.cli import terminal


def enrich(
    query: Annotated[str, o.argument("A ranking, a table of rankings, or a gene list.", "RANKING|GENES")],
    sets: o.Sets = None,
    background: Annotated[str | None, o.option("For a list: the genes that were measured.", "FILE")] = None,
    rank_by: Annotated[str | None, o.option("For a table: the column that ranks the genes.", "COL")] = None,
    min_size: Annotated[int | None, o.option("The smallest set. Default: 15 for a ranking, 5 for a list.", "N")] = None,
    max_size: Annotated[int | None, o.option("The largest set. Default: 500.", "N")] = None,
    annotation: o.Annotation = None,
    recipe: o.Recipe = "default",
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = "latentsig-enrich",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Find gene sets enriched in a ranking or a list.

    \b
    Examples:
      latentsig enrich scores.rnk --sets reactome.gmt
      latentsig enrich genes.txt --background measured.txt
    """
    terminal.run("enrich", locals())
