"""`demo`."""

from __future__ import annotations

import shutil
from pathlib import Path

import latentsig
from latentsig.api import options as o
from latentsig.api.decorators import command


def demo_files() -> tuple[Path, Path]:
    """The bundled endometrial cohort (CPTAC): its expression matrix and its sample table."""
    from latentsig.genes.bundled import DATA

    return DATA / "demo_expression.tsv.gz", DATA / "demo_samples.tsv"


@command
def demo(
    *,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> latentsig.DemoResult:
    """Run discover and trend on a bundled cohort.

    They compare MSI-H with CNV_low tumours, and follow grade. `out` gets the first result, with the second in trend/
    and the cohort in data/.

    Returns
    -------
    DemoResult
        The results of `discover` and `trend`.

    Examples
    --------
    >>> latentsig.demo().discover.signature

    From the shell::

        latentsig demo --out demo
    """
    from latentsig.api.commands.discover import discover
    from latentsig.api.commands.trend import trend
    from latentsig.api.results.demo import DemoResult
    from latentsig.api.run import check_out
    from latentsig.io.output.destination import staged

    files = demo_files()
    check_out(out, force, files)
    signature = discover(*files, outcome="subtype", levels="CNV_low,MSI-H", seed=seed, threads=threads, quiet=quiet)
    trends = trend(*files, stage="grade", levels="normal,G1,G2,G3", seed=seed, threads=threads, quiet=quiet)
    if out is not None:
        with staged(out, force, files) as folder:
            signature.write_into(folder)
            trends.write_into(folder / "trend")
            (folder / "data").mkdir()
            for path in files:
                shutil.copyfile(path, folder / "data" / path.name.removeprefix("demo_"))
    return DemoResult(signature, trends)
