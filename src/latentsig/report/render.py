"""A page as one HTML file that needs no network."""

import base64
import gzip
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import PurePath
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from markupsafe import Markup

from latentsig.core.journal import Journal
from latentsig.io.output.writers import json_bytes
from latentsig.plots.style import Picture
from latentsig.report.glossary import Glossary
from latentsig.report.page import Block, Cards, Chart, Expression, Page, Table

_MOST_UNFOLDED = 200
_SHOWN_COLUMNS = 16
_SHOWN_CHARACTERS = 60
# A point's place is kept to this share of its figure, and a gene's values to this many steps of its range.
_POINT_STEPS = 2000
_VALUE_STEPS = 127
_NO_VALUE = 255


@dataclass(frozen=True)
class Contents:
    """What a page's blocks refer to by name. `files` has the text of each table's file, and `pictures` waits for them
    to be drawn."""

    pictures: Callable[[], Mapping[str, Picture]]
    tables: Mapping[str, pd.DataFrame]
    files: Mapping[str, bytes]


@dataclass(frozen=True)
class Provenance:
    """How a result came about. Of the `paths`, a page shows only the file names."""

    command: str
    command_line: str
    journal: Journal
    versions: Mapping[str, str]
    paths: Sequence[str]


def _encoded(data: bytes) -> Markup:
    return Markup(base64.b64encode(data).decode())


def _packed(data: bytes) -> Markup:
    return _encoded(gzip.compress(data, 1, mtime=0))


def _number(value: float) -> str:
    if np.isnan(value):
        return ""
    if 1000 <= abs(value) < 1e9:
        return f"{value:.0f}"
    # A number that was rounded for print, such as a formula's weight, is shown whole.
    return f"{value:g}" if 0 < abs(value) < 1000 and round(value, 4) == value else f"{value:.3g}"


def _cell(value: Any) -> str:
    """As the page's script shows the other rows. A long list is cut between two of its names."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return _number(float(value))
    text = "" if value is None else str(value)
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    return re.sub(r"[,; ][^,; ]*$", "", text[: _SHOWN_CHARACTERS + 1]) + " \u2026"


def _table(table: Table, contents: Contents) -> dict[str, Any]:
    whole = contents.tables[table.name]
    places = [list(whole.columns).index(name) for name in table.columns] or list(range(whole.shape[1]))[:_SHOWN_COLUMNS]
    top = whole.iloc[: _MOST_UNFOLDED if table.unfolded else table.rows, places]
    kinds = [{"f": "number", "i": "whole", "u": "whole", "b": "flag"}.get(kind.kind, "text") for kind in top.dtypes]
    return {
        "kind": "table",
        "name": table.name,
        "text": table.caption,
        "columns": list(zip(map(str, top.columns), kinds, places, strict=True)),
        "rows": [[_cell(value) for value in row] for row in top.itertuples(index=False, name=None)],
        "total": len(whole),
        "file": _packed(contents.files[table.name]),
    }


def _drawn(picture: Picture) -> dict[str, Any]:
    points = None
    if picture.names:
        x, y = np.nan_to_num(picture.points * _POINT_STEPS, nan=-_POINT_STEPS).round().astype(int).T.tolist()
        points = _packed(json_bytes({"names": picture.names, "steps": _POINT_STEPS, "x": x, "y": y}))
    return {"data": _encoded(picture.svg), "wide": picture.is_wide, "points": points}


def _expression(block: Expression) -> dict[str, Any]:
    found = block.values
    low = np.nan_to_num(np.fmin.reduce(found.logs)).astype(float)
    step = np.maximum(np.nan_to_num(np.fmax.reduce(found.logs)) - low, 1e-3) / _VALUE_STEPS
    steps = np.nan_to_num((found.logs - low) / step + 0.5, nan=_NO_VALUE).astype(np.uint8)
    legend = {
        "genes": found.genes.tolist(),
        "symbols": found.symbols.tolist(),
        "samples": found.samples.tolist(),
        "trait": found.trait.name,
        "levels": found.trait.levels,
        "ordered": found.trait.kind == "ordered",
        "x": found.trait.values.tolist(),
        "label": block.label,
        "low": low.round(2).tolist(),
        "step": step.round(5).tolist(),
        "missing": _NO_VALUE,
    }
    return {
        "kind": "expression",
        "text": f"Each point is a sample. Type a gene's name, or click its row in a table;"
        f" {len(found.genes):,} genes are in this page. The scale is {block.label}.",
        "legend": _packed(json_bytes(legend)),
        "steps": _packed(steps.T.tobytes()),
    }


def _described(block: Block, contents: Contents) -> dict[str, Any] | None:
    """None where there is nothing to show."""
    if isinstance(block, Chart):
        return {"kind": "chart", "name": block.name, "title": block.title, "text": block.reading}
    if isinstance(block, Table):
        return _table(block, contents) if len(contents.tables[block.name]) else None
    if isinstance(block, Cards):
        return {"kind": "cards", "cards": block.cards, "text": ""} if block.cards else None
    if isinstance(block, Expression):
        return _expression(block) if len(block.values.genes) else None
    return {"kind": "text", "text": block} if block else None


@cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader("latentsig.report")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.get_template(name)


def _without_folders(paths: Sequence[str], text: str) -> str:
    for path in sorted(paths, key=len, reverse=True):
        text = text.replace(path, PurePath(path).name or ".")
    return text


def render(
    page: Page, contents: Contents, cautions: Sequence[str], origin: Provenance, links: Mapping[str, str]
) -> str:
    """Figures are images, so they can run nothing."""
    glossary = Glossary()
    first_terms = glossary.new_terms(page.headline, page.answer, *(label for label, _ in page.facts))
    sections = []
    for section in page.sections:
        blocks = [block for own in section.blocks if (block := _described(own, contents))]
        for block in blocks:
            block["terms"] = glossary.new_terms(block["text"])
        if blocks:
            sections.append((section.title, blocks))
    template = _template("report.html")
    # Last of all, since another process may be drawing them meanwhile.
    pictures = contents.pictures()
    for _, blocks in sections:
        for block in blocks:
            if block["kind"] == "chart":
                block |= _drawn(pictures[block["name"]])
    return template.render(
        page=page,
        first_terms=first_terms,
        sections=sections,
        cautions=cautions,
        origin=origin,
        links=links,
        short=partial(_without_folders, [path for path in origin.paths if len(PurePath(path).parts) > 1]),
    )


def render_card(page: Page, cautions: Sequence[str], decisions: Sequence[str]) -> str:
    """The first screen alone, for a notebook."""
    return _template("card.html").render(page=page, cautions=cautions, decisions=decisions)
