"""Packing trained units, so that new samples can be projected onto them."""

import numpy as np

from latentsig.analysis.common.export import panel_of, reference_of
from latentsig.analysis.embed.inputs import Subjects
from latentsig.analysis.embed.units import TrainedUnits
from latentsig.analysis.programs.summary import Programs
from latentsig.core.signature import UnitModel


def export_units(subjects: Subjects, trained: TrainedUnits, programs: Programs) -> UnitModel:
    inputs = trained.inputs
    encoder = trained.latent.encoder
    units = trained.latent.units(inputs.sample)
    first_weights, _ = encoder.layers[0]
    return UnitModel(
        reference=reference_of(subjects.cohort, inputs.normaliser),
        panel=panel_of(inputs.sample, inputs.columns, np.abs(first_weights).sum(axis=1), 0.0),
        encoder=encoder,
        means=units.mean(axis=0),
        deviations=units.std(axis=0),
        names=tuple(programs.summary["name"]),
        flags=tuple(programs.summary["flag"]),
        cohorts=tuple(subjects.cohorts),
    )
