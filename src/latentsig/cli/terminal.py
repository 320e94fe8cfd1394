"""Calling the API from the command line: progress bars, the short result, and errors without tracebacks."""

import logging
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import typer

import latentsig

REFUSED = 2


def say(text: str, indent: str = "", **style: Any) -> None:
    """Names from a user's file could hold terminal escapes."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if sys.stdout.isatty() and not text.startswith("latentsig "):
        text = textwrap.fill(text, shutil.get_terminal_size().columns - len(indent), subsequent_indent=indent)
    typer.secho(indent + text, **style)


def refuse(message: str) -> NoReturn:
    say(f"error: {message}", err=True)
    raise typer.Exit(REFUSED)


@contextmanager
def _progress(command: str, quiet: bool) -> Iterator[None]:
    if quiet or not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        overall, tasks = bars.add_task(f"latentsig {command}", total=None), dict[str, Any]()
        from latentsig.core.parallel import listener

        def advance(label: str, done: int, total: int) -> None:
            if label not in tasks:
                tasks[label] = bars.add_task(label)
            bars.update(tasks[label], completed=done, total=total, visible=done < total)

        token = listener.set(advance)
        try:
            yield
        finally:
            listener.reset(token)
            bars.remove_task(overall)


def call(command: str, options: Mapping[str, Any]) -> Any:
    """The function of the command's name, with its options as keywords."""
    # Cautions are printed with the result, not logged as well.
    logging.getLogger("latentsig").setLevel(logging.ERROR)
    try:
        with _progress(command, options["quiet"]):
            return getattr(latentsig, command)(**options)
    except latentsig.InputError as error:
        refuse(str(error))


def warn(cautions: Iterable[str]) -> None:
    for text in cautions:
        say(f"Caution: {text}", fg="yellow")


def show(result: Any, out: str | Path | None) -> None:
    say(result.page.headline, bold=True)
    say(result.page.answer)
    for label, value in result.page.facts:
        say(f"{label}: {value}", "  ")
    for text in result.decisions:
        say(f"Decided: {text}")
    warn(result.cautions)
    if out is not None:
        say(f"Report: {Path(out) / 'report.html'}")


def run(command: str, options: Mapping[str, Any]) -> None:
    result = call(command, options)
    if not options["quiet"]:
        show(result, options["out"])
