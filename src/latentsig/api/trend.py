"""`trend`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from latentsig.analysis.predict.alignment import measured_in
from latentsig.analysis.predict.run import predict
from latentsig.analysis.trend import run as workflow
from latentsig.analysis.trend.regulation import RegulationSources
from latentsig.analysis.trend.result import Trends
from latentsig.api.differential import comparison_of
from latentsig.api.findings import prediction_findings
from latentsig.api.predict import outcome_for
from latentsig.api.result import Result, write_back
from latentsig.api.run import started
from latentsig.api.types import Expression, RecipeSource, Sets, TableSource
from latentsig.core.errors import InputError, choose
from latentsig.core.journal import Journal
from latentsig.genes.bundled import gencode_genes
from latentsig.io.cohorts import Where, read_cohort
from latentsig.io.knowledge.annotation import read_annotation
from latentsig.io.knowledge.gene_sets import read_collections
from latentsig.io.knowledge.relations import read_disease_genes, read_regulation
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.samples.outcome import read_outcome, require_evident_order
from latentsig.io.signature.file import save_signature
from latentsig.io.text.files import PathName
from latentsig.report.page import Page
from latentsig.report.trend import trend_page


@dataclass(frozen=True, repr=False, eq=False)
class TrendResult(Result, Trends):
    """Each gene's shape in `trends`, the `headline` genes, the `held_out` validation and the stage `model`."""

    def _page(self) -> Page:
        return trend_page(self)

    def _findings(self) -> dict[str, Any]:
        held = self.held_out
        return {
            "counts": self.counts,
            "published": self.published_counts | {"expected_from_steps": self.expected_from_steps},
            "levels": self.stage.counts,
            "scale": self.model.reference.normaliser.scale,
            "validation": held
            and {
                "passed": held.passed,
                "tests": held.tests.to_dict("records"),
                "divergence": held.divergence,
                "collapsed": held.collapsed,
            },
            "external": self.external and prediction_findings(self.external),
        }

    def _write_extras(self, folder: Path) -> None:
        save_signature(self.model, folder / "model.sig")

    def to_anndata(self, data: Any, key: str = "latentsig") -> None:
        """Write the numeric columns of `trends` to `data.varm[key]`."""
        write_back(data, key, by_gene=self.trends.set_index("gene"))


def _genome(annotation: TableSource | None, journal: Journal) -> pd.DataFrame:
    """A user's GTF in place of the bundled table; or that table, under any biotypes that the user gives."""
    own = None if annotation is None else read_annotation(annotation, journal).table
    if own is None or "biotype" not in own:
        return gencode_genes()
    return own if "start" in own else own[own["biotype"] != ""].combine_first(gencode_genes())


def trend(
    expr: Expression,
    samples: TableSource | None = None,
    *,
    stage: str,
    levels: Names = None,
    kind: Literal["ordered"] | None = None,
    recipe: RecipeSource = "default",
    covariates: Names = None,
    batch: str | None = None,
    ignore: Names = None,
    biotype: str | None = None,
    targets: TableSource | None = None,
    coexpression: Expression | None = None,
    disease: str | None = None,
    disease_genes: TableSource | None = None,
    sets: Sets = None,
    validate: Expression | None = None,
    validate_samples: TableSource | None = None,
    validate_stage: str | None = None,
    validate_levels: Names = None,
    validate_annotation: TableSource | None = None,
    validate_scale: str | None = None,
    id_column: str | None = None,
    missing: Names = None,
    where: Where = None,
    group: str | None = None,
    scale: str | None = None,
    annotation: TableSource | None = None,
    device: str = "cpu",
    seed: int | None = None,
    threads: int | None = None,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> TrendResult:
    """Find the genes that keep changing across three or more ordered stages, and validate them on held-out patients.

    The keywords are the options of `latentsig trend`. `levels` lists the baseline first.
    """
    with started("trend", locals(), {"evaluation.random_panels": 0}) as call:
        if (disease is None) != (disease_genes is None):
            raise InputError(
                "--disease names a disease in the table that --disease-genes gives. Give both, or neither."
            )
        call.require("validate", *(name for name in call.given if name.startswith("validate_")))
        call.forbid("coexpression", "targets", "a table of targets takes the place of co-expressed genes")
        if kind is None:
            require_evident_order(listed(levels), "keep yours with --kind ordered")
        else:
            choose("--kind", kind, ["ordered"])
        run, journal, (cohort, clinical) = call.run, call.run.journal, call.cohort()
        stages = read_outcome(clinical, stage, levels, kind="ordered") if len(listed(levels)) not in (1, 2) else None
        if stages is None or len(stages.levels) < 3:
            raise InputError(
                f'A trend in "{stage}" needs three levels or more, baseline first. For two, use latentsig differential.'
            )
        if levels is None:
            journal.decide(f'The levels of "{stages.name}" are taken in the order {", ".join(stages.levels)}.')
        comparison = comparison_of(cohort, clinical, stages, call)
        sources = RegulationSources(
            _genome(annotation, journal),
            read_collections(sets, journal),
            None if targets is None else read_regulation(targets, journal),
            None if coexpression is None else read_cohort(coexpression, cohort.clinical, journal),
            None if disease is None else read_disease_genes(disease_genes, disease, journal),
        )
        second = (
            None
            if validate is None
            else read_cohort(validate, validate_samples, journal, scale=validate_scale, annotation=validate_annotation)
        )
        found = workflow.trend(
            comparison, biotype, measured_in(cohort, second) if second else None, sources, run.recipe, device, journal
        )
        if second:
            known = outcome_for(
                found.model,
                Clinical.of(second, journal, missing),
                validate_stage or stage,
                validate_levels,
                None,
            )
            found = replace(
                found, external=predict(found.model, second, known, (), None, None, run.recipe, run.runner, journal)
            )
        return call.finish(TrendResult, found)
