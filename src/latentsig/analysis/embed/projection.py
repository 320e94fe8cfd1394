"""New samples on the units that `embed` learnt."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.analysis.common.result import AnalysisResult, Tables
from latentsig.analysis.predict.alignment import FAR, adapted_inputs, align, decide_adaptation, stored_inputs
from latentsig.analysis.predict.checks import caution_about
from latentsig.core.arrays import Array, sample_rows
from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.recipe import Recipe
from latentsig.core.signature import COVERAGE_FLOOR, UnitModel
from latentsig.models.encoding import encode

_MOST_DRAWN = 1000


@dataclass(frozen=True, repr=False, eq=False)
class Projection(AnalysisResult):
    """`units` is samples x units, on the scale of training, and `scores` the same with each sample's `coverage`.
    `unit_summary` says how much of each unit these data measure."""

    units: pd.DataFrame
    scores: pd.DataFrame
    unit_summary: pd.DataFrame
    heatmap: Heatmap
    coverage: float
    adapted: bool

    @property
    def tables(self) -> Tables:
        return {"units": self.units.reset_index(), "scores": self.scores, "unit_summary": self.unit_summary}

    @property
    def findings(self) -> dict[str, Any]:
        return {
            "samples": len(self.units),
            "units": self.units.shape[1],
            "coverage": self.coverage,
            "adapted": self.adapted,
        }


def _unit_coverage(model: UnitModel, measured: Array) -> Array:
    """Samples x units: the share of each unit's weight that falls on genes which the sample has."""
    weights, _ = model.encoder.layers[0]
    sizes = np.abs(weights)
    if len(model.encoder.layers) > 1:
        sizes = np.tile(model.panel.importance[:, None], len(model.names))
    total = sizes.sum(axis=0)
    return np.where(total > 0, measured @ sizes / np.maximum(total, 1e-30), 1).clip(0, 1)


def _encoded(model: UnitModel, x: Array, coverage: Array) -> Array:
    """A missing gene has its training mean. In a linear unit, the others make up for it."""
    units = encode(model.encoder, x)
    if model.encoder.activation == "linear" and len(model.encoder.layers) == 1:
        units = model.means + (units - model.means) / np.maximum(coverage, COVERAGE_FLOOR)
    return np.where(coverage < COVERAGE_FLOOR, np.nan, units)


def project_samples(model: UnitModel, cohort: Cohort, adapt: bool, recipe: Recipe, journal: Journal) -> Projection:
    aligned = align(model, cohort)
    measured = ~np.isnan(aligned.values[:, model.panel.places])
    share = float(min(1, measured.any(axis=0) @ model.panel.importance))
    if share < COVERAGE_FLOOR:
        raise InputError(
            f"{cohort.source} has {measured.any(axis=0).sum():,} of the units' {measured.shape[1]:,} genes, with"
            f" {share:.0%} of their weight, and at least {COVERAGE_FLOOR:.0%} is needed. Give --annotation if the ids"
            " are probes."
        )
    if model.cohorts and not adapt:
        raise InputError(
            "These units come from several cohorts, each standardised by itself. Give --adapt to do the same."
        )
    if decide_adaptation(aligned, cohort, adapt, journal):
        x = adapted_inputs(model, aligned, cohort, recipe.preprocess)
    else:
        x = stored_inputs(model, aligned, None)
        caution_about(journal, cohort.samples, aligned.distances > FAR, "lay far from the training data")

    coverage = _unit_coverage(model, measured)
    names = [f"H{unit + 1}" for unit in range(len(model.names))]
    units = pd.DataFrame(_encoded(model, x, coverage), pd.Index(cohort.samples, name="sample"), names)
    if lost := list(units.columns[units.isna().any()]):
        journal.caution(f"Where a sample lacks most of a unit's genes, it has no value: {examples(lost)}.")
    z = (units.to_numpy() - model.means) / np.maximum(model.deviations, 1e-12)
    titles = tuple(f"{unit} {name}" for unit, name in zip(names, model.names, strict=True))
    summary = {"unit": names, "name": model.names, "flag": model.flags, "coverage": coverage.mean(axis=0)}
    return Projection(
        units=units,
        scores=units.reset_index().assign(coverage=np.minimum(measured @ model.panel.importance, 1).round(6)),
        unit_summary=pd.DataFrame(summary).assign(training_mean=model.means, training_sd=model.deviations),
        heatmap=Heatmap(np.nan_to_num(z[sample_rows(len(z), _MOST_DRAWN)]).T, titles, ()),
        coverage=share,
        adapted=adapt,
    )
