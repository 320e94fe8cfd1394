"""`inspect`."""

from dataclasses import dataclass
from typing import Any

from latentsig.analysis.inspect import run as workflow
from latentsig.analysis.inspect.result import Inspection
from latentsig.api.result import Result
from latentsig.api.run import started
from latentsig.api.types import Expression, TableSource
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError
from latentsig.io.cohorts import Where
from latentsig.io.samples.columns import Clinical
from latentsig.io.text.files import PathName
from latentsig.report.inspect import inspect_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class InspectResult(Result, Inspection):
    """What was read, the clinical `columns`, `outliers`, `near_duplicates` and ready `commands`."""

    def _page(self) -> Page:
        return inspect_page(self)

    def _findings(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "genes_in_rows": self.genes_in_rows,
            "samples": self.sample_count,
            "genes": self.gene_count,
            "patients": self.patients,
            "scale": self.scale,
            "id_type": self.id_type,
            "mapped": self.mapped,
            "missing": self.missing,
            "columns": self.columns.to_dict("records"),
            "outliers": list(self.outliers["sample"]),
            "near_duplicates": self.near_duplicates.to_numpy(),
            "commands": self.commands,
        }


def _any_column(clinical: Clinical, name: str) -> Trait:
    """A column of numbers with a stray word is shown as text. Only a command that uses it need refuse it."""
    try:
        return clinical.trait(name)
    except InputError as error:
        clinical.journal.note(str(error))
        return clinical.trait(name, categorical=True)


def inspect(
    expr: Expression,
    samples: TableSource | None = None,
    *,
    id_column: str | None = None,
    where: Where = None,
    group: str | None = None,
    scale: str | None = None,
    annotation: TableSource | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> InspectResult:
    """Show how a cohort is read and what is in it. The keywords are the options of `latentsig inspect`."""
    with started("inspect", locals()) as call:
        cohort, clinical = call.cohort(streamed=True)
        traits = [_any_column(clinical, name) for name in clinical.table]
        words = call.run.words("expr", "samples", "id_column", "where", "group", "scale", "annotation")
        return call.finish(
            InspectResult,
            workflow.inspect(cohort, traits, clinical.others(), words, call.run.recipe.preprocess, call.run.journal),
        )
