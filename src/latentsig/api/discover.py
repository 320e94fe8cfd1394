"""`discover`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from latentsig.analysis.discover import run as workflow
from latentsig.analysis.discover.interpretation import Knowledge
from latentsig.analysis.discover.result import Discovery
from latentsig.analysis.predict.alignment import measured_in as shared_genes
from latentsig.api.columns import batch_of, covariates_of, other_columns, patient_outcome, traits_of
from latentsig.api.findings import diagnostic_findings, network_findings, performance_findings
from latentsig.api.result import Result, write_back
from latentsig.api.run import started
from latentsig.api.types import Expression, RecipeSource, Sets, TableSource
from latentsig.core.errors import InputError
from latentsig.io.cohorts import Where, read_gene_ids
from latentsig.io.knowledge.gene_sets import read_collections
from latentsig.io.knowledge.links import read_edges
from latentsig.io.output.writers import write_graphml
from latentsig.io.samples.columns import Names
from latentsig.io.samples.outcome import read_outcome
from latentsig.io.signature.file import save_signature
from latentsig.io.text.files import PathName
from latentsig.report.discover import discover_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class DiscoverResult(Result, Discovery):
    """A signature with its validation: `verdict`, `performance`, `signature`, `predictions` and `model`."""

    def _page(self) -> Page:
        return discover_page(self)

    def _findings(self) -> dict[str, Any]:
        metric, outcome = self.performance.metric, self.outcome
        checked = self.confounding
        panels = self.random_panels
        return {
            "verdict": self.verdict,
            "performance": performance_findings(self.performance) | diagnostic_findings(self.diagnostics),
            "outcome": {"column": outcome.name, "kind": outcome.kind, "levels": outcome.counts},
            "samples": len(outcome.values),
            "patients": self.patients,
            "scale": self.model.reference.normaliser.scale,
            "genes": {
                "usable": self.genes_measured,
                "candidates": len(self.candidates),
                "signature": len(self.signature),
            },
            "permutation": {
                "p": self.permutation.p if len(self.permutation.values) else None,
                "observed": self.permutation.observed,
                "values": self.permutation.values,
            },
            "within_batch": checked.given and {"column": " + ".join(checked.columns), "p": checked.given.p},
            "confounders": checked.table.to_dict("records"),
            "random_panels": {
                "p": panels.p if len(panels.values) else None,
                "share_as_good": panels.share_as_good if len(panels.values) else None,
            },
            "rivals": dict(zip(self.rivals["model"], self.rivals[metric], strict=True)),
            "added_value": self.added_value and asdict(self.added_value),
            "paper_style": None if self.paper_style is None else {f"optimistic_{metric}": self.paper_style_value},
            "kept_units": self.biology.signs,
            "network": self.biology.network and network_findings(self.biology.network),
        }

    def _write_extras(self, folder: Path) -> None:
        save_signature(self.model, folder / "model.sig")
        if found := self.biology.network:
            write_graphml(found.nodes, found.edges, folder / "network.graphml")

    def to_anndata(self, data: Any, key: str = "latentsig") -> None:
        """Write mean out-of-fold scores and the units to `data.obsm[key]`, and importances to `data.varm[key]`."""
        scores = self.predictions.groupby("sample")[["score"]].mean()
        write_back(data, key, scores.join(self.biology.units), self.signature.set_index("gene"))


def discover(
    expr: Expression,
    samples: TableSource | None = None,
    *,
    outcome: str,
    levels: Names = None,
    event: str | None = None,
    kind: Literal["classes", "ordered", "continuous"] | None = None,
    genes: int | str | None = None,
    recipe: RecipeSource = "default",
    repeats: int | None = None,
    permutations: int | None = None,
    random_panels: int | None = None,
    guide: str | None = None,
    traits: Names = None,
    covariates: Names = None,
    batch: str | None = None,
    ignore: Names = None,
    measured_in: Expression | None = None,
    measured_annotation: TableSource | None = None,
    sets: Sets = None,
    edges: TableSource | None = None,
    id_column: str | None = None,
    missing: Names = None,
    where: Where = None,
    group: str | None = None,
    scale: str | None = None,
    annotation: TableSource | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> DiscoverResult:
    """Find the genes that predict an outcome, and test them by nested cross-validation.

    The keywords are the options of `latentsig discover`. Those left at None take the recipe's value: 50 genes,
    5 repeats, 99 permutations and 1,000 random panels by default. Nothing is written unless `out` is given.
    """
    given = locals().copy()
    settings = {
        "ranking.genes": int(genes) if isinstance(genes, str) and genes.isdecimal() else genes,
        "evaluation.repeats": repeats,
        "evaluation.permutations": permutations,
        "evaluation.random_panels": random_panels,
    }
    with started("discover", given, settings) as call:
        call.require("measured_in", "measured_annotation")
        run, (cohort, clinical) = call.run, call.cohort()
        asked = patient_outcome(cohort, clinical, read_outcome(clinical, outcome, levels, event, kind), given)
        other = None if measured_in is None else read_gene_ids(measured_in, measured_annotation, run.journal)
        question = workflow.Question(
            asked,
            covariates_of(clinical, covariates),
            batch_of(clinical, batch),
            other_columns(cohort, clinical, asked, given),
            clinical.trait(guide) if guide else None,
            traits_of(clinical, traits),
            None if other is None else shared_genes(cohort, other),
        )
        if question.guide and question.guide.kind == "classes":
            raise InputError(
                f'The guide "{guide}" has unordered levels. Give a column of numbers, grades or two levels.'
            )
        network = None if edges is None else read_edges(edges, run.recipe.network, run.journal)
        knowledge = Knowledge(read_collections(sets, run.journal), network)
        return call.finish(
            DiscoverResult, workflow.discover(cohort, question, knowledge, run.recipe, run.runner, run.journal)
        )
