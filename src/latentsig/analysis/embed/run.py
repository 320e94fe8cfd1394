"""Latent units without an outcome, and how far they can be trusted."""

from collections.abc import Sequence

import pandas as pd

from latentsig.analysis.associate.run import associate
from latentsig.analysis.common.heatmaps import clustered_heatmap
from latentsig.analysis.embed.components import cluster_agreement, explained_variance, leading_plane
from latentsig.analysis.embed.export import export_units
from latentsig.analysis.embed.inputs import Subjects
from latentsig.analysis.embed.result import Embedding
from latentsig.analysis.embed.training import recipe_for, require_patients
from latentsig.analysis.embed.tuning import tune_recipe
from latentsig.analysis.embed.units import check_collapse, project, train_units, unit_evidence, with_stability
from latentsig.analysis.programs.summary import describe_programs
from latentsig.core.cohort import GeneSets
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.stats.structure import clusters, principal_axes


def embed(
    subjects: Subjects,
    model: str,
    tune: bool,
    collections: Sequence[GeneSets],
    count: int,
    recipe: Recipe,
    runner: Runner,
    journal: Journal,
) -> Embedding:
    cohort = subjects.cohort
    traits = subjects.traits
    require_patients(cohort)
    recipe = recipe_for(model, recipe)
    tuning = None
    if tune:
        tuning, recipe = tune_recipe(cohort, model, recipe, runner)
    trained = train_units(cohort, model, recipe, runner, journal)
    collapsed = check_collapse(trained, journal)
    latent = trained.latent
    axes, _ = principal_axes(trained.inputs.sample, max(2, len(latent.usable)))
    units, components = project(cohort, trained, axes)

    usable = units.iloc[:, latent.usable]
    associated = associate(usable, traits, cohort.groups, recipe.units.min_correlation) if traits else None
    evidence = unit_evidence(subjects, trained, units, model, recipe, runner.device)
    programs = describe_programs(evidence, associated.associations if associated else None, collections, recipe)
    genes = cohort.gene_table(trained.inputs.genes)[["gene"]]
    return Embedding(
        model=model,
        scale=cohort.scale,
        levelled=trained.inputs.levelled,
        traits=tuple(traits),
        recipe=recipe,
        units=units,
        weights=genes.join(pd.DataFrame(latent.weights, columns=latent.names)),
        programs=with_stability(programs, trained),
        saved=export_units(subjects, trained, programs),
        overlap=subjects.overlap,
        losses=trained.losses,
        tuning=tuning,
        components=components,
        plane=leading_plane(usable),
        explained=explained_variance(trained, axes),
        clusters=pd.DataFrame({"sample": cohort.samples, "cluster": clusters(usable.to_numpy(), count)}),
        agreement=cluster_agreement({"units": usable, "components": components}, traits),
        heatmap=clustered_heatmap(usable, traits),
        associated=associated,
        collapsed=collapsed,
    )
