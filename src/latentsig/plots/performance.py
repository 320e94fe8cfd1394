"""Figures of how well a signature predicts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from latentsig.analysis.common.performance import Curve, Decision, Null, Performance
from latentsig.core.cohort import Trait
from latentsig.plots.style import (
    BLUE,
    DARK,
    GREY,
    ORANGE,
    RISK_COLOURS,
    boxes,
    canvas,
    colours,
    name_columns,
    name_rows,
    panels,
    points,
    short,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NUMBERED_CLASSES = 12
_MOST_TRAIT_PANELS = 8


def draw_roc(axes: Any, curves: Sequence[Curve], names: Sequence[str]) -> None:
    """`names` fixes the colour of each curve that has one of them."""
    axes.plot([0, 1], [0, 1], ":", color=GREY)
    shades = dict(zip(names, colours(len(names)), strict=True))
    for curve in curves:
        main = curve.name == "signature"
        width = 2.2 if main else 1.1
        layer = 3 if main else 2
        colour = shades.get(curve.name, BLUE)
        axes.plot(curve.x, curve.y, color=colour, linewidth=width, zorder=layer, label=short(curve.name, 32))
    axes.set(xlabel="1 - specificity", ylabel="Sensitivity")


def roc(curves: Sequence[Curve]) -> Figure:
    figure, axes = canvas(4.2)
    draw_roc(axes, curves, [curve.name for curve in curves])
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def intervals(table: pd.DataFrame, performance: Performance) -> Figure:
    """The table's columns are a name, a value, `low` and `high`."""
    figure, axes = canvas(max(3.0, 0.8 + 0.42 * len(table)))
    axes.axvline(performance.chance, color=GREY, linestyle=":")
    shades = [BLUE] + [DARK] * (len(table) - 1)
    axes.hlines(range(len(table)), table["low"], table["high"], color=shades)
    axes.scatter(table.iloc[:, 1], range(len(table)), color=shades, zorder=3)
    name_rows(axes, table.iloc[:, 0], 32)
    axes.locator_params(axis="x", nbins=5)
    axes.set_xlabel(performance.label)
    return figure


def nulls(named: dict[str, Null], label: str) -> Figure:
    figure, every = panels(len(named))
    for axes, (name, null) in zip(every, named.items(), strict=True):
        low = min(null.values.min(), null.observed)
        high = max(null.values.max(), null.observed)
        axes.hist(null.values, np.linspace(low - 0.005, high + 0.005, 36), color=GREY)
        axes.axvline(null.observed, color=BLUE, linewidth=2)
        axes.set(xlabel=label, ylabel="Runs", title=short(name, 40))
        axes.locator_params(nbins=5)
    return figure


def panel_sizes(table: pd.DataFrame, performance: Performance) -> Figure:
    figure, axes = canvas()
    places = range(len(table))
    axes.fill_between(places, table["low"], table["high"], color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(places, table[performance.metric], "o-", color=BLUE)
    axes.axhline(performance.chance, color=GREY, linestyle=":")
    name_columns(axes, table["genes"], room=50)
    axes.set(xlabel="Genes in the panel", ylabel=performance.label)
    return figure


def calibration(decision: Decision, level: str) -> Figure:
    figure, axes = canvas()
    axes.plot([0, 1], [0, 1], ":", color=GREY)
    axes.plot(decision.calibration["predicted"], decision.calibration["observed"], "o-", color=BLUE)
    axes.axvline(decision.threshold, color=ORANGE, linestyle="--", linewidth=1)
    axes.set(xlabel="Mean score", ylabel=f"Share that is {short(level)}")
    return figure


def confusion(table: pd.DataFrame) -> Figure:
    figure, axes = canvas(3.8)
    counts = table.to_numpy()
    axes.imshow(counts, cmap="Blues", vmin=0, aspect="auto", interpolation="none")
    if len(counts) <= _MOST_NUMBERED_CLASSES:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if count > 0.6 * counts.max() else DARK
            axes.text(column, row, count, ha="center", va="center", color=colour)
    name_rows(axes, table.index, 18)
    name_columns(axes, table.columns, room=40)
    axes.set(xlabel="Predicted", ylabel="Observed")
    return figure


def _identity_line(axes: Any, through: float) -> None:
    axes.axline((through, through), slope=1, color=GREY, linestyle=":")


def draw_scores_by_outcome(axes: Any, pairs: Curve, outcome: Trait, room: int = 44) -> None:
    if outcome.levels:
        groups = [pairs.y[pairs.x == k] for k in range(len(outcome.levels))]
        boxes(axes, groups, colours(len(groups), ordered=True))
        name_columns(axes, outcome.levels, room)
    else:
        if outcome.cohorts is None:
            _identity_line(axes, pairs.x.mean())
        points(axes, pairs.x, pairs.y, names=pairs.samples)
    axes.set(xlabel=f"Observed {short(outcome.name)}", ylabel="Score")


def predicted_against_observed(pairs: Curve, outcome: Trait) -> Figure:
    figure, axes = canvas(3.8)
    draw_scores_by_outcome(axes, pairs, outcome)
    return figure


def draw_kaplan_meier(axes: Any, curves: Sequence[Curve], time: str) -> None:
    for curve in curves:
        colour = RISK_COLOURS[curve.name.split()[0]]
        axes.step(curve.x, curve.y, where="post", color=colour, label=curve.name)
    axes.set(xlabel=short(time), ylabel="Share without the event", ylim=(0, 1.02))


def paper_style(table: pd.DataFrame, nested: Performance) -> Figure:
    figure, axes = canvas()
    groups = {name: rows[nested.metric] for name, rows in table.groupby("features", sort=False)}
    fills = [GREY if name == "random genes" else ORANGE for name in groups]
    boxes(axes, list(groups.values()), fills, horizontal=True)
    axes.axvline(nested.value, color=BLUE, linewidth=2, label="nested, for the signature")
    name_rows(axes, groups)
    axes.set_xlabel(f"Paper-style {nested.label} (optimistic)")
    axes.locator_params(axis="x", nbins=5)
    figure.legend(loc="outside lower right")
    return figure


def trait_regression(predictions: pd.DataFrame) -> Figure:
    groups = list(predictions.groupby(["trait", "model"], sort=False))[:_MOST_TRAIT_PANELS]
    figure, every = panels(len(groups), 4 if len(groups) > 6 else 2, height=3)
    for axes, ((trait, model), rows) in zip(every, groups, strict=True):
        _identity_line(axes, rows["observed"].mean())
        points(axes, rows["observed"], rows["predicted"], names=rows["sample"])
        axes.set(xlabel=f"Observed {short(trait, 18)}", ylabel="Predicted", title=model)
    return figure


def scores(values: pd.Series, threshold: float | None) -> Figure:
    """`values` are by sample."""
    figure, axes = canvas()
    points(axes, np.arange(1, len(values) + 1), values.sort_values(), names=values.sort_values().index)
    if threshold is not None:
        axes.axhline(threshold, color=ORANGE, linestyle="--", linewidth=1)
        axes.set_ylim(-0.03, 1.03)
    axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    axes.set(xlabel="Samples, lowest score first", ylabel="Score")
    return figure
