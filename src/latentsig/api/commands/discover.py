"""`discover`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Excludes, Needs, Option, Overrides
from latentsig.api.decorators import analysis
from latentsig.api.types import Expression

if TYPE_CHECKING:
    from latentsig.api.run import Run


def _number_or_auto(genes: int | str) -> int | str:
    if isinstance(genes, str) and genes.isdecimal():
        return int(genes)
    return genes


@analysis
def discover(
    run: Run,
    expr: o.Expr = None,
    samples: o.Samples = None,
    *,
    cohorts: o.Cohorts = None,
    outcome: o.Outcome,
    levels: o.Levels = None,
    event: o.Event = None,
    kind: Annotated[Literal["classes", "ordered", "continuous"] | None, Option("KIND")] = None,
    genes: Annotated[int | str | None, Option("N"), Overrides("ranking.genes", _number_or_auto)] = None,
    formula_genes: o.FormulaGenes = None,
    compare: o.File = None,
    recipe: o.Recipe = o.DEFAULT_RECIPE,
    repeats: Annotated[
        o.Count, Overrides("evaluation.repeats"), Excludes("cohorts", "each cohort is left out once")
    ] = None,
    permutations: Annotated[o.Count, Overrides("evaluation.permutations")] = None,
    random_panels: o.RandomPanels = None,
    guide: o.Column = None,
    traits: o.Traits = None,
    covariates: o.Covariates = None,
    horizon: Annotated[o.Horizon, Excludes("cohorts", "each cohort has a baseline risk of its own")] = None,
    prevalence: o.Prevalence = None,
    batch: o.Batch = None,
    ignore: o.Ignore = None,
    measured_in: Annotated[Expression | Sequence[Expression] | None, Option("EXPR", repeatable=True)] = None,
    measured_annotation: Annotated[o.File, Needs("measured_in")] = None,
    forest: o.Forest = None,
    sets: o.Sets = None,
    edges: o.File = None,
    id_column: o.IdColumn = None,
    missing: o.Missing = None,
    where: o.Where = None,
    group: o.Group = None,
    scale: o.Scale = None,
    annotation: o.Annotation = None,
    device: o.Device = o.DEFAULT_DEVICE,
    scheduler: o.Scheduler = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> latentsig.DiscoverResult:
    """Find a gene signature for an outcome, and validate it.

    The test is a nested cross-validation or, with `cohorts`, leaves each cohort out in turn. The defaults are those of
    the default recipe.

    Parameters
    ----------
    kind
        The kind of outcome: classes, ordered or continuous. By default it is inferred.
    genes
        The number of genes in the signature, or auto. Default: 50.
    compare
        A table of published signatures to compare with, with the columns signature, gene and weight.
    repeats
        The number of repeats of four-fold cross-validation. Default: 5.
    permutations
        The number of permutations of the outcome. Default: 99.
    guide
        Keep the units that correlate with this trait.
    covariates
        Measure what the genes add to these columns, and adjust the hazard or odds ratio for them.
    measured_in
        Choose only genes that this matrix also has.
    measured_annotation
        The gene annotation of `measured_in`.
    edges
        A protein network to place the genes in.

    Returns
    -------
    DiscoverResult
        The `verdict`, `performance`, `signature`, `formula`, `predictions` and `model`. Nothing is written without
        `out`.

    Examples
    --------
    >>> latentsig.discover("expr.tsv", "s.csv", outcome="severity", levels=["mild", "severe"])

    From the shell::

        latentsig discover expr.tsv --samples s.csv --outcome severity --levels mild,severe
        latentsig discover expr.tsv --samples s.csv --outcome os_days --event os_event
        latentsig discover --cohorts cohorts.tsv --outcome severity --levels mild,severe
    """
    from latentsig.analysis.cohorts.family import require_poolable
    from latentsig.analysis.cohorts.members import gather_journals
    from latentsig.analysis.common.inputs import NamedColumns, other_columns, patient_outcome
    from latentsig.analysis.discover import run as workflow
    from latentsig.analysis.discover.inputs import Brief, question_of
    from latentsig.analysis.discover.interpretation import Knowledge
    from latentsig.analysis.evidence.inputs import ClinicalUse
    from latentsig.api.cohorts import CohortSet
    from latentsig.api.inputs import CohortSource, read_platforms
    from latentsig.api.results.discover import DiscoverResult
    from latentsig.io.knowledge.annotation import Annotation
    from latentsig.io.knowledge.gene_sets import read_collections
    from latentsig.io.knowledge.links import read_edges
    from latentsig.io.samples.columns import listed
    from latentsig.io.samples.outcome import read_outcome
    from latentsig.io.signature.weights import read_weights

    journal = run.journal
    source = CohortSource(expr, samples, id_column, missing, where, group, scale, annotation)
    named = NamedColumns(covariates=covariates, batch=batch, ignore=ignore, where=where, event=event)

    def read_brief(parsed: Annotation | None) -> Brief:
        return Brief(
            outcome=outcome,
            named=named,
            guide=guide,
            traits=traits,
            platforms=read_platforms(measured_in, measured_annotation, parsed, journal),
            compared=() if compare is None else read_weights(compare, journal),
            forests=tuple(listed(forest)),
            use=ClinicalUse(horizon, prevalence),
        )

    def read_knowledge() -> Knowledge:
        network = None if edges is None else read_edges(edges, run.recipe.network, journal)
        return Knowledge(read_collections(sets, journal), network)

    if cohorts is None:
        cohort, clinical, parsed = source.read(journal)
        asked = patient_outcome(cohort, clinical, read_outcome(clinical, outcome, levels, event, kind), named)
        question = question_of(
            cohort, clinical, asked, other_columns(cohort, clinical, asked, named), read_brief(parsed)
        )
        found = workflow.discover(cohort, question, read_knowledge(), run.recipe, run.runner, journal)
    else:
        require_poolable(run.recipe)
        several = CohortSet.read(cohorts, source, named, run).on_common_genes()
        family = several.family(several.outcomes(outcome, levels, kind, journal), run)
        found = workflow.discover_across(family, read_brief(None), read_knowledge(), run.recipe, run.runner, journal)
        gather_journals(several.members, journal)
    return DiscoverResult.of(found, run)
