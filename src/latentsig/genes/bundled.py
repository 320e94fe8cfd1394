"""The annotation that ships with the package. `data/README.md` credits its sources."""

from functools import cache
from pathlib import Path

import pandas as pd

DATA = Path(__file__).parents[1] / "data"
GO_BRANCHES = {"go_bp": "GO biological process", "go_cc": "GO cellular component", "go_mf": "GO molecular function"}


@cache
def ncbi_genes() -> pd.DataFrame:
    """`entrez`, `symbol`, and `ensembl` and `aliases` joined by `|`."""
    return pd.read_csv(DATA / "ncbi_genes.tsv.gz", sep="\t", dtype=object, na_filter=False)


@cache
def gencode_genes() -> pd.DataFrame:
    """`symbol`, `biotype`, `chromosome`, `start` and `end`, by Ensembl id."""
    return pd.read_csv(DATA / "gencode_genes.tsv.gz", sep="\t", index_col=0, na_filter=False)
