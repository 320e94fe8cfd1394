"""Figures that set several cohorts side by side."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from latentsig.analysis.cohorts.meta import ForestRows
from latentsig.analysis.cohorts.performance import CohortTest
from latentsig.core.cohort import Trait
from latentsig.plots.performance import draw_kaplan_meier, draw_roc, draw_scores_by_outcome
from latentsig.plots.style import BLUE, DARK, GREY, ORANGE, WIDE, canvas, name_rows, panels, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROW_HEIGHT = 0.22
_LARGEST_MARKER = 70


def _draw_forest(axes: Any, forest: ForestRows, no_effect: float) -> list[str]:
    """Gives the names of its rows."""
    rows = forest.rows
    places = np.arange(len(rows))
    flagged = rows["flag"] != "" if "flag" in rows else np.zeros(len(rows), bool)
    shades = np.where(flagged, ORANGE, DARK)
    axes.axvline(no_effect, color=GREY, linestyle=":")
    axes.hlines(places, rows["low"], rows["high"], color=shades, linewidth=1)
    sizes = 6 + _LARGEST_MARKER * rows["weight"] / rows["weight"].max()
    axes.scatter(rows["value"], places, s=sizes, marker="s", color=shades, zorder=3)

    low, high = forest.interval
    pooled = len(rows)
    axes.fill([low, forest.value, high, forest.value], [pooled, pooled - 0.35, pooled, pooled + 0.35], color=BLUE)
    names = [*rows["cohort"], "Pooled"]
    if forest.prediction:
        axes.hlines(pooled + 1, *forest.prediction, color=BLUE, linewidth=3, alpha=0.5)
        names.append("Next cohort")
    axes.set_title(short(forest.title, 44))
    axes.locator_params(axis="x", nbins=5)
    return names


def forest(rows: ForestRows, label: str, no_effect: float = 0.0) -> Figure:
    figure, axes = canvas(max(2.8, 1.3 + _ROW_HEIGHT * (len(rows.rows) + 2)))
    name_rows(axes, _draw_forest(axes, rows, no_effect))
    axes.set_xlabel(label)
    return figure


def gene_forests(forests: Sequence[ForestRows], label: str) -> Figure:
    """Side by side, with the cohorts named once a row."""
    if len(forests) == 1:
        return forest(forests[0], label)
    figure, every = panels(len(forests), 3, height=0.9 + _ROW_HEIGHT * (len(forests[0].rows) + 1))
    for axes, rows in zip(every, forests, strict=True):
        name_rows(axes, _draw_forest(axes, rows, 0.0))
        axes.tick_params(labelleft=axes.get_subplotspec().is_first_col())
    figure.supxlabel(label, fontsize=9)
    return figure


def by_cohort(tests: Sequence[CohortTest], outcome: Trait) -> Figure:
    """A small panel for each cohort: its survival curves, its ROC curves, or its scores against the outcome."""
    figure, every = panels(len(tests), 4, height=2.3)
    figure.set_figwidth(WIDE)
    legend: dict[str, Any] = {}
    for axes, test in zip(every, tests, strict=True):
        found = test.diagnostics
        if found.scatter:
            draw_scores_by_outcome(axes, found.scatter, outcome, room=24)
        elif found.hazard:
            draw_kaplan_meier(axes, found.curves, outcome.name)
        else:
            draw_roc(axes, found.curves, outcome.levels)
        axes.set_title(f"{short(test.name, 20)}: {test.performance.value:.2f}")
        handles, names = axes.get_legend_handles_labels()
        # Each cohort's curves end their names with their own sizes.
        legend |= {re.sub(r" \(\d+\)$", "", name): handle for name, handle in zip(names, handles, strict=True)}
        place = axes.get_subplotspec()
        if not place.is_first_col():
            axes.set_ylabel("")
    if len(legend) > 1:
        figure.legend(legend.values(), legend, loc="outside lower center", ncols=5)
    return figure
