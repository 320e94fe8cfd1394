"""Reading the cohort that a command's options name."""

import hashlib
from dataclasses import dataclass
from os import PathLike

import numpy as np

from latentsig.api.types import Conditions, Expression, Names, TableSource
from latentsig.core.arrays import sample_rows
from latentsig.core.cohort import Cohort
from latentsig.core.journal import Input, Journal
from latentsig.io.cohorts import read_cohort
from latentsig.io.knowledge.annotation import Annotation, read_annotation
from latentsig.io.samples.columns import Clinical
from latentsig.io.text.files import existing, is_path

_MOST_HASHED_SAMPLES = 5000


def optional_annotation(source: TableSource | None, journal: Journal) -> Annotation | None:
    return None if source is None else read_annotation(source, journal)


def reusing(parsed: Annotation | None, source: TableSource | None) -> Annotation | TableSource | None:
    """`parsed` in place of a `source` that names the same file, since a GTF can be gigabytes."""
    if parsed is not None and is_path(source) and str(source) == parsed.name:
        return parsed
    return source


@dataclass(frozen=True)
class CohortSource:
    """The options that say which cohort to read, and how."""

    expr: Expression
    samples: TableSource | None
    id_column: str | None
    missing: Names
    where: Conditions
    group: str | None
    scale: str | None
    annotation: TableSource | None

    def read(
        self, journal: Journal, streamed: bool = False, likely_scale: str | None = None
    ) -> tuple[Cohort, Clinical, Annotation | None]:
        """The matrix, its sample table and its parsed annotation."""
        if self.annotation is not None:
            self._require_files()
        # The annotation is parsed first, but recorded after the matrix and the sample table.
        aside = Journal()
        annotation = optional_annotation(self.annotation, aside)
        cohort = read_cohort(
            self.expr,
            self.samples,
            journal,
            id_column=self.id_column,
            where=self.where,
            group=self.group,
            scale=self.scale,
            annotation=annotation,
            streamed=streamed,
            likely_scale=likely_scale,
        )
        journal.absorb(aside)
        if not is_path(self.expr):
            rows = sample_rows(len(cohort.samples), _MOST_HASHED_SAMPLES)
            digest = hashlib.sha256(np.ascontiguousarray(cohort.values[rows]).data)
            journal.inputs.append(Input(cohort.source, digest.hexdigest()))
        return cohort, Clinical.of(cohort, journal, self.missing), annotation

    def _require_files(self) -> None:
        """A mistyped path is refused at once, and not after a long parse of the annotation."""
        for source in (self.expr, self.samples):
            if isinstance(source, str | PathLike):
                existing(source)
