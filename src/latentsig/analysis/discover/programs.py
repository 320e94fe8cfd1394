"""The programs of a final model: which follow the outcome, and to which the signature's genes belong."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.discover.design import Design
from latentsig.analysis.programs.denoisers import denoiser_refit
from latentsig.analysis.programs.latent import TrainingData
from latentsig.analysis.programs.summary import Programs, UnitEvidence, describe_programs
from latentsig.core.arrays import Array, sample_rows
from latentsig.core.cohort import GeneSets
from latentsig.stats.basics import correlation

_MOST_SAMPLES = 1500
# A gene belongs to the program that it follows most closely, from this correlation.
_MEMBER = 0.5


def memberships(data: TrainingData, genes: Array) -> pd.DataFrame:
    """For these columns of the normalised matrix: each one's `program` or "", and its `program_r` with the closest."""
    latent = data.latent_space.latent
    r = np.zeros((len(genes), data.units.shape[1]))
    r[:, latent.usable] = correlation(data.x.take(genes, axis=1), data.units[:, latent.usable])
    closest = np.abs(r).argmax(axis=1)
    best = r[np.arange(len(genes)), closest]
    belongs = np.abs(best) >= _MEMBER
    return pd.DataFrame({"program": np.where(belongs, latent.names[closest], ""), "program_r": best})


def programs_of(
    design: Design, data: TrainingData, genes: Array, associations: pd.DataFrame | None, collections: Sequence[GeneSets]
) -> Programs:
    """The summary gains the `genes` of the signature in each, and how it goes with the outcome."""
    study = design.study
    latent = data.latent_space.latent
    labels = design.cohort.labels[data.latent_space.normaliser.kept]
    rows = sample_rows(len(data.x), _MOST_SAMPLES)
    evidence = UnitEvidence(
        latent=latent,
        labels=labels[latent.columns],
        x=data.x[rows].take(latent.columns, axis=1),
        groups=study.groups[rows],
        units=pd.DataFrame(data.units, design.cohort.samples),
        technical=design.technical,
        refit=denoiser_refit(study.recipe, len(latent.names), study.device),
        cohorts={},
    )
    programs = describe_programs(evidence, associations, collections, study.recipe)
    members = (
        pd.Series(labels[genes]).groupby(memberships(data, genes)["program"]).agg(lambda own: ",".join(own.unique()))
    )
    summary = programs.summary.assign(signature_genes=programs.summary["unit"].map(members).fillna(""))
    tests = pd.DataFrame(columns=["unit", "statistic", "q"])
    if associations is not None:
        tests = associations[associations["trait"] == kind_of(study.outcome).as_trait(study.outcome).name]
    tests = tests.set_index("unit")[["statistic", "q"]].astype(float).reindex(summary["unit"])
    tests = tests.fillna({"statistic": 0, "q": 1}).add_prefix("outcome_")
    return replace(programs, summary=summary.join(tests, on="unit"))
