"""The options that several commands share, each with its type and description.

Each is None or False unless given, apart from the two whose default is named here.
"""

from collections.abc import Collection, Sequence
from typing import Annotated

from latentsig.api.declaration import Excludes, Needs, Option, Overrides
from latentsig.api.types import (
    CohortsSource,
    Conditions,
    Expression,
    GeneSource,
    Names,
    PathName,
    RecipeSource,
    SetSource,
    TableSource,
)

DEFAULT_RECIPE = "default"
DEFAULT_DEVICE = "cpu"


def _built_in_recipes() -> Collection[str]:
    from latentsig.core.recipe import BUILT_IN

    return BUILT_IN


def _built_in_sets() -> Collection[str]:
    from latentsig.genes.bundled import GO_BRANCHES

    return GO_BRANCHES


# Kinds of value, for a command's own options. Its docstring describes them.
Column = Annotated[str | None, Option("COL")]
Count = Annotated[int | None, Option("N")]
Number = Annotated[float | None, Option("X")]
File = Annotated[TableSource | None, Option("FILE")]
Matrix = Annotated[Expression | None, Option("EXPR")]

# The cohort.
Expr = Annotated[
    Expression | None,
    Option("EXPR", "The expression matrix, or a folder of count files.", positional=True, reads_cohort=True),
]
Cohorts = Annotated[
    CohortsSource | None,
    Option(
        "FILE",
        "A table of cohorts to use in place of EXPR, with the columns name, expression and samples.",
        reads_cohort=True,
    ),
    Excludes("samples", "each cohort has its own row"),
]
Samples = Annotated[
    TableSource | None, Option("FILE", "The sample table. It is not needed if the matrix holds one.", reads_cohort=True)
]
IdColumn = Annotated[
    str | None, Option("COL", "The column of sample ids in `samples`. By default it is detected.", reads_cohort=True)
]
Missing = Annotated[
    Names,
    Option("CODE,...", "The codes for a missing value in `samples`, or none if there are no codes.", reads_cohort=True),
]
Where = Annotated[Conditions, Option("COL=VALUE", "Keep only these samples.", repeatable=True, reads_cohort=True)]
Group = Annotated[
    str | None, Option("COL", "The column that identifies patients. By default it is detected.", reads_cohort=True)
]
Scale = Annotated[
    str | None,
    Option(
        "SCALE", "The scale of the values: counts, linear, log or ct. By default it is inferred.", reads_cohort=True
    ),
]
Annotation = Annotated[
    TableSource | None, Option("FILE", "A GEO platform, GTF or table that gives the gene symbols.", reads_cohort=True)
]

# Clinical columns.
Outcome = Annotated[str, Option("COL", "The column that holds the outcome.")]
Levels = Annotated[
    Names, Option("A,B", "The levels to use, with the reference first. Join levels with | to merge them.")
]
Event = Annotated[
    str | None,
    Option("COL[=VALUE]", "For survival, the column of events, optionally with the value that marks an event."),
]
Covariates = Annotated[Names, Option("COL,...", "The clinical columns to adjust for.")]
Horizon = Annotated[
    float | None,
    Option("TIME", "For survival, the time by which absolute risks are given. By default a round time is chosen."),
]
Prevalence = Annotated[
    float | None, Option("SHARE", "For two classes, the prevalence at which predictive values are given.")
]
Batch = Annotated[str | None, Option("COL", "The batch column.")]
Ignore = Annotated[Names, Option("COL,...", "The columns that are not to be checked as patient ids or confounders.")]
Traits = Annotated[Names, Option("COL,...", "The clinical columns to relate the result to.")]
Forest = Annotated[Names, Option("GENE,...", "Draw a forest plot of each of these genes."), Needs("cohorts")]

# Genes, and what is known of them.
Genes = Annotated[GeneSource, Option("GENES", "A gene list, or a result table such as signature.tsv.")]
Sets = Annotated[
    SetSource | Sequence[SetSource] | None,
    Option(
        "GMT", "The gene sets to test. Default: the bundled Gene Ontology.", repeatable=True, built_in=_built_in_sets
    ),
]
Sources = Annotated[PathName | None, Option("FILE", "A TOML file that overrides addresses.")]

# The run.
Recipe = Annotated[RecipeSource, Option("RECIPE", "default, published or a TOML file.", built_in=_built_in_recipes)]
RandomPanels = Annotated[
    int | None,
    Option("N", "The number of random gene panels to compare with. Default: 1000."),
    Overrides("evaluation.random_panels"),
]
FormulaGenes = Annotated[
    int | None, Option("N", "The number of genes in the formula. Default: 20."), Overrides("formula.genes")
]
Device = Annotated[str, Option("DEVICE", "Where autoencoders train: cpu (default) or gpu.")]
Scheduler = Annotated[str | None, Option("ADDRESS", "Run on this Dask scheduler.")]
Seed = Annotated[
    int | None, Option("N", "The random seed. The same seed gives the same result. Default: 0."), Overrides("seed")
]
Threads = Annotated[int | None, Option("N", "The most cores to use, which changes no result. Default: all.")]
Out = Annotated[
    PathName | None, Option("DIR", "The folder to write.", is_destination=True, shell_default="latentsig-{command}")
]
OutWithoutDefault = Annotated[PathName | None, Option("DIR", is_destination=True)]
Force = Annotated[bool, Option(description="Replace an earlier result.")]
Quiet = Annotated[bool, Option(description="Print nothing but errors.")]
