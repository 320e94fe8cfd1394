"""`demo`."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from latentsig.api.discover import DiscoverResult, discover
from latentsig.api.run import check_out
from latentsig.api.trend import TrendResult, trend
from latentsig.genes.bundled import DATA
from latentsig.io.output.destination import staged
from latentsig.io.text.files import PathName


@dataclass(frozen=True)
class DemoResult:
    discover: DiscoverResult
    trend: TrendResult


def demo_files() -> tuple[Path, Path]:
    """The bundled endometrial cohort (CPTAC): its expression matrix and its sample table."""
    return DATA / "demo_expression.tsv.gz", DATA / "demo_samples.tsv"


def demo(
    *,
    seed: int | None = None,
    threads: int | None = None,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> DemoResult:
    """Run `discover` (MSI-H against CNV_low) and `trend` (grade) on the bundled cohort.

    `out` gets the first result, with the second in `trend/` and the cohort in `data/`.
    """
    expression, samples = demo_files()
    check_out(out, force, demo_files())
    result = DemoResult(
        discover(
            expression, samples, outcome="subtype", levels="CNV_low,MSI-H", seed=seed, threads=threads, quiet=quiet
        ),
        trend(expression, samples, stage="grade", levels="normal,G1,G2,G3", seed=seed, threads=threads, quiet=quiet),
    )
    if out is not None:
        with staged(out, force, demo_files()) as folder:
            result.discover.write_into(folder)
            result.trend.write_into(folder / "trend")
            (folder / "data").mkdir()
            for path in (expression, samples):
                shutil.copyfile(path, folder / "data" / path.name.removeprefix("demo_"))
    return result
