"""The `latentsig` program."""

import difflib
import gc
import io
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

import click

from latentsig.api import commands
from latentsig.api.decorators import declaration_of
from latentsig.cli import terminal
from latentsig.cli.parser import DeclaredCommand
from latentsig.io.output import interrupts

_INTERRUPTED = 130
# How XLA, Arrow, the loader and the thread library say it, none of them with a MemoryError.
_NO_MEMORY = re.compile(
    "RESOURCE_EXHAUSTED|out of memory|bad_alloc|cannot allocate memory|failed to map segment|can't start new thread"
    "|failed to launch worker thread",
    re.IGNORECASE,
)


@contextmanager
def _own_endings() -> Iterator[None]:
    """Click would give an interrupt or a broken pipe the status of a defect. `main` reports both."""
    try:
        yield
    except KeyboardInterrupt:
        raise click.exceptions.Exit(_INTERRUPTED) from None
    except BrokenPipeError as error:
        raise SystemExit from error


class _Program(click.Group):
    """Builds a command from its declaration when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(commands.NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in commands.NAMES:
            return None
        return DeclaredCommand(declaration_of(cmd_name))

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name = args[0]
        if name not in commands.NAMES and not name.startswith("-") and not ctx.resilient_parsing:
            close = difflib.get_close_matches(name, commands.NAMES)
            hint = f" Did you mean {', '.join(map(repr, close))}?" if close else ""
            ctx.fail(f"No such command {name!r}.{hint}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        summaries = [declaration_of(name).docstring.summary for name in commands.NAMES]
        with formatter.section("Commands"):
            formatter.write_dl(list(zip(commands.NAMES, summaries, strict=True)))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _own_endings():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _own_endings():
            return super().invoke(ctx)


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="latentsig", message="latentsig %(version)s", help="Print the version.")
def app() -> None:
    """Soundly validated gene signatures from bulk expression data.

    \b
    Start with:
      latentsig demo --out demo
      latentsig inspect expr.tsv --samples samples.csv
    """


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def _stop(status: int, message: str) -> NoReturn:
    """A normal exit would tear down compiled code under the worker threads, and flush a stream that has failed."""
    with suppress(OSError):
        click.echo(message, err=True)
        sys.stdout.flush()
    os._exit(status)


def _is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)) is not None


def _run_app() -> int | str | None:
    try:
        app(prog_name="latentsig")
    except SystemExit as ending:
        if isinstance(ending.__cause__, BrokenPipeError):
            raise ending.__cause__ from None
        return ending.code
    return 0


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _prepare_streams()
    # Loading the libraries makes a million lasting objects, which the collector would otherwise scan again and again.
    gc.set_threshold(200_000)
    # BLAS is held to one thread anyway, and its idle workers would spin while the libraries load.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status: int | str | None = _INTERRUPTED
    watch = interrupts.Watch()
    try:
        with interrupts.watched() as watch:
            status = _run_app()
    except KeyboardInterrupt:
        if not watch.committed:
            status = _INTERRUPTED
    except Exception as error:
        if _is_out_of_memory(error):
            _stop(terminal.REFUSED, "error: out of memory. Lower --threads, or use a machine with more memory.")
        if isinstance(error, OSError):
            _stop(terminal.REFUSED, f"error: {error}. Check the files, and where the output is sent.")
        raise
    if status == _INTERRUPTED:
        _stop(_INTERRUPTED, "Interrupted. No result was written.")
    for number in interrupts.SIGNALS:
        signal.signal(number, signal.SIG_IGN if watch.committed else signal.SIG_DFL)
    gc.freeze()
    sys.exit(status)
