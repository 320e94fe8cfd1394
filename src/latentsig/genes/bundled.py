"""The annotation that ships with the package. `data/README.md` credits its sources."""

from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

DATA = Path(__file__).parents[1] / "data"
GO_BRANCHES = {"go_bp": "GO biological process", "go_cc": "GO cellular component", "go_mf": "GO molecular function"}


def _read(name: str, types: dict[str, pa.DataType]) -> pa.Table:
    return csv.read_csv(
        DATA / name,
        csv.ReadOptions(use_threads=False),
        csv.ParseOptions(delimiter="\t"),
        csv.ConvertOptions(column_types=types),
    )


@cache
def ncbi_table() -> pa.Table:
    """`entrez`, `symbol`, and `ensembl` and `aliases` joined by `|`."""
    return _read("ncbi_genes.tsv.gz", {"entrez": pa.string()})


@cache
def gencode_table() -> pa.Table:
    return _read("gencode_genes.tsv.gz", {"chromosome": pa.string()})


@cache
def gencode_genes() -> pd.DataFrame:
    """`symbol`, `biotype`, `chromosome`, `start` and `end`, by Ensembl id."""
    return gencode_table().to_pandas(use_threads=False).set_index("id")
