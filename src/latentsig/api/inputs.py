"""Reading the cohort and the signature that a command's options name."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike

import numpy as np

from latentsig.analysis.predict.scale import reconsidered, require_rising, training_hint
from latentsig.api.types import Conditions, Expression, Names, SignatureSource, TableSource
from latentsig.core.arrays import sample_rows
from latentsig.core.cohort import Cohort, ScaleHint
from latentsig.core.errors import InputError
from latentsig.core.journal import Input, Journal
from latentsig.core.signature import GeneWeights, Saved
from latentsig.io.cohorts import AS_LOGS, read_cohort, read_gene_ids
from latentsig.io.knowledge.annotation import Annotation, read_annotation
from latentsig.io.samples.columns import Clinical
from latentsig.io.signature.file import is_signature_file, load_signature, signature_path
from latentsig.io.signature.weights import one_signature, read_weights
from latentsig.io.text.files import existing, is_path, record

_MOST_HASHED_SAMPLES = 5000


def optional_annotation(source: TableSource | None, journal: Journal) -> Annotation | None:
    return None if source is None else read_annotation(source, journal)


def reusing(parsed: Annotation | None, source: TableSource | None) -> Annotation | TableSource | None:
    """`parsed` in place of a `source` that names the same file, since a GTF can be gigabytes."""
    if parsed is not None and is_path(source) and str(source) == parsed.name:
        return parsed
    return source


def read_platforms(
    matrices: Expression | Sequence[Expression] | None,
    annotation: TableSource | None,
    parsed: Annotation | None,
    journal: Journal,
) -> tuple[Cohort, ...]:
    """The matrices of `--measured-in`. `parsed` is an annotation that has been read already."""
    if matrices is None:
        return ()
    several = matrices if isinstance(matrices, list | tuple) else [matrices]
    return tuple(read_gene_ids(matrix, reusing(parsed, annotation), journal) for matrix in several)


def read_signature(source: SignatureSource | TableSource, name: str | None, journal: Journal) -> Saved | GeneWeights:
    """A signature file, its result folder, or the signature of this `name` in a table of weights."""
    if isinstance(source, str | PathLike) and is_signature_file(path := signature_path(source)):
        source = load_signature(record(path, journal))
    if not isinstance(source, Saved):
        return one_signature(read_weights(source, journal), name)
    if name is not None:
        raise InputError(
            "--signature-name chooses among the signatures in a table, but a model.sig holds only one. Leave it out."
        )
    return source


@dataclass(frozen=True)
class CohortSource:
    """The options that say which cohort to read, and how."""

    expr: Expression | None
    samples: TableSource | None
    id_column: str | None
    missing: Names
    where: Conditions
    group: str | None
    scale: str | None
    annotation: TableSource | None

    def read(
        self, journal: Journal, streamed: bool = False, hint: ScaleHint | None = None
    ) -> tuple[Cohort, Clinical, Annotation | None]:
        """The matrix, its sample table and its parsed annotation."""
        if self.expr is None:
            raise InputError("There is no expression matrix. Give one as EXPR, or a table of several as --cohorts.")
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
            hint=hint,
        )
        journal.absorb(aside)
        if not is_path(self.expr):
            rows = sample_rows(len(cohort.samples), _MOST_HASHED_SAMPLES)
            digest = hashlib.sha256(np.ascontiguousarray(cohort.values[rows]).data)
            journal.inputs.append(Input(cohort.source, digest.hexdigest()))
        return cohort, Clinical.of(cohort, journal, self.missing), annotation

    def read_for(self, signature: Saved | GeneWeights, journal: Journal) -> tuple[Cohort, Clinical]:
        """Read it for scoring. A few values say little of their scale, so the signature's training levels help."""
        if isinstance(signature, GeneWeights):
            return self.read(journal)[:2]
        first_look = Journal()
        cohort, clinical, _ = self.read(first_look, hint=training_hint(signature) or AS_LOGS)
        if self.scale is not None:
            require_rising(signature, cohort)
        elif (reading := reconsidered(signature, cohort)).again:
            cohort, clinical, _ = self.read(journal, hint=reading.hint)
            return cohort, clinical
        journal.absorb(first_look)
        return cohort, replace(clinical, journal=journal)

    def _require_files(self) -> None:
        """A mistyped path is refused at once, and not after a long parse of the annotation."""
        for source in (self.expr, self.samples):
            if isinstance(source, str | PathLike):
                existing(source)
