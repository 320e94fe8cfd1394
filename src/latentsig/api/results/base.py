"""What all results can do: show themselves, draw their figures and write their folder."""

import logging
import platform
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from latentsig.analysis.cohorts.meta import MetaAnalysis
from latentsig.analysis.common.result import AnalysisResult
from latentsig.api.run import Run
from latentsig.core.errors import InputError, choose
from latentsig.core.recipe import Recipe
from latentsig.io.output.destination import located, staged
from latentsig.io.output.writers import legible, write_json, write_table
from latentsig.io.samples.matching import pair
from latentsig.io.text.files import PathName
from latentsig.plots import style
from latentsig.plots.cohorts import forest
from latentsig.plots.painter import start_drawing
from latentsig.report.page import Page
from latentsig.report.render import Contents, Provenance, render, render_card

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PACKAGES = ("latentsig", "numpy", "scipy", "pandas", "numba", "jax", "optax", "scikit-learn", "statsmodels")
_log = logging.getLogger("latentsig")


@dataclass(frozen=True, repr=False, eq=False)
class Result(AnalysisResult):
    """Each command's result derives from this and, after it, from the result of its analysis."""

    run: Run

    @classmethod
    def of(cls, found: Any, run: Run) -> Self:
        """What an analysis `found`, joined to its run."""
        # Readers also open files that no argument names, such as STRING's protein table.
        read = located(entry.name for entry in run.journal.inputs)
        values = {field.name: getattr(found, field.name) for field in fields(found)}
        return cls(**values, run=replace(run, input_paths=run.input_paths + read))

    @abstractmethod
    def _page(self) -> Page: ...

    def _recipe_used(self) -> Recipe:
        """The run's recipe, unless the analysis settled on another."""
        return self.run.recipe

    def _write_extras(self, folder: Path) -> None:
        """Files other than tables, figures, the summary, the recipe and the report."""

    @cached_property
    def page(self) -> Page:
        return self._page()

    @property
    def cautions(self) -> list[str]:
        """Anything that undermines the result."""
        return [*self.run.journal.cautions, *super().cautions]

    @property
    def notes(self) -> list[str]:
        """Every repair and guess that reading the input took."""
        return list(self.run.journal.notes)

    @property
    def decisions(self) -> list[str]:
        """What was decided for the user: the samples used and left out, the patients, the scale and the event."""
        return list(self.run.journal.decisions)

    @property
    def figures(self) -> list[str]:
        """The names that `plot` takes."""
        return [chart.name for chart in self.page.charts]

    def plot(self, name: str) -> "Figure":
        """One of `figures`, as a matplotlib figure."""
        place = self.figures.index(choose("The figure", name, self.figures))
        chart = self.page.charts[place]
        return style.drawn(chart.draw, chart.title)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The contents of `summary.json`."""
        return {
            "command": self.run.command,
            "headline": self.page.headline,
            **self.findings,
            "cautions": self.cautions,
            "decisions": self.decisions,
            "notes": self.notes,
            "inputs": [{"name": entry.name, "sha256": entry.sha256} for entry in self.run.journal.inputs],
            "seed": self.run.recipe.seed,
            "options": self.run.options,
            "settings": self._recipe_used().to_dict(),
            "command_line": self.run.command_line,
            "versions": {name: version(name) for name in _PACKAGES} | {"python": platform.python_version()},
        }

    def deliver(self) -> None:
        """End the run as its options ask: write the folder, and log the cautions about the input."""
        if self.run.out is not None:
            self.save(self.run.out, force=self.run.force)
        if not self.run.runner.quiet:
            for text in self.run.journal.cautions:
                _log.warning(text)

    def save(self, out: PathName, *, force: bool = False) -> None:
        """Write the result's folder, whole or not at all. `force` replaces an earlier result, but no input."""
        with staged(out, force, self.run.input_paths) as folder:
            self.write_into(folder)

    def write_into(self, folder: Path, links: Mapping[str, str] | None = None) -> None:
        """`links` are other reports to point to, by their paths from this one."""
        charts = self.page.charts
        finish_drawing = start_drawing([(chart.draw, chart.title) for chart in charts])
        (folder / "figures").mkdir(parents=True)
        tables = self.tables
        for name, table in tables.items():
            write_table(table, folder / f"{name}.tsv")
        self._write_extras(folder)
        write_json(self.summary, folder / "summary.json")
        if "recipe" in self.run.options:
            (folder / "recipe.toml").write_bytes(self._recipe_used().to_toml())

        def pictures() -> dict[str, style.Picture]:
            drawn = {chart.name: picture for chart, picture in zip(charts, finish_drawing(), strict=True)}
            for name, picture in drawn.items():
                (folder / "figures" / f"{name}.svg").write_bytes(picture.svg)
            return drawn

        files = {name: (folder / f"{name}.tsv").read_bytes() for name in self.page.table_names}
        run = self.run
        origin = Provenance(run.command, run.command_line, run.journal, self.summary["versions"], run.paths)
        html = render(self.page, Contents(pictures, tables, files), self.cautions, origin, links or {})
        (folder / "report.html").write_text(legible(html), "utf-8")

    def __repr__(self) -> str:
        lines = [self.page.headline, self.page.answer]
        lines += [f"  {label}: {value}" for label, value in self.page.facts]
        lines += [f"Decided: {text}" for text in self.decisions]
        lines += [f"Caution: {text}" for text in self.cautions]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return render_card(self.page, self.cautions, self.decisions)


def plot_gene(meta: MetaAnalysis | None, gene: str) -> "Figure":
    if meta is None:
        raise InputError("A forest plot sets cohorts side by side, and this result comes from one. Give --cohorts.")
    return style.drawn(partial(forest, meta.forest(gene), meta.label))


def write_back(data: Any, key: str, by_sample: pd.DataFrame | None = None, by_gene: pd.DataFrame | None = None) -> None:
    """Put frames, indexed by id, in `data.obsm[key]` and `data.varm[key]`. Ids that they lack get NaN."""
    if by_sample is not None:
        data.obsm[key] = _aligned(by_sample, data.obs_names)
    if by_gene is not None:
        data.varm[key] = _aligned(by_gene, data.var_names)


def _aligned(frame: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    partners = pair(list(names), list(frame.index))
    if not partners:
        raise InputError("This AnnData object shares no ids with the result. Give the one that was analysed.")
    rows = [partners.get(name) for name in names]
    return frame.select_dtypes("number").reindex(rows).set_axis(names)
