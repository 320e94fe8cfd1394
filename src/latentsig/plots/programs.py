"""Figures of gene programs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from latentsig.plots.style import BLUE, DARK, GREY, ORANGE, WIDE, name_rows, new_figure, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def against_outcome(programs: pd.DataFrame, outcome: str, signed: bool) -> Figure:
    """`signed` says that the statistic is a correlation."""
    figure = new_figure(WIDE, 1.1 + 0.26 * len(programs))
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    places = range(len(programs))
    shades = np.select([programs["flag"] != "", programs["recurs"]], [ORANGE, BLUE], GREY)
    left.barh(places, programs["outcome_statistic"], color=shades)
    left.axvline(0, color=DARK, linewidth=0.8)
    name_rows(left, programs["unit"] + " " + programs["name"], 60, ending=False)
    left.set_xlabel(f"{'Correlation with' if signed else 'Kruskal-Wallis H for'} {short(outcome)}")
    left.locator_params(axis="x", nbins=5)
    right.barh(places, programs["signature_size"], color=shades)
    right.set(
        xlabel="Signature genes", yticks=[], ylim=left.get_ylim(), xlim=(0, max(1, programs["signature_size"].max()))
    )
    right.locator_params(axis="x", integer=True, nbins=5)
    return figure
