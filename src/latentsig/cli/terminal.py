"""Calling the API from the command line: progress bars, the short result, and errors without tracebacks."""

import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NoReturn

import click

import latentsig
from latentsig.core.context import setting
from latentsig.core.forks import forking_allowed
from latentsig.core.phrases import count
from latentsig.plots.painter import second_process

REFUSED = 2


def say(text: str, indent: str = "", **style: Any) -> None:
    """Names from a user's file could hold terminal escapes."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if sys.stdout.isatty() and not text.startswith("latentsig "):
        text = textwrap.fill(text, shutil.get_terminal_size().columns - len(indent), subsequent_indent=indent)
    click.secho(indent + text, **style)


def refuse(message: str) -> NoReturn:
    say(f"error: {message}", err=True)
    raise click.exceptions.Exit(REFUSED)


@contextmanager
def _progress(command: str, quiet: bool) -> Iterator[None]:
    if quiet or not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        overall = bars.add_task(f"latentsig {command}", total=None)
        tasks: dict[str, Any] = {}
        from latentsig.core.parallel import listener

        def advance(label: str, done: int, total: int) -> None:
            if label not in tasks:
                tasks[label] = bars.add_task(label)
            bars.update(tasks[label], completed=done, total=total, visible=done < total)

        try:
            with setting(listener, advance):
                yield
        finally:
            bars.remove_task(overall)


def _painting(command: str, keywords: Mapping[str, Any], out: str | None) -> AbstractContextManager[None]:
    """A second process draws the figures, where a second core may be used and there will be several to draw."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    draws_little = command == "fetch" or (command == "predict" and not keywords.get("outcome"))
    if out is None or draws_little or min(keywords.get("threads") or cores, cores) < 2:
        return nullcontext()
    return second_process()


def _warn(cautions: Iterable[str]) -> None:
    for text in cautions:
        say(f"Caution: {text}", fg="yellow")


def _show(result: Any, out: str | None) -> None:
    say(result.page.headline, bold=True)
    say(result.page.answer)
    for label, value in result.page.facts:
        say(f"{label}: {value}", "  ")
    for text in result.decisions:
        say(f"Decided: {text}")
    _warn(result.cautions)
    if out is not None:
        say(f"Report: {Path(out) / 'report.html'}")


def _show_demo(result: "latentsig.DemoResult", out: str | None) -> None:
    _show(result.discover, out)
    say("")
    _show(result.trend, f"{out}/trend")
    say("")
    _show(result.cohorts, f"{out}/cohorts")


def _show_fetch(result: "latentsig.FetchResult", out: str | None) -> None:
    heading = f"Fetched {count(len(result.files), 'file')} into {result.folder}."
    if result.uses:
        heading += " Other commands take them as:"
    say(heading, bold=True)
    for use in result.uses:
        say(use, "  ")
    _warn(result.cautions)


def _one_cohort(result: "latentsig.InspectResult") -> dict[str, list[str]]:
    drivers = [f"{row.unit} follows {row.trait} (q = {row.q:.1g})" for row in result.leading_drivers.itertuples()]
    return {
        "Reading": [text for text in result.notes if text not in result.decisions],
        "Columns": [f"{row.column} ({row.kind}): {row.values}" for row in result.columns.itertuples()],
        "Components": sorted(drivers),
    }


def _several_cohorts(result: "latentsig.InspectCohortsResult") -> dict[str, list[str]]:
    cohorts = [
        f"{row.cohort}: {row.samples:,} samples, {row.genes:,} genes ({row.id_type}), {row.scale}"
        f"{', centred' if row.centred else ''}"
        for row in result.cohorts.itertuples()
    ]
    return {
        "Cohorts": cohorts,
        "Columns": [f"{row.column} in {row.cohort}: {row.values}" for row in result.columns.itertuples()],
    }


def _show_inspect(result: "latentsig.InspectResult | latentsig.InspectCohortsResult", out: str | None) -> None:
    _show(result, out)
    parts = _one_cohort(result) if isinstance(result, latentsig.InspectResult) else _several_cohorts(result)
    parts["Next"] = list(result.commands)
    for title, lines in parts.items():
        if lines:
            say(title, bold=True)
        for line in lines:
            say(line, "  ")


_OWN_DISPLAYS: dict[str, Callable[[Any, str | None], None]] = {
    "demo": _show_demo,
    "fetch": _show_fetch,
    "inspect": _show_inspect,
}


def run(command: str, keywords: Mapping[str, Any], out: str | None, quiet: bool) -> None:
    """Call the function of the command's name, and print its result."""
    import logging

    # Cautions are printed with the result, not logged as well.
    logging.getLogger("latentsig").setLevel(logging.ERROR)
    try:
        with forking_allowed(), _painting(command, keywords, out), _progress(command, quiet):
            result = getattr(latentsig, command)(**keywords, out=out, quiet=quiet)
    except latentsig.InputError as error:
        refuse(str(error))
    if not quiet:
        show = _OWN_DISPLAYS.get(command, _show)
        show(result, out)
