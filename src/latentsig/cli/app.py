"""The `latentsig` program."""

import gc
import io
import os
import re
import signal
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from latentsig.cli import terminal
from latentsig.cli.associate import associate
from latentsig.cli.demo import demo
from latentsig.cli.differential import differential
from latentsig.cli.discover import discover
from latentsig.cli.embed import embed
from latentsig.cli.enrich import enrich
from latentsig.cli.fetch import fetch
from latentsig.cli.inspect import inspect
from latentsig.cli.literature import literature
from latentsig.cli.network import network
from latentsig.cli.predict import predict
from latentsig.cli.trend import trend
from latentsig.io.output import interrupts

_INTERRUPTED = 130
# How XLA, Arrow, the loader and the thread library say it, none of them with a MemoryError.
_NO_MEMORY = re.compile(
    "RESOURCE_EXHAUSTED|out of memory|bad_alloc|cannot allocate memory|failed to map segment|can't start new thread"
    "|failed to launch worker thread",
    re.IGNORECASE,
)


class _Command(TyperCommand):
    """Refuses an option that is given twice, of which the parser would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple:
                terminal.refuse(f"{option.opts[0]} is given {times} times. Give it once.")
        return rest


app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    demo,
    inspect,
    discover,
    trend,
    predict,
    embed,
    associate,
    differential,
    enrich,
    network,
    fetch,
    literature,
):
    app.command(cls=_Command)(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"latentsig {version('latentsig')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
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
        typer.echo(message, err=True)
        sys.stdout.flush()
    os._exit(status)


def _is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)) is not None


def _run_app() -> int | str | None:
    try:
        app(prog_name="latentsig")
    except SystemExit as ending:
        # Typer gives a broken pipe the status of a defect.
        if isinstance(ending.__context__, BrokenPipeError):
            raise ending.__context__ from None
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
