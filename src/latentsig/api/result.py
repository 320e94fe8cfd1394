"""What all results can do: show themselves, draw their figures and write their folder."""

import platform
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from latentsig.api.run import Run
from latentsig.core.errors import InputError, choose
from latentsig.io.output.destination import staged
from latentsig.io.output.writers import legible, write_json, write_table
from latentsig.io.text.files import PathName
from latentsig.plots import style
from latentsig.report.page import Page
from latentsig.report.render import render, render_card

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PACKAGES = ("latentsig", "numpy", "scipy", "pandas", "numba", "jax", "optax", "scikit-learn", "statsmodels")


@dataclass(frozen=True, repr=False, eq=False)
class Result(ABC):
    run: Run

    @abstractmethod
    def _page(self) -> Page: ...

    @abstractmethod
    def _findings(self) -> dict[str, Any]: ...

    def _write_extras(self, folder: Path) -> None:  # noqa: B027
        """Files other than tables, figures, the summary, the recipe and the report."""

    @cached_property
    def page(self) -> Page:
        return self._page()

    @property
    def cautions(self) -> list[str]:
        """Anything that undermines the result."""
        return [*self.run.journal.cautions, *self.page.cautions]

    @property
    def notes(self) -> list[str]:
        """Every repair and guess that reading the input took."""
        return list(self.run.journal.notes)

    @property
    def decisions(self) -> list[str]:
        """What was decided for the user: the samples used and left out, the patients, the scale and the event."""
        return list(self.run.journal.decisions)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by the name of its file."""
        return {table.name: table.frame for table in self.page.tables}

    @property
    def figures(self) -> list[str]:
        """The names that `plot` takes."""
        return [chart.name for chart in self.page.charts]

    def plot(self, name: str) -> "Figure":
        """One of `figures`, as a matplotlib figure."""
        return style.drawn(self.page.charts[self.figures.index(choose("The figure", name, self.figures))].draw)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The contents of `summary.json`."""
        return {
            "command": self.run.command,
            "headline": self.page.headline,
            **self._findings(),
            "cautions": self.cautions,
            "decisions": self.decisions,
            "notes": self.notes,
            "inputs": [{"name": entry.name, "sha256": entry.sha256} for entry in self.run.journal.inputs],
            "seed": self.run.recipe.seed,
            "options": self.run.options,
            "settings": getattr(self, "recipe", self.run.recipe).to_dict(),
            "command_line": self.run.command_line,
            "versions": {name: version(name) for name in _PACKAGES} | {"python": platform.python_version()},
        }

    def save(self, out: PathName, *, force: bool = False) -> None:
        """Write the result's folder, whole or not at all. `force` replaces an earlier result, but no input."""
        with staged(out, force, self.run.input_paths) as folder:
            self.write_into(folder)

    def write_into(self, folder: Path) -> None:
        figures = {chart.name: style.svg(chart.draw) for chart in self.page.charts}
        (folder / "figures").mkdir(parents=True)
        for name, picture in figures.items():
            (folder / "figures" / f"{name}.svg").write_bytes(picture)
        for name, table in self.tables.items():
            write_table(table, folder / f"{name}.tsv")
        self._write_extras(folder)
        write_json(self.summary, folder / "summary.json")
        if "recipe" in self.run.options:
            (folder / "recipe.toml").write_bytes(getattr(self, "recipe", self.run.recipe).to_toml())
        html = render(
            self.page, figures, self.run.journal, self.run.command, self.run.command_line, self.summary["versions"]
        )
        (folder / "report.html").write_text(legible(html), "utf-8")

    def __repr__(self) -> str:
        lines = [self.page.headline, self.page.answer]
        lines += [f"  {label}: {value}" for label, value in self.page.facts]
        lines += [f"Decided: {text}" for text in self.decisions]
        lines += [f"Caution: {text}" for text in self.cautions]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return render_card(self.page, self.run.journal)


def write_back(data: Any, key: str, by_sample: pd.DataFrame | None = None, by_gene: pd.DataFrame | None = None) -> None:
    """Put frames, indexed by id, in `data.obsm[key]` and `data.varm[key]`. Ids that they lack get NaN."""
    from latentsig.io.samples.matching import pair

    for frame, names, store in ((by_sample, data.obs_names, data.obsm), (by_gene, data.var_names, data.varm)):
        if frame is not None:
            partners = pair(list(names), list(frame.index))
            if not partners:
                raise InputError("This AnnData object shares no id with the result. Give the one that was analysed.")
            store[key] = frame.select_dtypes("number").reindex([partners.get(name) for name in names]).set_axis(names)
