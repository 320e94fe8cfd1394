"""Rows of `speed` in which a whole command, with its report, is set beside a yardstick."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import latentsig
from benchmarks.cohorts import DATA, TUNED_ON
from benchmarks.commands import write_cohort
from benchmarks.measure import command, once, scikit_forest, show, timed, two_classes

FIRST_RELEASE = "9c6b4d4"
LEUKAEMIA = TUNED_ON["leukaemia"]
OPTIONS = ["--samples", LEUKAEMIA.files[1], *(f"--{name}={value}" for name, value in LEUKAEMIA.options.items())]


def forest_seconds():
    x, y = two_classes(58, 50)
    return timed(partial(scikit_forest, x[:44], y[:44], x[44:]), 9)[0]


def in_turns(ours, theirs, runs=7):
    """The median seconds of a latentsig command and of another program, after a run to warm up."""
    other = partial(subprocess.run, theirs, check=True)
    return np.median([(command(*ours)[0], once(other)[0]) for _ in range(runs + 1)][1:], axis=0)


def discover():
    expression = LEUKAEMIA.files[0]
    words = ["discover", expression, *OPTIONS, "--annotation", expression.with_name("genes.tsv")]
    warm, memory = np.median([command(*words) for _ in range(3)], axis=0)
    show("Whole discover, 79 x 12,625", warm, "17 scikit-learn forests", 17 * forest_seconds(), 1, f"{memory:.2f} GB")
    with tempfile.TemporaryDirectory() as empty:
        cold, _ = command(*words, NUMBA_CACHE_DIR=empty)
    show("Its first run", cold, "1.5 warm runs", 1.5 * warm, 1, "nothing compiled")


def discover_large():
    """Beside release 0.1.0, from the repository's history."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = subprocess.check_output(["git", "archive", FIRST_RELEASE, "src"], cwd=Path(__file__).parents[1])
        subprocess.run(["tar", "-x", "-C", folder], input=source, check=True)
        expression, samples = write_cohort(folder, 5000, 20_000)
        words = ["discover", expression, "--samples", samples, "--outcome=status"]
        ours, memory = command(*words)
        theirs, _ = command(*words, PYTHONPATH=str(folder / "src"))
    show("Whole discover, 5,000 x 20,000", ours, "release 0.1.0", theirs, 2, f"{memory:.2f} GB")


def discover_across():
    table = DATA / "families" / "tuberculosis" / "cohorts.tsv"
    seconds, memory = command("discover", "--cohorts", table, "--outcome=tb", "--levels=not_active,active")
    show("discover --cohorts", seconds, "60 scikit-learn forests", 60 * forest_seconds(), 1, f"{memory:.2f} GB")


def differential():
    with tempfile.TemporaryDirectory() as folder:
        script = ["Rscript", Path(__file__).with_name("differential.R"), *LEUKAEMIA.files, folder]
        ours, theirs = in_turns(["differential", LEUKAEMIA.files[0], *OPTIONS], script)
        in_r = pd.read_csv(Path(folder) / "differential.tsv", sep="\t")["t"]
    found = latentsig.differential(*LEUKAEMIA.files, **LEUKAEMIA.options).differential.set_index("gene")["t"]
    gap = (found - in_r).abs().max()
    assert gap < 1e-3
    show("Whole differential", ours, "an R script", theirs, 1, f"t differs by {gap:.0e}")


def predict():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        latentsig.discover(
            *LEUKAEMIA.files, **LEUKAEMIA.options, repeats=1, permutations=0, random_panels=0, out=folder / "sig"
        )
        pd.read_csv(LEUKAEMIA.files[0], sep="\t").iloc[:, [0, -1]].to_csv(folder / "one.tsv", sep="\t", index=False)
        ours, theirs = in_turns(
            ["predict", folder / "sig", folder / "one.tsv"], [sys.executable, "-c", "import pandas"]
        )
    show("Whole predict, one patient", ours, "importing pandas twice", 2 * theirs, 1, "a whole profile")
