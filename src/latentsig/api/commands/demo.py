"""`demo`."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

import latentsig
from latentsig.api import options as o
from latentsig.api.decorators import command

_LIVER_STAGES = "control,F0,F1,F2,F3,F4"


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
    """Run discover and trend on bundled cohorts.

    The first result compares MSI-H with CNV_low endometrial tumours. Its page links to the others: trend/ follows
    liver fibrosis, and cohorts/ finds active tuberculosis across five cohorts. data/ has their files.

    Returns
    -------
    DemoResult
        The results of `discover`, of `trend`, and of `discover` with several `cohorts`.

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
    from latentsig.genes.bundled import DATA
    from latentsig.io.output.destination import staged

    files = demo_files()
    family = DATA / "tuberculosis"
    liver = DATA / "liver"
    check_out(out, force, files)
    shared: dict[str, Any] = {"seed": seed, "threads": threads, "quiet": quiet}
    signature = discover(*files, outcome="subtype", levels="CNV_low,MSI-H", **shared)
    trends = trend(liver / "expression.tsv.gz", liver / "samples.tsv", stage="stage", levels=_LIVER_STAGES, **shared)
    pooled = discover(cohorts=family / "cohorts.tsv", outcome="tb", levels="not_active,active", **shared)
    if out is not None:
        with staged(out, force, files) as folder:
            others = {"trend": trends, "cohorts": pooled}
            links = {
                "trend/report.html": f"Fatty liver disease: {trends.page.headline}",
                "cohorts/report.html": f"Tuberculosis: {pooled.page.headline}",
            }
            signature.write_into(folder, links)
            for name, other in others.items():
                other.write_into(folder / name)
            for source in (family, liver):
                (folder / "data" / source.name).mkdir(parents=True)
                for path in source.iterdir():
                    shutil.copyfile(path, folder / "data" / source.name / path.name)
            for path in files:
                shutil.copyfile(path, folder / "data" / path.name.removeprefix("demo_"))
    return DemoResult(signature, trends, pooled)
