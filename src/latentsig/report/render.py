"""A page as one HTML file that needs no network."""

import base64
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from latentsig.core.journal import Journal
from latentsig.report.page import Cards, Chart, Page, Section, Table

_SHOWN_CELLS = 4000
_SHOWN_ROWS = 500
_SHOWN_COLUMNS = 16
_SHOWN_CHARACTERS = 120
# A figure wider than this, in points, takes the whole row.
_WIDE = 500


def _number(value: float) -> str:
    if np.isnan(value):
        return ""
    if 1000 <= abs(value) < 1e9:
        return f"{value:.0f}"
    # A number that was rounded for print, such as a formula's weight, is shown whole.
    return f"{value:g}" if round(value, 4) == value else f"{value:.3g}"


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return _number(float(value))
    text = str(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "\u2026"


def _table(table: Table, whole: pd.DataFrame) -> dict[str, Any]:
    frame = whole[list(table.columns)] if table.columns else whole.iloc[:, :_SHOWN_COLUMNS]
    top = frame.head(min(_SHOWN_ROWS, _SHOWN_CELLS // max(1, frame.shape[1])))
    return {
        "kind": "table",
        "name": table.name,
        "caption": table.caption,
        "unfolded": table.unfolded,
        "columns": [(str(name), kind.kind in "fiu") for name, kind in top.dtypes.items()],
        "rows": [[_cell(value) for value in row] for row in top.itertuples(index=False, name=None)],
        "total": len(frame),
    }


def _chart(chart: Chart, svg: bytes) -> dict[str, Any]:
    width = re.search(rb'width="([\d.]+)pt"', svg)
    wide = width is not None and float(width[1]) > _WIDE
    return {"kind": "chart", "reading": chart.reading, "data": base64.b64encode(svg).decode(), "wide": wide}


def _blocks(section: Section, figures: Mapping[str, bytes], tables: Mapping[str, pd.DataFrame]) -> list[dict[str, Any]]:
    blocks: list[dict[str, Any]] = []
    for block in section.blocks:
        if isinstance(block, Chart):
            blocks.append(_chart(block, figures[block.name]))
        elif isinstance(block, Table):
            if len(tables[block.name]):
                blocks.append(_table(block, tables[block.name]))
        elif isinstance(block, Cards):
            if block.cards:
                blocks.append({"kind": "cards", "cards": block.cards})
        elif block:
            blocks.append({"kind": "text", "text": block})
    return blocks


@cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader("latentsig.report")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.get_template(name)


def render(
    page: Page,
    *,
    figures: Mapping[str, bytes],
    tables: Mapping[str, pd.DataFrame],
    cautions: Sequence[str],
    journal: Journal,
    command: str,
    command_line: str,
    links: Mapping[str, str],
    versions: Mapping[str, str],
) -> str:
    """`figures` holds each chart's SVG. As images, they can run nothing."""
    sections = [(section.title, _blocks(section, figures, tables)) for section in page.sections]
    return _template("report.html").render(
        page=page,
        sections=[(title, blocks) for title, blocks in sections if blocks],
        cautions=cautions,
        journal=journal,
        command=command,
        command_line=command_line,
        links=links,
        versions=versions,
    )


def render_card(page: Page, cautions: Sequence[str], decisions: Sequence[str]) -> str:
    """The first screen alone, for a notebook."""
    return _template("card.html").render(page=page, cautions=cautions, decisions=decisions)
