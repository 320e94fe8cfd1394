"""Figures of individual genes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from latentsig.plots.style import (
    BLUE,
    DARK,
    GREY,
    ORANGE,
    WIDE,
    canvas,
    colours,
    identify,
    name_columns,
    name_rows,
    new_figure,
    panels,
    points,
    short,
    swatch,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BARS = 25
_NAMED_A_SIDE = 10
_P_BINS = 20


def gene_names(table: pd.DataFrame) -> list[str]:
    """The symbol, with the id beside it where the table has several of one symbol."""
    symbols = table["symbol"]
    shared = symbols.map(table.drop_duplicates("gene")["symbol"].value_counts()) > 1
    return symbols.mask(shared, symbols + " (" + table["gene"] + ")").mask(symbols == "", table["gene"]).tolist()


def importance(signature: pd.DataFrame) -> Figure:
    top = signature.head(_MOST_BARS)
    figure = new_figure(WIDE, 1.2 + 0.19 * len(top))
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    kinds = sorted(set(top["direction"]))
    words = dict(zip(top["direction"], top.get("in_words", top["direction"]), strict=True))
    shade = {"up": ORANGE, "down": BLUE, "higher risk": ORANGE, "lower risk": BLUE}
    if not set(kinds) <= set(shade):
        words = dict(zip(kinds, kinds, strict=True))
        shade = dict(zip(kinds, colours(len(kinds)), strict=True))
    left.barh(range(len(top)), top["importance"], color=[shade[kind] for kind in top["direction"]])
    right.barh(range(len(top)), top["stability"], color=GREY)
    name_rows(left, gene_names(top), 30)
    left.set_xlabel("Importance")
    right.set(xlabel="Share of folds that chose the gene", xlim=(0, 1), yticks=[], ylim=left.get_ylim())
    handles = [swatch(shade[kind], short(words[kind], 44)) for kind in kinds]
    figure.legend(handles=handles, loc="outside lower center", ncols=5)
    return figure


def volcano(table: pd.DataFrame, q: float) -> Figure:
    """The strongest genes are named in a column on each side, where labels cannot collide."""
    figure, axes = canvas(5, WIDE)
    x = table["log2fc"]
    y = -np.log10(table["p"])
    passed = table["q"] <= q
    points(axes, x[~passed], y[~passed], GREY, len(x))
    identify(axes, x, y, gene_names(table))
    reach = max(x.abs().max(), 1e-3)
    top = max(y.max(), 1)
    for sign, colour in ((1, ORANGE), (-1, BLUE)):
        side = passed & (sign * x > 0)
        points(axes, x[side], y[side], colour, len(x))
        named = table[side].head(_NAMED_A_SIDE)
        points(axes, x[named.index], y[named.index], colour)
        for rank, (row, name) in enumerate(zip(named.index, gene_names(named), strict=True)):
            across = sign * reach * 1.1
            height = top * (1 - 0.07 * rank)
            # Drawn as annotations, these lines would double the figure's time.
            axes.plot([x[row], 0.98 * across], [y[row], height], color=GREY, linewidth=0.5, zorder=1)
            axes.text(across, height, short(name, 20), ha="left" if sign > 0 else "right", va="center", fontsize=8)
    axes.set(xlabel="log2 fold change", ylabel="-log10 p", xlim=(-1.65 * reach, 1.65 * reach), ylim=(0, 1.05 * top))
    return figure


def p_values(p: pd.Series) -> Figure:
    figure, axes = canvas()
    axes.hist(p, np.linspace(0, 1, _P_BINS + 1), color=GREY)
    axes.axhline(len(p) / _P_BINS, color=DARK, linestyle=":")
    axes.set(xlabel="p", ylabel="Genes")
    return figure


def profiles(table: pd.DataFrame) -> Figure:
    named = table.assign(name=gene_names(table))
    groups = [rows for _, rows in named.groupby("gene", sort=False)]
    figure, every = panels(len(groups), 4, height=2.1)
    for axes, rows in zip(every, groups, strict=True):
        colour = ORANGE if rows["mean"].iat[-1] > rows["mean"].iat[0] else BLUE
        axes.vlines(range(len(rows)), rows["low"], rows["high"], color=colour)
        axes.plot(range(len(rows)), rows["mean"], "o-", color=colour, markersize=4)
        name_columns(axes, rows["level"])
        axes.set_title(short(rows["name"].iat[0]))
        axes.locator_params(axis="y", nbins=4)
    figure.supylabel("Mean log2 expression", fontsize=9)
    return figure


def replication(table: pd.DataFrame) -> Figure:
    """`first` is each gene's slope in the first cohort."""
    figure, axes = canvas()
    for replicated, colour in ((False, GREY), (True, BLUE)):
        own = table[table["replicated"] == replicated]
        points(axes, own["first"], own["slope"], colour, len(table), gene_names(own))
    axes.axhline(0, color=DARK, linewidth=0.6)
    axes.axvline(0, color=DARK, linewidth=0.6)
    axes.set(xlabel="Slope in the first cohort (log2 per stage)", ylabel="Slope in the second cohort")
    axes.legend(handles=[swatch(BLUE, "Replicated"), swatch(GREY, "Not replicated")])
    return figure


def counts(named: dict[str, float], label: str, marked: str = "") -> Figure:
    figure, axes = canvas(max(2.6, 0.9 + 0.24 * len(named)))
    shades = [BLUE if marked in (name, "") else GREY for name in named]
    bars = axes.barh(range(len(named)), list(named.values()), color=shades)
    axes.bar_label(bars, [f"{value:,.0f}" for value in named.values()], padding=3)
    name_rows(axes, named, 30)
    axes.set(xlabel=label, xlim=(0, 1.25 * max(1, *named.values())))
    axes.locator_params(axis="x", nbins=4, integer=True)
    return figure
