"""A page as one HTML file that needs no network."""

import base64
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import jinja2
import numpy as np

from latentsig.core.journal import Journal
from latentsig.report.page import Chart, Page, Section, Table

_SHOWN_CELLS, _SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_CHARACTERS = 4000, 500, 16, 120


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.0f}" if 1000 <= abs(float(value)) < 1e9 else f"{value:.3g}"
    text = str(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "\u2026"


def _table(table: Table) -> dict[str, Any]:
    frame = table.frame[list(table.columns)] if table.columns else table.frame.iloc[:, :_SHOWN_COLUMNS]
    top = frame.head(min(_SHOWN_ROWS, _SHOWN_CELLS // max(1, frame.shape[1])))
    return {
        "kind": "table",
        "name": table.name,
        "caption": table.caption,
        "columns": [(str(name), kind.kind in "fiu") for name, kind in top.dtypes.items()],
        "rows": [[_cell(value) for value in row] for row in top.itertuples(index=False, name=None)],
        "total": len(frame),
    }


def _blocks(section: Section, figures: Mapping[str, bytes]) -> list[dict[str, Any]]:
    blocks: list[dict[str, Any]] = []
    for block in section.blocks:
        if isinstance(block, Chart):
            width = re.search(rb'width="([\d.]+)pt"', figures[block.name])
            data = base64.b64encode(figures[block.name]).decode()
            blocks.append(
                {"kind": "chart", "reading": block.reading, "data": data, "wide": width and float(width[1]) > 500}
            )
        elif isinstance(block, Table):
            blocks += [_table(block)] if block.caption and len(block.frame) else []
        elif block:
            blocks.append({"kind": "text", "text": block})
    return blocks


@cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader("latentsig.report")
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    ).get_template(name)


def render(
    page: Page,
    figures: Mapping[str, bytes],
    journal: Journal,
    command: str,
    command_line: str,
    versions: Mapping[str, str],
) -> str:
    """`figures` holds each chart's SVG. As images, they can run nothing."""
    sections = [(section.title, _blocks(section, figures)) for section in page.sections if section.shown]
    return _template("report.html").render(
        page=page,
        sections=[section for section in sections if section[1]],
        cautions=[*journal.cautions, *page.cautions],
        journal=journal,
        command=command,
        command_line=command_line,
        versions=versions,
    )


def render_card(page: Page, journal: Journal) -> str:
    """The first screen alone, for a notebook."""
    return _template("card.html").render(
        page=page, cautions=[*journal.cautions, *page.cautions], decisions=journal.decisions
    )
