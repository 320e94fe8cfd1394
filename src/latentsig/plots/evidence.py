"""The figures of a clinical paper."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from latentsig.analysis.evidence.result import AdjustedEffect, BinaryEvidence, SurvivalEvidence
from latentsig.plots.style import BLUE, DARK, GREY, HALF, RISK_COLOURS, canvas, name_rows, new_figure, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_TERMS = 20
# Ratios beyond this, or below its inverse, run off the axis.
_WIDEST_RATIO = 200


def kaplan_meier(found: SurvivalEvidence, time: str) -> Figure:
    figure = new_figure(HALF, 4.3)
    axes, below = figure.subplots(2, height_ratios=(5, 1), sharex=True)
    for row, group in enumerate(found.groups):
        colour = RISK_COLOURS[group.name]
        curve = group.curve
        axes.fill_between(curve.times, *curve.band, step="post", color=colour, alpha=0.13, linewidth=0)
        axes.step(curve.times, curve.surviving, where="post", color=colour, label=f"{group.name} risk")
        axes.plot(group.censored, curve.at(group.censored), "|", color=colour, markersize=5, markeredgewidth=0.7)
        for tick, patients in zip(found.at_risk["time"], found.at_risk[group.name], strict=True):
            below.text(tick, row, f"{patients:,}", ha="center", va="center", color=colour, fontsize=8)
    test = "" if np.isnan(found.log_rank_p) else f"Log-rank p = {found.log_rank_p:.2g}"
    axes.legend(loc="lower left", title=test, alignment="left")
    axes.set(ylabel="Share without the event", ylim=(0, 1.02), xlim=(-0.05 * found.end, 1.02 * found.end))
    axes.set(xticks=found.at_risk["time"], xlabel=short(time))
    axes.tick_params(labelbottom=True)
    name_rows(below, [group.name for group in found.groups])
    below.set_title("Patients at risk", loc="left", fontsize=8)
    below.set_frame_on(False)
    below.tick_params(bottom=False, labelbottom=False, labelsize=8)
    return figure


def time_auc(found: SurvivalEvidence, time: str) -> Figure:
    figure, axes = canvas()
    axes.axhline(0.5, color=GREY, linestyle=":")
    axes.plot(found.auc["time"], found.auc["auc"], color=BLUE)
    axes.plot(found.horizon, found.auc_at_horizon, "o", color=BLUE)
    lowest = np.fmin(0.4, found.auc["auc"].min() - 0.02)
    axes.set(xlabel=short(time), ylabel="AUC", ylim=(lowest, 1.01), xlim=(0, 1.02 * found.end))
    return figure


def risk_calibration(table: pd.DataFrame) -> Figure:
    figure, axes = canvas()
    axes.plot([0, 1], [0, 1], ":", color=GREY)
    axes.vlines(table["predicted"], table["low"], table["high"], color=BLUE, linewidth=1)
    axes.plot(table["predicted"], table["observed"], "o", color=BLUE)
    axes.set(xlabel="Predicted risk", ylabel="Observed risk")
    return figure


def ratios(found: AdjustedEffect, label: str) -> Figure:
    table = found.table.head(_MOST_TERMS)
    figure, axes = canvas(max(2.4, 0.9 + 0.28 * len(table)))
    rows = range(len(table))
    shades = [BLUE] + [DARK] * (len(table) - 1)
    low, high = (table[end].clip(1 / _WIDEST_RATIO, _WIDEST_RATIO) for end in ("low", "high"))
    axes.axvline(0, color=GREY, linestyle=":")
    axes.hlines(rows, np.log2(low), np.log2(high), color=shades)
    axes.scatter(np.log2(table[found.ratio]), rows, marker="s", color=shades, zorder=3)
    axes.set_xlim(np.fmin(np.log2(low.min()), -1) - 0.2, np.fmax(np.log2(high.max()), 1) + 0.2)
    axes.locator_params(axis="x", integer=True, nbins=6)
    axes.xaxis.set_major_formatter(lambda doublings, _: f"{2**doublings:.3g}")
    name_rows(axes, table["term"], 26)
    axes.set_xlabel(label)
    return figure


def precision_recall(found: BinaryEvidence) -> Figure:
    figure, axes = canvas()
    curve = found.precision_recall
    axes.axhline(found.share_of_cases, color=GREY, linestyle=":")
    axes.step(np.append(0, curve.x), np.append(curve.y[0], curve.y), where="pre", color=BLUE)
    axes.set(xlabel="Recall (sensitivity)", ylabel="Precision (positive predictive value)", ylim=(0, 1.03))
    return figure


def decision_curve(table: pd.DataFrame, share_of_cases: float) -> Figure:
    figure, axes = canvas()
    axes.plot(table["threshold"], table["net_benefit"], color=BLUE, linewidth=2, label="act on the score")
    axes.plot(table["threshold"], table["treat_all"], color=GREY, label="act for everyone")
    axes.axhline(0, color=DARK, linewidth=0.8, label="act for no one")
    axes.set(xlabel="Probability at which one would act", ylabel="Net benefit")
    axes.set_ylim(-0.15 * share_of_cases, 1.1 * share_of_cases)
    figure.legend(loc="outside lower center", ncols=3)
    return figure
