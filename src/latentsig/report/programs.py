"""Report parts for gene programs."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from latentsig.analysis.programs.summary import Programs
from latentsig.plots import programs as drawings
from latentsig.report.page import Block, Card, Cards, Chart, Table, Tone

_MOST_CARDS = 60
_MOST_DRAWN = 15
_MOST_PATHWAYS = 3
_FLAGS = {
    "sex": "Flagged: it reflects the patients' sex",
    "outlier": "Flagged: it is driven by one outlying sample",
    "depth": "Flagged: it follows the samples' depth or quality",
    "batch": "Flagged: it follows a batch",
}
_SHOWN = ("unit", "name", "flag", "recurs", "recurrence", "explained", "top_genes", "bottom_genes", "traits")

EXPLANATION = (
    "A program is a set of genes that rise and fall together, and each unit of the autoencoder is one. Its recurrence,"
    " from 0 to 1, says how alike it comes out in two separate halves of the patients."
)
METHODS = (
    "A unit was taken to recur if its matches in fits to two disjoint halves of the patients agreed, by the cosine of"
    " their strongest weights. It was named after a gene set that is over-represented among its top genes"
    " (hypergeometric test, Bonferroni's correction over all sets and units), and flagged if sex, one sample, depth or"
    " a batch explained it."
)


def _badge(row: Any) -> tuple[str, Tone]:
    if row.flag:
        return _FLAGS[row.flag], "bad"
    if hasattr(row, "cohorts"):
        where = row.found_in.replace(",", ", ")
        return (
            f"Found in {row.cohorts}: {where}" if where else "Found in no cohort alone"
        ), "good" if row.recurs else "plain"
    if np.isnan(row.recurrence):
        return "Not checked in other patients", "plain"
    if row.recurs:
        return f"Recurs in both halves of the patients ({row.recurrence:.2f})", "good"
    return f"Not found again in halves of the patients ({row.recurrence:.2f})", "plain"


def _card(row: Any) -> Card:
    lines = {
        "Signature": getattr(row, "signature_genes", "").replace(",", ", "),
        "High": row.top_genes.replace(",", ", "),
        "Low": row.bottom_genes.replace(",", ", "),
        "Pathways": "; ".join(row.pathways.split("; ")[:_MOST_PATHWAYS]),
        "Follows": row.traits,
        "Variance": f"{row.explained:.1%} of that of the model's genes",
    }
    return Card(f"{row.unit}: {row.name}", *_badge(row), [(label, text) for label, text in lines.items() if text])


def cards_of(summary: pd.DataFrame) -> Cards:
    return Cards([_card(row) for row in summary.head(_MOST_CARDS).itertuples()])


def program_blocks(found: Programs) -> list[Block]:
    """Every kept unit: those that stand as biology, then the flagged ones, then the rest."""
    kept = found.summary[found.summary["kept"]]
    rest = kept.drop([*found.trusted.index, *found.flagged.index])
    telling_first = found.trusted.sort_values(["traits", "pathways"], key=lambda text: text == "", kind="stable")
    return [EXPLANATION, cards_of(pd.concat([telling_first, found.flagged, rest])), summary_table(found)]


def summary_table(found: Programs) -> Table:
    more = [name for name in ("cohorts", "signature_genes", "outcome_q") if name in found.summary]
    return Table("unit_summary", "Every unit. unit_pathways.tsv has their gene sets.", [*_SHOWN, *more], rows=5)


def outcome_chart(relevant: pd.DataFrame, outcome: str, signed: bool) -> Chart:
    reading = (
        f"Left: how closely each program follows {outcome}, in the samples that it was learnt from. Right: the"
        " signature's genes that belong to it. Orange programs are flagged, and grey ones do not recur."
    )
    return Chart(
        "programs",
        "Gene programs and the outcome",
        partial(drawings.against_outcome, relevant.head(_MOST_DRAWN), outcome, signed),
        reading,
    )
