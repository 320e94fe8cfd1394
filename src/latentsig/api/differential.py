"""`differential`."""

from dataclasses import dataclass
from typing import Any

from latentsig.analysis.common.linear_model import Comparison, set_up
from latentsig.analysis.differential import run as workflow
from latentsig.analysis.differential.result import Differential
from latentsig.api.columns import batch_of, covariates_of, other_columns, patient_outcome
from latentsig.api.result import Result, write_back
from latentsig.api.run import Call, started
from latentsig.api.types import Expression, RecipeSource, TableSource
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.io.cohorts import Where
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.samples.outcome import read_outcome
from latentsig.io.text.files import PathName
from latentsig.report.differential import differential_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class DifferentialResult(Result, Differential):
    """`differential` has one row a tested gene, strongest first."""

    def _page(self) -> Page:
        return differential_page(self, self.run.recipe)

    def _findings(self) -> dict[str, Any]:
        passed = int((self.differential["q"] <= 0.05).sum())
        return {
            "tested": len(self.differential),
            "significant": passed,
            "levels": self.outcome.counts,
            "scale": self.scale,
            "method": self.method,
            "adjusted_for": self.adjusted_for,
            "confounded_by": self.confounded_by,
        }

    def to_anndata(self, data: Any, key: str = "latentsig") -> None:
        """Write the statistics to `data.varm[key]`."""
        write_back(data, key, by_gene=self.differential.set_index("gene"))


def comparison_of(cohort: Cohort, clinical: Clinical, levels: Trait, call: Call) -> Comparison:
    given = call.given
    levels = patient_outcome(cohort, clinical, levels, given)
    adjusted = [
        trait for trait in (*covariates_of(clinical, given["covariates"]), batch_of(clinical, given["batch"])) if trait
    ]
    others = other_columns(cohort, clinical, levels, given)
    return set_up(cohort, levels, adjusted, others, call.run.recipe.preprocess, clinical.journal)


def differential(
    expr: Expression,
    samples: TableSource | None = None,
    *,
    outcome: str,
    levels: Names = None,
    covariates: Names = None,
    batch: str | None = None,
    ignore: Names = None,
    variance_trend: bool | None = None,
    recipe: RecipeSource = "default",
    id_column: str | None = None,
    missing: Names = None,
    where: Where = None,
    group: str | None = None,
    scale: str | None = None,
    annotation: TableSource | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> DifferentialResult:
    """Test each gene for a difference between two levels by a moderated t.

    The keywords are the options of `latentsig differential`. `levels` lists the reference first.
    """
    with started("differential", locals()) as call:
        cohort, clinical = call.cohort()
        compared = read_outcome(clinical, outcome, levels, kind="classes" if listed(levels) else None)
        if compared.kind != "binary":
            has = examples(compared.levels, 12) or "many numbers"
            raise InputError(
                f'differential compares two levels, and "{compared.name}" has {has}. Name two in --levels.'
            )
        comparison = comparison_of(cohort, clinical, compared, call)
        return call.finish(
            DifferentialResult, workflow.differential(comparison, variance_trend, call.run.recipe, call.run.journal)
        )
