"""Figures of gene sets and networks."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from latentsig.analysis.enrich.result import RunningSum
from latentsig.analysis.network.result import Interconnection, Neighbourhood
from latentsig.plots.style import (
    BLUE,
    DARK,
    GREY,
    ORANGE,
    WIDE,
    boxes,
    canvas,
    colours,
    name_columns,
    name_rows,
    panels,
    short,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Sets beyond this q are grey.
_MARKED_Q = 0.05


def top_sets(table: pd.DataFrame, source: str) -> Figure:
    """`source` is the column that names each row's ranking or list."""
    figure, axes = canvas(0.8 + 0.25 * len(table), WIDE)
    shades: Any
    if "nes" in table:
        shades = np.where(table["nes"] > 0, ORANGE, BLUE)
        notes = [f"NES {nes:.1f}" for nes in table["nes"]]
    else:
        shades = BLUE
        notes = [f"{overlap} of {size}" for overlap, size in table[["overlap", "size"]].to_numpy()]
    shades = np.where(table["q"] > _MARKED_Q, GREY, shades)
    bars = axes.barh(range(len(table)), -np.log10(table["q"]), color=shades)
    axes.bar_label(bars, notes, padding=3, fontsize=8)
    axes.axvline(-np.log10(_MARKED_Q), color=DARK, linestyle=":", linewidth=1, zorder=0)
    if table[source].isin(["genes", "score"]).all():
        names = [short(name, 70) for name in table["set"]]
    else:
        names = [f"{short(name, 58)}  [{short(origin, 21)}]" for name, origin in table[["set", source]].to_numpy()]
    name_rows(axes, names, 90)
    axes.set_xlabel("-log10 q")
    axes.margins(x=0.22)
    return figure


def running_sums(curves: Sequence[RunningSum]) -> Figure:
    figure, every = panels(len(curves))
    several = len({curve.ranking for curve in curves}) > 1
    for axes, curve in zip(every, curves, strict=True):
        axes.axhline(0, color=GREY, linewidth=0.8)
        rising = curve.y.max() > -curve.y.min()
        axes.plot(curve.x, curve.y, color=ORANGE if rising else BLUE)
        # One line draws every member's tick, broken at each NaN.
        tick_x = np.repeat(curve.members, 3)
        tick_y = np.tile([0, 0.07, np.nan], len(curve.members))
        axes.plot(tick_x, tick_y, color=DARK, linewidth=0.4, transform=axes.get_xaxis_transform())
        axes.margins(y=0.15)
        axes.locator_params(axis="x", nbins=4)
        axes.set_title(textwrap.fill(short(curve.name, 64), 36), fontsize=8)
        axes.set(xlabel=f"Rank in {short(curve.ranking)}" if several else "Rank", ylabel="Running sum")
    return figure


def network(found: Neighbourhood) -> Figure:
    from matplotlib.collections import LineCollection

    places = found.sketch[["x", "y"]].to_numpy()
    figure, axes = canvas(max(2.0, 0.9 * np.ptp(places[:, 1]) + 0.9), WIDE)
    inner = found.sketch["listed"].to_numpy()[found.sketch_edges].all(axis=1)
    # Edges bow, or one that passes a node in the same row would seem to end there.
    start = places[found.sketch_edges[:, :1]]
    end = places[found.sketch_edges[:, 1:]]
    along = np.linspace(0, 1, 13)[:, None]
    across = (end - start)[..., ::-1] * [1, -1]
    arcs = start + along * (end - start) + 0.45 * along * (1 - along) * across
    axes.add_collection(LineCollection(list(arcs), colors=np.where(inner, ORANGE, GREY), linewidths=1))
    for node in found.sketch.itertuples():
        box = {
            "boxstyle": "round,pad=0.3",
            "facecolor": "#FBE3D3" if node.listed else "#F1F3F4",
            "edgecolor": ORANGE if node.listed else GREY,
        }
        axes.text(node.x, node.y, short(node.gene, 11), ha="center", va="center", fontsize=8, bbox=box)
    x, y = places.T
    middle = (x.min() + x.max()) / 2
    axes.set(xlim=(middle - 4.8, middle + 4.8), ylim=(y.min() - 0.3, y.max() + 0.3))
    axes.set_axis_off()
    return figure


def centrality(nodes: pd.DataFrame, lists: Sequence[str], measures: Sequence[str]) -> Figure:
    figure, every = panels(len(measures))
    roles = [role.split(", ") for role in nodes["role"]]
    members = []
    for name in lists:
        members.append(np.array([name in own for own in roles]))
    for axes, measure in zip(every, measures, strict=True):
        boxes(axes, [nodes[measure][rows] for rows in members], colours(len(lists)))
        name_columns(axes, lists, room=40)
        axes.set_ylabel(measure.capitalize())
    return figure


def interconnection(named: dict[str, Interconnection]) -> Figure:
    figure, every = panels(len(named))
    for axes, (name, found) in zip(every, named.items(), strict=True):
        top = int(max(found.null.max(), found.edges, 4))
        width = 1 + top // 40
        edges = np.arange(0, top + 1 + width, width) - 0.5
        axes.hist(found.null, edges, color=GREY)
        axes.axvline(found.edges, color=BLUE, linewidth=2)
        axes.locator_params(axis="x", integer=True)
        axes.set(xlabel="Edges among the genes", ylabel="Random lists", title=short(name))
    return figure
