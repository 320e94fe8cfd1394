"""`discover`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Needs, Option, Overrides
from latentsig.api.decorators import analysis

if TYPE_CHECKING:
    from latentsig.api.run import Run


def _number_or_auto(genes: int | str) -> int | str:
    if isinstance(genes, str) and genes.isdecimal():
        return int(genes)
    return genes


@analysis
def discover(
    run: Run,
    expr: o.Expr,
    samples: o.Samples = None,
    *,
    outcome: o.Outcome,
    levels: o.Levels = None,
    event: o.Event = None,
    kind: Annotated[Literal["classes", "ordered", "continuous"] | None, Option("KIND")] = None,
    genes: Annotated[int | str | None, Option("N"), Overrides("ranking.genes", _number_or_auto)] = None,
    formula_genes: Annotated[o.Count, Overrides("formula.genes")] = None,
    compare: o.File = None,
    recipe: o.Recipe = o.DEFAULT_RECIPE,
    repeats: Annotated[o.Count, Overrides("evaluation.repeats")] = None,
    permutations: Annotated[o.Count, Overrides("evaluation.permutations")] = None,
    random_panels: o.RandomPanels = None,
    guide: o.Column = None,
    traits: o.Traits = None,
    covariates: o.Covariates = None,
    batch: o.Batch = None,
    ignore: o.Ignore = None,
    measured_in: o.Matrix = None,
    measured_annotation: Annotated[o.File, Needs("measured_in")] = None,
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

    The test is a nested cross-validation. The defaults are those of the default recipe.

    Parameters
    ----------
    kind
        classes, ordered or continuous. Inferred otherwise.
    genes
        Genes in the signature, or auto. Default: 50.
    formula_genes
        Genes in the formula. Default: 20.
    compare
        Published signatures to set beside ours: a table of signature, gene and weight.
    repeats
        Repeats of four-fold cross-validation. Default: 5.
    permutations
        Shuffles of the outcome. Default: 99.
    guide
        Keep the units that follow this trait.
    covariates
        Measure what the genes add to these columns.
    measured_in
        Choose only genes that this matrix also has.
    measured_annotation
        Gene symbols for `measured_in`.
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
    """
    from latentsig.analysis.common import inputs
    from latentsig.analysis.discover import run as workflow
    from latentsig.analysis.discover.inputs import guide_of
    from latentsig.analysis.discover.interpretation import Knowledge
    from latentsig.analysis.predict import alignment
    from latentsig.api.inputs import CohortSource, reusing
    from latentsig.api.results.discover import DiscoverResult
    from latentsig.io.cohorts import read_gene_ids
    from latentsig.io.knowledge.gene_sets import read_collections
    from latentsig.io.knowledge.links import read_edges
    from latentsig.io.samples.outcome import read_outcome
    from latentsig.io.signature.weights import read_weights

    journal = run.journal
    source = CohortSource(expr, samples, id_column, missing, where, group, scale, annotation)
    cohort, clinical, parsed = source.read(journal)
    named = inputs.NamedColumns(covariates=covariates, batch=batch, ignore=ignore, where=where, event=event)
    asked = read_outcome(clinical, outcome, levels, event, kind)
    asked = inputs.patient_outcome(cohort, clinical, asked, named)
    other = None
    if measured_in is not None:
        other = read_gene_ids(measured_in, reusing(parsed, measured_annotation), journal)
    question = workflow.Question(
        outcome=asked,
        covariates=inputs.covariates_of(clinical, covariates),
        batch=inputs.batch_of(clinical, batch),
        others=inputs.other_columns(cohort, clinical, asked, named),
        guide=guide_of(clinical, guide),
        traits=inputs.traits_of(clinical, traits),
        measured=None if other is None else alignment.measured_in(cohort, other),
        compared=() if compare is None else read_weights(compare, journal),
    )
    network = None if edges is None else read_edges(edges, run.recipe.network, journal)
    knowledge = Knowledge(read_collections(sets, journal), network)
    found = workflow.discover(cohort, question, knowledge, run.recipe, run.runner, journal)
    return DiscoverResult.of(found, run)
