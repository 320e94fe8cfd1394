"""Data as the analyses see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from latentsig.core.arrays import Array, Matrix

SCALES = ("counts", "linear", "log", "ct")
# Ct values are held as this minus the Ct, which is a log2 expression.
LAST_CYCLE = 40
# Ct values and log2 protein intensities both typically lie above this, and no other logs do.
HIGH_LOG = 18
Kind = Literal["binary", "classes", "ordered", "continuous", "survival"]
Role = Literal["technical", "clinical", "unknown"]


def is_logged(scale: str) -> bool:
    return scale in ("log", "ct")


def could_be_ct(typical: float) -> bool:
    """Whether a matrix with this median could hold Ct values as well as logs."""
    return HIGH_LOG <= typical <= LAST_CYCLE


@dataclass(frozen=True)
class ScaleHint:
    """What a signature says of a new cohort's scale. It decides only between Ct and logs, unless it `settles` it."""

    scale: str
    reason: str
    settles: bool = False


@dataclass(frozen=True)
class Cohort:
    """Samples x genes in float32, NaN where missing, with both axes sorted by id.

    `symbols` is "" where unknown. `clinical` holds text, one row per sample. Samples with one code in `groups` share a
    patient. `source` and `sheet` name the two files in messages. `conflicts` are the clinical columns that cannot be
    used, each with the reason. `group_column` is the patient column that the user named, if any, and
    `grouped_by` says in words where the groups come from.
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
    grouped_by: str = ""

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

    @property
    def has_repeated_patients(self) -> bool:
        return len(np.unique(self.groups)) < len(self.groups)

    def describe_patients(self) -> str:
        samples = len(self.groups)
        patients = len(np.unique(self.groups))
        if patients == samples:
            origin = (
                f"according to {self.grouped_by}"
                if self.grouped_by
                else "since neither the columns nor the profiles suggest otherwise"
            )
            return f"{samples:,} samples were used, each as a different patient, {origin}."
        return (
            f"{samples:,} samples from {patients:,} patients were used, according to {self.grouped_by}. --group"
            " overrides this."
        )

    def gene_table(self, columns: Array) -> pd.DataFrame:
        return pd.DataFrame({"gene": self.genes[columns], "symbol": self.symbols[columns]})


@dataclass(frozen=True)
class Trait:
    """A clinical column: an outcome, a stage or anything to associate with.

    `values` is NaN where a sample has none, and otherwise the number, the survival time, or the index into `levels`.
    `patients` is set where a patient has several samples with one value, so that metrics can count those once.
    `cohorts` codes each sample's cohort where there are several, so that samples are compared only within their own.
    """

    name: str
    kind: Kind
    values: Array
    levels: tuple[str, ...] = ()
    event: Array | None = None
    role: Role = "unknown"
    patients: Array | None = None
    cohorts: Array | None = None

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
        event = None if self.event is None else self.event[rows]
        patients = None if self.patients is None else self.patients[rows]
        cohorts = None if self.cohorts is None else self.cohorts[rows]
        return replace(self, values=self.values[rows], event=event, patients=patients, cohorts=cohorts)

    def rows_by_cohort(self) -> list[Array]:
        """The rows of each cohort that has any, in the order of their codes."""
        if self.cohorts is None:
            return [np.arange(len(self.values))]
        return [np.flatnonzero(self.cohorts == code) for code in np.unique(self.cohorts)]


@dataclass(frozen=True)
class GeneSets:
    """One collection; FDR is controlled within it. Members are current symbols, unless they are kept `as_written`."""

    name: str
    sets: dict[str, tuple[str, ...]]
    as_written: bool = False
