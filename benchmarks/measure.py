"""Timing, and calling the peers."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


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
