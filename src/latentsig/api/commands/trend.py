"""`trend`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Excludes, Needs, Option
from latentsig.api.decorators import analysis
from latentsig.api.types import Names
from latentsig.core.errors import InputError

if TYPE_CHECKING:
    from latentsig.api.run import Run
    from latentsig.core.cohort import Cohort
    from latentsig.io.knowledge.annotation import Annotation


@analysis
def trend(
    run: Run,
    expr: o.Expr = None,
    samples: o.Samples = None,
    *,
    cohorts: o.Cohorts = None,
    stage: Annotated[str, Option("COL")],
    levels: Annotated[Names, Option("A,B,C")] = None,
    kind: Annotated[Literal["ordered"] | None, Option("KIND")] = None,
    recipe: o.Recipe = o.DEFAULT_RECIPE,
    covariates: o.Covariates = None,
    batch: o.Batch = None,
    ignore: o.Ignore = None,
    biotype: Annotated[str | None, Option("TYPE")] = None,
    targets: o.File = None,
    coexpression: Annotated[
        o.Matrix,
        Excludes("targets", "a table of targets takes the place of co-expressed genes"),
        Excludes("cohorts", "it holds the samples of one cohort"),
    ] = None,
    disease: Annotated[str | None, Option("NAME")] = None,
    disease_genes: o.File = None,
    sets: o.Sets = None,
    forest: o.Forest = None,
    formula_genes: o.FormulaGenes = None,
    validate: o.Matrix = None,
    validate_samples: Annotated[o.File, Needs("validate")] = None,
    validate_stage: Annotated[o.Column, Needs("validate")] = None,
    validate_levels: Annotated[Names, Option("A,B,C"), Needs("validate")] = None,
    validate_annotation: Annotated[o.File, Needs("validate")] = None,
    validate_scale: Annotated[str | None, Option("SCALE"), Needs("validate")] = None,
    id_column: o.IdColumn = None,
    missing: o.Missing = None,
    where: o.Where = None,
    group: o.Group = None,
    scale: o.Scale = None,
    annotation: o.Annotation = None,
    device: o.Device = o.DEFAULT_DEVICE,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> latentsig.TrendResult:
    """Find genes that progress across ordered stages.

    A score from those genes is validated on held-out patients. With `cohorts`, slopes are pooled over them, and
    each is left out in turn.

    Parameters
    ----------
    stage
        The column of ordered stages.
    levels
        Three or more stages, with the baseline first. Join levels with | to merge them.
    kind
        Give ordered to keep `levels` in an order that their names contradict.
    biotype
        Test only the genes of this biotype, such as lncRNA.
    targets
        A table of regulators and their targets.
    coexpression
        A second matrix of the same samples, in which to find targets.
    disease
        The disease to look up in `disease_genes`.
    disease_genes
        A table of genes and diseases.
    validate
        A second cohort on which to test each gene and the stage model.
    validate_samples
        The second cohort's sample table.
    validate_stage
        The second cohort's stage column, if it has another name.
    validate_levels
        The second cohort's names for the levels, in the same order.
    validate_annotation
        The second cohort's gene annotation.
    validate_scale
        The second cohort's scale. By default it is inferred.

    Returns
    -------
    TrendResult
        Each gene's shape in `trends`, the `headline` genes, the `held_out` validation, the stage `model`
        and its `formula`. A second cohort gives `replication`.

    Examples
    --------
    >>> latentsig.trend("expr.tsv", "s.csv", stage="stage", levels=["normal", "I", "II", "III"])

    From the shell::

        latentsig trend expr.tsv --samples s.csv --stage stage --levels normal,I,II,III
    """
    from latentsig.analysis.cohorts.family import require_poolable
    from latentsig.analysis.cohorts.members import gather_journals
    from latentsig.analysis.common.inputs import NamedColumns
    from latentsig.analysis.differential.inputs import comparison_of
    from latentsig.analysis.predict.inputs import outcome_for
    from latentsig.analysis.trend import run as workflow
    from latentsig.analysis.trend.inputs import TrendBrief, check_count, check_order, check_stages, genome_of
    from latentsig.analysis.trend.regulation import RegulationSources
    from latentsig.analysis.trend.second_cohort import with_second_cohort
    from latentsig.api.cohorts import CohortSet
    from latentsig.api.inputs import CohortSource, reusing
    from latentsig.api.results.trend import TrendResult
    from latentsig.io.cohorts import read_cohort
    from latentsig.io.knowledge.gene_sets import read_collections
    from latentsig.io.knowledge.relations import read_disease_genes, read_regulation
    from latentsig.io.samples.columns import Clinical, listed
    from latentsig.io.samples.outcome import read_outcome

    if (disease is None) != (disease_genes is None):
        raise InputError("--disease names a disease in the table that --disease-genes gives. Give both, or neither.")
    check_order(levels, kind)
    check_count(listed(levels), stage)
    # A stage model is not compared with random panels in the second cohort.
    run = run.with_settings({"evaluation.random_panels": 0})
    journal = run.journal
    source = CohortSource(expr, samples, id_column, missing, where, group, scale, annotation)
    named = NamedColumns(covariates=covariates, batch=batch, ignore=ignore, where=where)

    def brief_for(parsed: Annotation | None, partners: Cohort | None) -> TrendBrief:
        knowledge = RegulationSources(
            genome_of(parsed),
            read_collections(sets, journal),
            None if targets is None else read_regulation(targets, journal),
            partners,
            None if disease is None else read_disease_genes(disease_genes, disease, journal),
        )
        second = None
        if validate is not None:
            symbols = reusing(parsed, validate_annotation)
            second = read_cohort(validate, validate_samples, journal, scale=validate_scale, annotation=symbols)
        return TrendBrief(biotype, knowledge, second, tuple(listed(forest)))

    if cohorts is None:
        cohort, clinical, parsed = source.read(journal)
        stages = read_outcome(clinical, stage, levels, kind="ordered")
        check_stages(stages, levels, journal)
        comparison = comparison_of(cohort, clinical, stages, named, run.recipe)
        brief = brief_for(parsed, None if coexpression is None else read_cohort(coexpression, cohort.clinical, journal))
        found = workflow.trend(comparison, brief, run.recipe, device, journal)
    else:
        require_poolable(run.recipe)
        several = CohortSet.read(cohorts, source, named, run).on_common_genes()
        outcomes = several.outcomes(stage, levels, "ordered", journal)
        check_stages(outcomes[0], levels, journal)
        brief = brief_for(None, None)
        found = workflow.trend_across(several.family(outcomes, run), stage, brief, run.recipe, run.runner, journal)
        gather_journals(several.members, journal)
    if brief.second is not None:
        its_clinical = Clinical.of(brief.second, journal, missing)
        its_stages = outcome_for(found.model, its_clinical, validate_stage or stage, validate_levels, None)
        its_named = NamedColumns(covariates=covariates, batch=batch, ignore=ignore)
        found = with_second_cohort(found, brief.second, its_clinical, its_stages, its_named, run.recipe, run.runner)
    return TrendResult.of(found, run)
