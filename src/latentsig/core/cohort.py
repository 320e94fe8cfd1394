"""Data as the analyses see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array, Matrix

SCALES = ("counts", "linear", "log")
Kind = Literal["binary", "classes", "ordered", "continuous", "survival"]


@dataclass(frozen=True)
class Cohort:
    """Samples x genes in float32, NaN where missing, with both axes sorted by id.

    `symbols` is "" where unknown. `clinical` holds text, one row a sample. Samples with one code in `groups` share a
    patient. `source` and `sheet` name the two files in messages. `conflicts` are the clinical columns that cannot be
    used, each with the reason. `group_column` is the patient column that the user named, if any.
    """

    values: Matrix
    samples: Array
    genes: Array
    symbols: Array
    scale: str
    clinical: pd.DataFrame
    groups: Array
    source: str
    sheet: str
    format: str = ""
    genes_in_rows: bool = True
    conflicts: Mapping[str, str] = field(default_factory=dict)
    group_column: str | None = None

    @property
    def labels(self) -> Array:
        """Each gene's symbol, or its id where it has none."""
        return np.where(self.symbols == "", self.genes, self.symbols)

    def take(self, rows: Array) -> "Cohort":
        if len(rows) == len(self.samples):
            return self
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        clinical = self.clinical.iloc[rows]
        return replace(self, values=self.values[rows], samples=self.samples[rows], clinical=clinical, groups=groups)

    def gene_table(self, columns: Array) -> pd.DataFrame:
        return pd.DataFrame({"gene": self.genes[columns], "symbol": self.symbols[columns]})


@dataclass(frozen=True)
class Trait:
    """A clinical column: an outcome, a stage or anything to associate with.

    `values` is NaN where a sample has none, and otherwise the number, the survival time, or the index into `levels`.
    """

    name: str
    kind: Kind
    values: Array
    levels: tuple[str, ...] = ()
    event: Array | None = None

    @property
    def known(self) -> Array:
        """Rows that have a value."""
        return np.flatnonzero(~np.isnan(self.values))

    @property
    def codes(self) -> Array:
        """Level indices, with -1 for none."""
        return np.nan_to_num(self.values, nan=-1).astype(np.intp)

    @property
    def counts(self) -> dict[str, int]:
        return {level: int((self.values == code).sum()) for code, level in enumerate(self.levels)}

    def take(self, rows: Array) -> "Trait":
        return replace(self, values=self.values[rows], event=None if self.event is None else self.event[rows])


@dataclass(frozen=True)
class GeneSets:
    """One collection; FDR is controlled within it. Members are current symbols, unless they are kept `as_written`."""

    name: str
    sets: dict[str, tuple[str, ...]]
    as_written: bool = False
