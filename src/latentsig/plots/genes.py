"""Figures of individual genes."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from latentsig.plots.style import (
    BLUE,
    DARK,
    GREY,
    ORANGE,
    WIDE,
    canvas,
    colours,
    name_columns,
    name_rows,
    panels,
    points,
    short,
)

_MOST_BARS = 25


def gene_names(table: pd.DataFrame) -> list[str]:
    """The symbol, with the id beside it where the table has several of one symbol."""
    shared = table.drop_duplicates("gene")["symbol"].value_counts()
    pairs = zip(table["gene"], table["symbol"], strict=True)
    return [gene if not symbol else f"{symbol} ({gene})" if shared[symbol] > 1 else symbol for gene, symbol in pairs]


def importance(signature: pd.DataFrame) -> Figure:
    top = signature.head(_MOST_BARS)
    figure = Figure((WIDE, 1.2 + 0.19 * len(top)), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    kinds = sorted(set(top["direction"]))
    shade = {"up": ORANGE, "down": BLUE, "higher risk": ORANGE, "lower risk": BLUE}
    if not set(kinds) <= set(shade):
        shade = dict(zip(kinds, colours(len(kinds)), strict=True))
    left.barh(range(len(top)), top["importance"], color=[shade[kind] for kind in top["direction"]])
    right.barh(range(len(top)), top["stability"], color=GREY)
    name_rows(left, gene_names(top), 30)
    left.set_xlabel("Importance")
    right.set(xlabel="Share of folds that chose the gene", xlim=(0, 1), yticks=[], ylim=left.get_ylim())
    figure.legend(
        handles=[Patch(color=shade[kind], label=short(kind)) for kind in kinds], loc="outside lower center", ncols=5
    )
    return figure


def volcano(table: pd.DataFrame, q: float) -> Figure:
    """The strongest genes are named in a column on each side, where labels cannot collide."""
    figure, axes = canvas(5, WIDE)
    x, y, passed = table["log2fc"], -np.log10(table["p"]), table["q"] <= q
    points(axes, x[~passed], y[~passed], GREY, len(x))
    reach, top = max(x.abs().max(), 1e-3), max(y.max(), 1)
    for sign, colour in ((1, ORANGE), (-1, BLUE)):
        side = passed & (sign * x > 0)
        points(axes, x[side], y[side], colour, len(x))
        named = table[side].head(10)
        points(axes, x[named.index], y[named.index], colour)
        for rank, (row, name) in enumerate(zip(named.index, gene_names(named), strict=True)):
            place, line = (
                (sign * reach * 1.1, top * (1 - 0.07 * rank)),
                {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "relpos": (sign < 0, 0.5)},
            )
            axes.annotate(
                short(name, 20),
                (x[row], y[row]),
                place,
                ha="left" if sign > 0 else "right",
                va="center",
                fontsize=8,
                arrowprops=line,
            )
    axes.set(xlabel="log2 fold change", ylabel="-log10 p", xlim=(-1.65 * reach, 1.65 * reach), ylim=(0, 1.05 * top))
    return figure


def p_values(p: pd.Series) -> Figure:
    figure, axes = canvas()
    axes.hist(p, np.linspace(0, 1, 21), color=GREY)
    axes.axhline(len(p) / 20, color=DARK, linestyle=":")
    axes.set(xlabel="p", ylabel="Genes")
    return figure


def profiles(table: pd.DataFrame) -> Figure:
    groups = [rows for _, rows in table.assign(name=gene_names(table)).groupby("gene", sort=False)]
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


def counts(named: dict[str, float], label: str, marked: str = "") -> Figure:
    figure, axes = canvas(max(2.6, 0.9 + 0.24 * len(named)))
    bars = axes.barh(
        range(len(named)), list(named.values()), color=[BLUE if marked in (name, "") else GREY for name in named]
    )
    axes.bar_label(bars, [f"{value:,.0f}" for value in named.values()], padding=3)
    name_rows(axes, named, 30)
    axes.set(xlabel=label, xlim=(0, 1.25 * max(1, *named.values())))
    axes.locator_params(axis="x", nbins=4, integer=True)
    return figure
