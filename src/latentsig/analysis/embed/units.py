"""An autoencoder's units: training them, and how far they can be trusted."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from latentsig.analysis.embed.inputs import Subjects
from latentsig.analysis.embed.training import NetworkInputs, encoder_of, inputs_of, job_of, split_inputs, train_all
from latentsig.analysis.programs.denoisers import denoiser_refit, train_job
from latentsig.analysis.programs.latent import LatentUnits, latent_of, require_units
from latentsig.analysis.programs.recurrence import Refit
from latentsig.analysis.programs.summary import Programs, UnitEvidence
from latentsig.core.arrays import Array, blocks, sample_rows
from latentsig.core.cohort import Cohort
from latentsig.core.fitted import Encoder
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import derive
from latentsig.models.encoding import encode
from latentsig.models.jobs import Job
from latentsig.preprocess.levelling import LEVELLED
from latentsig.preprocess.normalise import MOST_FITTED
from latentsig.stats.structure import best_match

_BLOCK_CELLS = 1 << 23


@dataclass(frozen=True)
class TrainedUnits:
    """`replicas` were trained from other seeds, and `losses` come from a run that held some patients out.
    `divergence` is each VAE unit's from its prior."""

    inputs: NetworkInputs
    latent: LatentUnits
    replicas: list[Encoder]
    losses: pd.DataFrame
    divergence: Array | None


def train_units(cohort: Cohort, model: str, recipe: Recipe, runner: Runner, journal: Journal) -> TrainedUnits:
    split = split_inputs(cohort, recipe, 0)
    inputs = inputs_of(cohort, np.arange(len(cohort.samples)), None, recipe)
    if inputs.levelled:
        journal.decide(LEVELLED)
    x = inputs.sample
    seed, *other_seeds = (derive(recipe.seed, "embed", index) for index in range(1 + recipe.tuning.seeds))
    job = job_of(model, inputs.data, recipe, seed)
    replica_jobs = [job_of(model, x, recipe, other) for other in other_seeds]
    watched_job = job_of(model, split.data, recipe, seed, split.held_out)
    trained, *trained_replicas, watched = train_all([job, *replica_jobs, watched_job], runner, "Training")

    settings = recipe.units
    divergence = None
    if model == "vae" and isinstance(job, Job):
        from latentsig.models.vae import vae_posterior

        # Few VAE dimensions carry information, and showing which is the point, so all are kept.
        settings = recipe.changed({"units.min_variance": 0, "units.merge_above": 1}).units
        divergence = vae_posterior(job, trained, x)[2].mean(axis=0)
    encoder, weights = encoder_of(model, job, trained, recipe, x)
    latent = latent_of(np.arange(x.shape[1]), encoder, weights, x, settings)
    require_units(latent.variances, settings)

    pairs = zip(replica_jobs, trained_replicas, strict=True)
    replicas = [encoder_of(model, own_job, own, recipe, x)[0] for own_job, own in pairs]
    epochs = pd.RangeIndex(1, len(watched.curves) + 1, name="epoch")
    losses = pd.DataFrame(watched.curves, epochs, ["training", "held_out"])
    return TrainedUnits(inputs, latent, replicas, losses, divergence)


def project(cohort: Cohort, trained: TrainedUnits, axes: Array) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every sample's units, and its components on the principal `axes`, in one pass over the matrix."""
    units = []
    components = []
    for rows in blocks(len(cohort.samples), len(trained.inputs.genes), _BLOCK_CELLS):
        x = trained.inputs.data[rows]
        units.append(trained.latent.units(x))
        components.append(x @ axes)
    index = pd.Index(cohort.samples, name="sample")
    component_names = [f"PC{axis + 1}" for axis in range(axes.shape[1])]
    return (
        pd.DataFrame(np.vstack(units), index, trained.latent.names),
        pd.DataFrame(np.vstack(components), index, component_names),
    )


def _refit(model: str, recipe: Recipe, units: int, device: str) -> Refit:
    if model == "dae":
        return denoiser_refit(recipe, units, device)

    def refit(x: Array, name: str) -> Array:
        job = job_of(model, x, recipe, derive(recipe.seed, "refit", name))
        return encoder_of(model, job, train_job(job, device), recipe, x)[1]

    return refit


def unit_evidence(
    subjects: Subjects, trained: TrainedUnits, units: pd.DataFrame, model: str, recipe: Recipe, device: str
) -> UnitEvidence:
    inputs = trained.inputs
    cohort = subjects.cohort
    return UnitEvidence(
        latent=trained.latent,
        labels=cohort.labels[inputs.genes],
        x=inputs.sample,
        groups=cohort.groups[inputs.sampled],
        units=units,
        technical=subjects.technical,
        refit=_refit(model, recipe, units.shape[1], device),
        cohorts={
            name: inputs.data[rows[sample_rows(len(rows), MOST_FITTED)]] for name, rows in subjects.cohorts.items()
        },
    )


def with_stability(programs: Programs, trained: TrainedUnits) -> Programs:
    x = trained.inputs.sample
    units = trained.latent.units(x)
    stability = np.mean([best_match(units, encode(replica, x)) for replica in trained.replicas], axis=0)
    summary = programs.summary.assign(stability=stability)
    if trained.divergence is not None:
        summary["divergence"] = trained.divergence
    return replace(programs, summary=summary)


def check_collapse(trained: TrainedUnits, journal: Journal) -> bool:
    if trained.divergence is None:
        return False
    from latentsig.models.vae import COLLAPSED_BELOW

    collapsed = bool(trained.divergence.sum() < COLLAPSED_BELOW)
    if collapsed:
        journal.caution("The VAE's posterior collapsed to its prior, so its units say little. Train for more epochs.")
    return collapsed
