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
    expr: o.Expr,
    samples: o.Samples = None,
    *,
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
    """Learn latent units with an autoencoder.

    No outcome is needed.

    Parameters
    ----------
    model
        dae (denoising, the default) or vae (variational).
    latent
        The number of units.
    tune
        Choose settings by held-out loss over a grid.
    clusters
        Sample clusters to cut. Default: 3.

    Returns
    -------
    EmbedResult
        `units` is samples x units, `weights` genes x units, and `unit_summary` says which to trust.

    Examples
    --------
    >>> latentsig.embed("expr.tsv", "s.csv", traits=["severity", "age"])

    From the shell::

        latentsig embed expr.tsv --samples s.csv --traits severity,age
        latentsig embed expr.h5ad --model vae --latent 8
    """
    from latentsig.analysis.common.inputs import traits_of
    from latentsig.analysis.embed import run as workflow
    from latentsig.analysis.embed.inputs import with_patients
    from latentsig.api.inputs import CohortSource
    from latentsig.api.results.embed import EmbedResult

    choose("--model", model, ("dae", "vae"))
    if clusters < 1:
        raise InputError(f"--clusters is {clusters}. Give 1 or more.")
    source = CohortSource(expr, samples, id_column, missing, where, group, scale, annotation)
    cohort, clinical, _ = source.read(run.journal, streamed=True)
    cohort = with_patients(cohort, clinical, traits, run.recipe)
    asked = traits_of(clinical, traits)
    found = workflow.embed(cohort, model, tune, asked, clusters, run.recipe, run.runner, run.journal)
    return EmbedResult.of(found, run)
