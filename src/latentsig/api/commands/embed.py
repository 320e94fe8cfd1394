"""`embed`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Excludes, Option, Overrides
from latentsig.api.decorators import analysis
from latentsig.core.errors import InputError, choose

if TYPE_CHECKING:
    from latentsig.api.run import Run


@analysis
def embed(
    run: Run,
    expr: o.Expr = None,
    samples: o.Samples = None,
    *,
    cohorts: o.Cohorts = None,
    model: Annotated[str, Option("MODEL")] = "dae",
    latent: Annotated[
        o.Count,
        Overrides("vae.latent", when=("model", "vae")),
        Overrides("autoencoder.units", when=("model", "dae")),
        Overrides("autoencoder.samples_per_unit", lambda _: 0, when=("model", "dae")),
        Excludes("tune", "tuning chooses the number of units"),
    ] = None,
    recipe: o.Recipe = o.DEFAULT_RECIPE,
    tune: bool = False,
    traits: o.Traits = None,
    sets: o.Sets = None,
    batch: o.Batch = None,
    ignore: o.Ignore = None,
    clusters: Annotated[int, Option("N")] = 3,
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
) -> latentsig.EmbedResult:
    """Learn gene programs with an autoencoder.

    No outcome is needed. Each unit is named, and checked in two halves of the patients or, with `cohorts`, in each
    cohort.

    Parameters
    ----------
    model
        The autoencoder: dae (denoising, the default) or vae (variational).
    latent
        The number of units. By default it is chosen from the data.
    tune
        Choose settings by held-out loss over a grid.
    batch
        Flag the units that follow this column.
    ignore
        The columns that are not to be checked as patient ids or batches.
    clusters
        The number of clusters to divide the samples into. Default: 3.

    Returns
    -------
    EmbedResult
        `units` is samples x units, `weights` genes x units, and `unit_summary` says which to trust.
        `predict` projects new samples onto `saved`.

    Examples
    --------
    >>> latentsig.embed("expr.tsv", "s.csv", traits=["severity", "age"])

    From the shell::

        latentsig embed expr.tsv --samples s.csv --traits severity,age
        latentsig embed expr.h5ad --model vae --latent 8
        latentsig embed --cohorts cohorts.tsv --sets reactome.gmt
    """
    from latentsig.analysis.cohorts.family import gather_samples
    from latentsig.analysis.cohorts.members import gather_journals
    from latentsig.analysis.common.inputs import NamedColumns
    from latentsig.analysis.embed import run as workflow
    from latentsig.analysis.embed.inputs import pooled_subjects, subjects_of
    from latentsig.api.cohorts import CohortSet
    from latentsig.api.inputs import CohortSource
    from latentsig.api.results.embed import EmbedResult
    from latentsig.io.knowledge.gene_sets import read_collections

    choose("--model", model, ("dae", "vae"))
    if clusters < 1:
        raise InputError(f"--clusters is {clusters}. Give 1 or more.")
    source = CohortSource(expr, samples, id_column, missing, where, group, scale, annotation)
    named = NamedColumns(batch=batch, ignore=ignore)
    journal = run.journal
    if cohorts is None:
        cohort, clinical, _ = source.read(journal, streamed=True)
        subjects = subjects_of(cohort, clinical, traits, named, run.recipe)
    else:
        members = CohortSet.read(cohorts, source, named, run).on_common_genes().members
        family = gather_samples(members, run.recipe.preprocess, run.runner, journal)
        subjects = pooled_subjects(family, traits, named, run.recipe, run.runner, journal)
        gather_journals(members, journal)
    collections = read_collections(sets, journal)
    found = workflow.embed(subjects, model, tune, collections, clusters, run.recipe, run.runner, journal)
    return EmbedResult.of(found, run)
