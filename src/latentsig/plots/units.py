"""Figures of latent units."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from latentsig.analysis.associate.result import Associations
from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.core.cohort import Trait
from latentsig.plots.style import (
    BLUE,
    GREY,
    MANY_POINTS,
    ORANGE,
    WIDE,
    boxes,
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

_MOST_LEVELS = 12
_MOST_NAMED = 50
_MOST_TRAITS = 20
_MOST_HISTOGRAMS = 8
_MOST_TUNING_PANELS = 9
_SHADES = 32


def _shades(trait: Trait) -> tuple[Any, dict[str, Any]]:
    """Each sample's colour, pale grey where it has no value, and the legend's entries."""
    from matplotlib.colors import to_rgba_array

    if trait.levels:
        palette = colours(len(trait.levels), trait.kind == "ordered")
        codes = trait.codes
        legend = {}
        if len(palette) <= _MOST_LEVELS:
            legend = dict(zip(trait.levels, palette, strict=True))
    else:
        known = trait.values[trait.known] if len(trait.known) else np.zeros(1)
        palette = colours(_SHADES, ordered=True)
        span = np.ptp(known)
        if span == 0:
            span = 1
        places = (_SHADES - 1) * (trait.values - known.min()) / span
        codes = np.nan_to_num(places, nan=-1).astype(int)
        legend = {f"{known.min():.3g}": palette[0], f"{known.max():.3g}": palette[-1]}
    return to_rgba_array([*palette, "#E3E5E8"])[codes], legend


def heatmap(found: Heatmap) -> Figure:
    bars = len(found.sidebars)
    rows = min(len(found.rows), _MOST_NAMED)
    heights = [0.36] * bars + [max(1.2, 0.135 * rows)]
    figure = new_figure(WIDE, sum(heights) + 0.6)
    *above, axes = figure.subplots(bars + 1, 1, height_ratios=heights, squeeze=False)[:, 0]
    for bar, trait in zip(above, found.sidebars, strict=True):
        shades, legend = _shades(trait)
        bar.imshow(shades[None], aspect="auto", interpolation="none")
        bar.set(xticks=[], frame_on=False)
        name_rows(bar, [trait.name], 20)
        room = max(6, 100 // max(1, len(legend)) - 5)
        handles = [swatch(colour, short(name, room)) for name, colour in legend.items()]
        bar.legend(
            handles=handles,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=_MOST_LEVELS,
            borderaxespad=0,
            borderpad=0.1,
            handlelength=1,
            columnspacing=1,
        )
    image = axes.imshow(found.values, cmap="RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto", interpolation="none")
    axes.set(xticks=[], yticks=[], xlabel=f"{found.values.shape[1]:,} samples", frame_on=False)
    if len(found.rows) <= _MOST_NAMED:
        name_rows(axes, found.rows, 46, ending=False)
        axes.tick_params(labelsize=7.5)
    figure.colorbar(image, ax=axes, label="z-score", shrink=min(1, 2 / heights[-1]), pad=0.01, aspect=12)
    return figure


def unit_by_trait(found: Associations, pairs: pd.DataFrame) -> Figure:
    """One panel for each row of `pairs`, which are rows of the association table."""
    figure, every = panels(len(pairs))
    traits = {trait.name: trait for trait in found.traits}
    for axes, row in zip(every, pairs.itertuples(), strict=True):
        trait = traits[row.trait]
        values = found.units[row.unit].to_numpy()
        present = np.unique(trait.values[trait.known])
        if len(present) <= _MOST_LEVELS:
            groups = [values[(trait.values == value) & ~np.isnan(values)] for value in present]
            boxes(axes, groups, colours(len(present), trait.kind in ("ordered", "continuous")))
            if trait.levels:
                names = [trait.levels[int(value)] for value in present]
            else:
                names = [f"{value:g}" for value in present]
            name_columns(axes, names)
        else:
            points(axes, trait.values, values, names=found.units.index)
        statistic = f"rho = {row.statistic:.2f}" if row.test == "spearman" else f"H = {row.statistic:.1f}"
        axes.set(xlabel=short(row.trait), ylabel=short(row.unit), title=f"{statistic}, q = {row.q:.1g}")
    return figure


def association_grid(table: pd.DataFrame) -> Figure:
    """Colour is significance, signed by the correlation where there is one."""
    signs = np.where(table["test"] == "spearman", np.sign(table["statistic"]), 1)
    signed = table.assign(strength=-np.log10(table["q"]) * signs)
    grid = signed.pivot(index="trait", columns="unit", values="strength")
    traits = table["trait"].unique()[:_MOST_TRAITS]
    units = table["unit"].unique()[:_MOST_NAMED]
    grid = grid.loc[traits, units]
    figure, axes = canvas(max(2.2, 1.2 + 0.28 * len(grid)), WIDE)
    limit = max(2, float(np.nanmax(np.abs(grid.to_numpy()))))
    image = axes.imshow(grid.to_numpy(), cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto", interpolation="none")
    name_rows(axes, grid.index)
    name_columns(axes, grid.columns, room=90)
    figure.colorbar(image, label="signed -log10 q", pad=0.01, aspect=10)
    return figure


def weight_distributions(weights: pd.DataFrame, signs: dict[str, int]) -> Figure:
    figure, axes = canvas()
    units = list(signs)[:_MOST_HISTOGRAMS]
    low, high = np.quantile(weights[units].to_numpy(np.float64), [0.001, 0.999])
    bins = np.linspace(low - 1e-9, high + 1e-9, 60)
    for unit, colour in zip(units, colours(len(units)), strict=True):
        sign = "+" if signs[unit] > 0 else "-"
        axes.hist(
            weights[unit],
            bins,
            histtype="step",
            color=colour,
            linestyle="-" if sign == "+" else "--",
            label=f"{unit} ({sign})",
        )
    axes.set(xlabel="Weight", ylabel="Genes")
    axes.locator_params(axis="x", nbins=5)
    figure.legend(loc="outside right upper")
    return figure


def losses(table: pd.DataFrame) -> Figure:
    figure, axes = canvas()
    axes.plot(table.index, table["training"], "o-", markersize=2, color=BLUE, label="training")
    axes.plot(table.index, table["held_out"], "o--", markersize=2, color=ORANGE, label="held out")
    axes.set(xlabel="Epoch", ylabel="Loss a sample")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def tuning(table: pd.DataFrame) -> Figure:
    groups = list(table.groupby(["rate", "corruption"]))[:_MOST_TUNING_PANELS]
    figure, every = panels(len(groups), 2 if len(groups) <= 4 else 3)
    for axes, ((rate, corruption), rows) in zip(every, groups, strict=True):
        lines = list(rows.groupby("epochs"))
        for (epochs, line), colour in zip(lines, colours(len(lines), ordered=True), strict=True):
            # The panels share one legend.
            label = f"{epochs} epochs" if axes is every[0] else None
            axes.plot(line["units"], line["held_out_loss"], "o-", color=colour, label=label)
        axes.set(xlabel="Units", ylabel="Held-out loss", title=f"rate {rate:g}, corruption {corruption:g}")
    figure.legend(loc="outside lower center", ncols=4)
    return figure


def unit_quality(summary: pd.DataFrame) -> Figure:
    names = {
        "variance": "Variance",
        "redundancy": "|r| with the closest other unit",
        "recurrence": "Recurrence between halves",
    }
    ordered = summary.sort_values("variance", ascending=False)
    figure, every = panels(len(names))
    for axes, (column, label) in zip(every, names.items(), strict=True):
        axes.bar(np.arange(1, len(ordered) + 1), ordered[column], color=np.where(ordered["kept"], BLUE, GREY))
        top = None if column == "variance" else 1
        axes.set(xlabel="Units, most variable first", title=label, ylim=(0, top))
        axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    return figure


def scatter(spaces: dict[str, pd.DataFrame], traits: Sequence[Trait]) -> Figure:
    """The first two columns of each space, coloured by the first trait."""
    figure, every = panels(len(spaces), height=3.8)
    shades, legend = _shades(traits[0]) if traits else (BLUE, {})
    for axes, (title, space) in zip(every, spaces.items(), strict=True):
        many = len(space) > MANY_POINTS
        flat = space.shape[1] == 1
        y = np.arange(len(space)) if flat else space.iloc[:, 1]
        axes.scatter(
            space.iloc[:, 0],
            y,
            4 if many else 18,
            shades,
            edgecolors=GREY,
            linewidths=0 if many else 0.3,
            rasterized=many,
        )
        identify(axes, space.iloc[:, 0], y, space.index)
        axes.set(xlabel=space.columns[0], ylabel="Sample" if flat else space.columns[1], title=title)
    if legend:
        handles = [swatch(colour, short(name, 16)) for name, colour in legend.items()]
        figure.legend(handles=handles, loc="outside right upper", title=short(traits[0].name, 18))
    return figure


def by_level(named: dict[str, list[Any]], levels: Sequence[str], label: str) -> Figure:
    """One panel for each name: its values in each level."""
    figure, every = panels(len(named), height=3.2)
    for axes, (title, groups) in zip(every, named.items(), strict=True):
        boxes(axes, groups, colours(len(levels), ordered=True))
        name_columns(axes, levels, room=48)
        axes.set(title=title, ylabel=label)
    return figure
