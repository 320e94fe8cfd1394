"""`latentsig trend`."""

from typing import Annotated

from latentsig.cli import options as o
from latentsig.cli import terminal


def trend(
    expr: o.Expr,
    stage: Annotated[str, o.option("The column of ordered stages.", "COL")],
    samples: o.Samples = None,
    levels: Annotated[str | None, o.option("Three or more, baseline first; | merges levels.", "A,B,C")] = None,
    kind: Annotated[str | None, o.option("ordered: keep --levels in an order that their names deny.", "KIND")] = None,
    recipe: o.Recipe = "default",
    covariates: o.Covariates = None,
    batch: o.Batch = None,
    ignore: o.Ignore = None,
    biotype: Annotated[str | None, o.option("Test only these genes, such as lncRNA.", "TYPE")] = None,
    targets: Annotated[str | None, o.option("A table of regulators and their targets.", "FILE")] = None,
    coexpression: Annotated[
        str | None, o.option("A second matrix of the same samples, in which to find targets.", "EXPR")
    ] = None,
    disease: Annotated[str | None, o.option("The disease to look up in --disease-genes.", "NAME")] = None,
    disease_genes: Annotated[str | None, o.option("A table of genes and diseases.", "FILE")] = None,
    sets: o.Sets = None,
    validate: Annotated[str | None, o.option("A second cohort on which to test the stage model.", "EXPR")] = None,
    validate_samples: Annotated[str | None, o.option("Its sample table.", "FILE")] = None,
    validate_stage: Annotated[str | None, o.option("Its stage column, if named otherwise.", "COL")] = None,
    validate_levels: Annotated[str | None, o.option("Its names for the levels, in the same order.", "A,B,C")] = None,
    validate_annotation: Annotated[str | None, o.option("Its gene symbols.", "FILE")] = None,
    validate_scale: Annotated[str | None, o.option("Its scale. Inferred otherwise.", "SCALE")] = None,
    id_column: o.IdColumn = None,
    missing: o.Missing = None,
    where: o.Where = None,
    group: o.Group = None,
    scale: o.Scale = None,
    annotation: o.Annotation = None,
    device: o.Device = "cpu",
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = "latentsig-trend",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Find genes that progress across ordered stages.

    \b
    Example:
      latentsig trend expr.tsv --samples s.csv --stage stage --levels normal,I,II,III
    """
    terminal.run("trend", locals())
