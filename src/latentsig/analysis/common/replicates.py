"""One row for each patient and value: a patient's samples with the same outcome count once."""

from dataclasses import replace

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.stats.basics import mean_by


def _keys(patients: Array, values: Array) -> Array:
    return np.column_stack([patients, values])


def first_rows(patients: Array, values: Array) -> Array:
    """The first row of each patient and value, in the order of the patients."""
    return np.unique(_keys(patients, values), axis=0, return_index=True)[1]


def patient_means(patients: Array, values: Array, x: Array) -> tuple[Array, Array]:
    """The first row of each patient and value, and the mean of `x` over its rows."""
    return mean_by(_keys(patients, values), x)


def counting_patients_once(outcome: Trait, patients: Array) -> Trait:
    """The outcome, marked with its patients if any has several samples with one value."""
    has_replicates = len(first_rows(patients, outcome.values)) < len(patients)
    return replace(outcome, patients=patients if has_replicates else None)


def by_patient(trait: Trait, predictions: Array) -> tuple[Trait, Array]:
    """A marked trait without its replicates, and the mean of their predictions."""
    if trait.patients is None:
        return trait, predictions
    first, means = patient_means(trait.patients, trait.values, predictions)
    return replace(trait.take(first), patients=None), means


def without_replicates(trait: Trait) -> Trait:
    return by_patient(trait, trait.values[:, None])[0]
