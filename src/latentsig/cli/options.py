"""Options that several commands share."""

from typing import Annotated, Any

import typer


def option(text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar, show_default=False)


def argument(text: str, metavar: str) -> Any:
    return typer.Argument(help=text, metavar=metavar, show_default=False)


Expr = Annotated[str, argument("Expression matrix, or a folder of count files.", "EXPR")]
Genes = Annotated[str, argument("A gene list, or a result table such as signature.tsv.", "GENES")]
Samples = Annotated[str | None, option("Sample table. Not needed if EXPR holds one.", "FILE")]
Outcome = Annotated[str, option("The column to explain.", "COL")]
Levels = Annotated[str | None, option("Levels to use, reference first; | merges levels.", "A,B")]
Event = Annotated[str | None, option("For survival: the column of events, and which value is one.", "COL[=VALUE]")]
IdColumn = Annotated[str | None, option("The sample ids in --samples. Found from the data otherwise.", "COL")]
Missing = Annotated[str | None, option("Codes for a missing value in --samples, or none.", "CODE,...")]
Ignore = Annotated[str | None, option("Columns not to check as patients or confounders.", "COL,...")]
Where = Annotated[list[str] | None, option("Keep only these samples. Repeatable.", "COL=VALUE")]
Group = Annotated[str | None, option("The patient column. Found from the data otherwise.", "COL")]
Scale = Annotated[str | None, option("counts, linear, log or ct. Inferred otherwise.", "SCALE")]
Annotation = Annotated[str | None, option("Gene symbols: a GEO platform, a GTF or a table.", "FILE")]
Covariates = Annotated[str | None, option("Clinical columns to adjust for.", "COL,...")]
Batch = Annotated[str | None, option("The batch column.", "COL")]
Traits = Annotated[str | None, option("Clinical columns to relate the result to.", "COL,...")]
Sets = Annotated[list[str] | None, option("Gene sets. Repeatable. Default: the bundled Gene Ontology.", "GMT")]
Recipe = Annotated[str, option("default, published or a TOML file.", "RECIPE")]
RandomPanels = Annotated[int | None, option("Random gene panels to compare with. Default: 1000.", "N")]
Device = Annotated[str, option("Where autoencoders train: cpu (default) or gpu.", "DEVICE")]
Scheduler = Annotated[str | None, option("Run on this Dask scheduler.", "ADDRESS")]
Sources = Annotated[str | None, option("A TOML file that overrides addresses.", "FILE")]
Seed = Annotated[int | None, option("One seed gives one result. Default: 0.", "N")]
Threads = Annotated[int | None, option("Default: all cores. Changes no result.", "N")]
Out = Annotated[str, typer.Option(help="The folder to write.", metavar="DIR")]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier result.")]
Quiet = Annotated[bool, typer.Option("--quiet", help="Print nothing but errors.")]
