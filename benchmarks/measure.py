"""Timing, and calling the peers."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import latentsig

# As an ordinary install does. An editable one may otherwise compile its source on every run.
compileall.compile_dir(Path(latentsig.__file__).parent, quiet=1)


def timed(job, runs=5):
    """The median seconds of `runs` calls after one to warm up, and the last answer."""
    answer = job()
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        answer = job()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), answer


def once(job):
    start = time.perf_counter()
    answer = job()
    return time.perf_counter() - start, answer


def process(*words, **environment):
    """The wall seconds and peak gigabytes of `python WORDS`."""
    # A child starts with its parent's peak memory, so a small process stands between them.
    watcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024e-9)"
    )
    command = [sys.executable, "-c", watcher, sys.executable, *map(str, words)]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | environment)
    return tuple(map(float, done.stdout.split()))


def command(*words, **environment):
    """The same for a latentsig command, with its report."""
    with tempfile.TemporaryDirectory() as folder:
        return process("-m", "latentsig", *words, "--out", Path(folder) / "out", "--quiet", **environment)


def in_r(job, *arguments, **matrices):
    """Run a job of peers.R, and return what it gives by name."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for key, matrix in matrices.items():
            np.append(np.size(matrix) // len(matrix), matrix).astype(float).tofile(folder / key)
        script = Path(__file__).with_name("peers.R")
        subprocess.run(["Rscript", script, job, folder, *map(str, arguments)], check=True)
        return {path.name: np.fromfile(path) for path in folder.iterdir() if path.name not in matrices}


def show(name, ours, peer, theirs, goal, check):
    ratio = theirs / ours
    aim = ""
    if goal is not None:
        outcome = "met" if ratio >= goal else "MISSED"
        aim = f"goal {goal}x {outcome}; "
    print(f"{name}: {ours:.3g} s; {peer} {theirs:.3g} s; {ratio:.1f}x ({aim}{check})", flush=True)


def two_classes(samples, features):
    random = np.random.default_rng(0)
    y = np.arange(samples) % 2
    x = random.normal(size=(samples, features))
    x[:, :10] += y[:, None] * np.linspace(0.4, 1.6, 10)
    return x, y


def scikit_forest(x, y, test):
    from sklearn.ensemble import RandomForestClassifier

    fitted = RandomForestClassifier(500, random_state=0).fit(x, y)
    return fitted, fitted.predict(test)
