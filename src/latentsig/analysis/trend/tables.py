"""The tested genes as tables, strongest first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.analysis.trend.gene_tests import TrendTests
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.recipe import Recipe
from latentsig.stats.monotone import LABELS

_PROFILES = 12
# By sign: 0, 1 and -1.
_DIRECTIONS = np.array(["", "up", "down"], object)


@dataclass(frozen=True)
class TrendTables:
    """`called` are the headline's genes, as the cohort's columns."""

    trends: pd.DataFrame
    headline: pd.DataFrame
    profiles: pd.DataFrame
    called: Array


def _trend_table(cohort: Cohort, stage: Trait, tested: TrendTests, calls: Array, biotypes: Array) -> pd.DataFrame:
    """In the order of `tested.genes`."""
    levels = stage.levels
    means = tested.means
    low, high = tested.shapes.slope.interval
    columns = {
        "biotype": biotypes[tested.genes],
        "label": tested.labels,
        "direction": _DIRECTIONS[tested.shapes.direction],
        "published_call": _DIRECTIONS[calls[tested.genes]],
        **{f"mean_{level}": means[:, k] for k, level in enumerate(levels)},
        **{f"lfc_{level}": means[:, k] - means[:, 0] for k, level in enumerate(levels) if k},
        "net_lfc": means[:, -1] - means[:, 0],
        "late_lfc": means[:, -1] - means[:, 1],
        "slope": tested.shapes.slope.estimate,
        "slope_low": low,
        "slope_high": high,
        "onset": np.where(tested.labels == "progressive", tested.shapes.onset, ""),
    }
    for k, label in enumerate(LABELS):
        columns |= {f"p_{label}": tested.shapes.p[:, k], f"q_{label}": tested.q[:, k]}
    return cohort.gene_table(tested.genes).assign(**columns)


def _profile_table(cohort: Cohort, stage: Trait, tested: TrendTests, rows: Array) -> pd.DataFrame:
    levels = stage.levels
    means = tested.means[rows].ravel()
    margins = tested.margins[rows].ravel()
    table = cohort.gene_table(np.repeat(tested.genes[rows], len(levels)))
    return table.assign(level=list(levels) * len(rows), mean=means, low=means - margins, high=means + margins)


def tabulate(
    cohort: Cohort, stage: Trait, tested: TrendTests, calls: Array, biotypes: Array, recipe: Recipe
) -> TrendTables:
    """The headline holds the progressive genes or, under the published recipe, the paper's `calls`."""
    table = _trend_table(cohort, stage, tested, calls, biotypes)
    order = np.lexsort((-tested.shapes.strength, tested.shapes.p[:, -1]))
    by_paper = recipe.trend.published_headline
    called = calls[tested.genes] != 0 if by_paper else tested.labels == "progressive"
    top = order[called[order]]
    headline = table.iloc[top].reset_index(drop=True)
    if by_paper:
        headline["direction"] = headline["published_call"]
    profiles = _profile_table(cohort, stage, tested, top[:_PROFILES])
    return TrendTables(table.iloc[order].reset_index(drop=True), headline, profiles, tested.genes[top])
