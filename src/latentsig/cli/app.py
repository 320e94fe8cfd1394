"""The `latentsig` program."""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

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

_INTERRUPTED = 130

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
    app.command()(command)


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


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Loading the libraries makes a million lasting objects, which the collector would otherwise scan again and again.
    gc.set_threshold(200_000)
    # BLAS is held to one thread anyway, and its idle workers would spin while the libraries load.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="latentsig")
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            typer.echo("Interrupted. No result was written.", err=True)
            sys.stdout.flush()
            # Worker threads may be inside compiled code, which a normal exit would tear down under them.
            os._exit(_INTERRUPTED)
        gc.freeze()
        raise
