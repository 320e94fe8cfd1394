"""The program as a process: its signals, its streams, its memory and its file names."""

import json
import os
import subprocess
import sys

import pytest

import latentsig
from latentsig import InputError
from latentsig.api.arguments import Arguments
from latentsig.api.decorators import declaration_of
from latentsig.api.run import started

# Runs the program with a statement of the test's in the place of the analysis.
STAND_IN = """
import gc, signal, sys, time, latentsig
from latentsig.cli.app import main

class Finalised:
    def __init__(self, number):
        self.number = number
    def __del__(self):
        signal.raise_signal(self.number)

def in_collector(number):
    gc.callbacks.append(lambda phase, _: phase == "start" and signal.raise_signal(number))
    gc.collect()
    gc.callbacks.pop()

def work():
    for _ in range(3000):
        time.sleep(0.01)
    print("ran on")

latentsig.inspect = lambda **_: exec(statement)
statement = sys.argv.pop()
main()
"""
PROGRAM = [sys.executable, "-m", "latentsig"]


def run_with(statement):
    return subprocess.run([sys.executable, "-c", STAND_IN, "inspect", "x", statement], capture_output=True, text=True)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize(
    "statement",
    [
        "Finalised(signal.{}); work()",
        "in_collector(signal.{}); work()",
        "try: signal.raise_signal(signal.{})\nexcept BaseException: raise ImportError",
    ],
)
def test_an_interrupt_stops_the_run_wherever_it_lands(statement, name):
    done = run_with(statement.format(name))
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "Interrupted. No result was written.\n")


@pytest.mark.parametrize(
    "statement",
    [
        "bytearray(1 << 60)",
        "import pyarrow; pyarrow.allocate_buffer(1 << 60)",
        "import jax; jax.config.update('jax_platforms', 'cpu'); jax.numpy.ones(1 << 56).block_until_ready()",
    ],
)
def test_running_out_of_memory_gives_status_2(statement):
    done = run_with(statement)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("error: out of memory")


def test_a_defect_is_not_passed_off_as_bad_input():
    done = run_with("raise RuntimeError('a defect')")
    assert done.returncode == 1
    assert "Traceback" in done.stderr


@pytest.fixture
def network(write, tmp_path):
    edges = write("edges.tsv", "gene1\tgene2\nTP53\tMDM2\n")
    return [*PROGRAM, "network", write("genes.txt", "TP53\nMDM2\n"), "--edges", edges, "--out", tmp_path / "out"]


def test_a_closed_stdout_is_no_obstacle(network, tmp_path):
    done = subprocess.run(["sh", "-c", '"$@" >&-', "sh", *network], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "out" / "report.html").exists()


def test_a_broken_pipe_gives_status_2():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, "--help"], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 2
    assert done.stderr.startswith("error:") and done.stderr.count("\n") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no undecodable names")
def test_file_names_in_latin_1_work(write, tmp_path):
    name = os.fsdecode("données".encode("latin-1"))
    genes = write(f"{name}/{name}.txt", "MLH1\nMSH2\n")
    sets = write(f"{name}.gmt", "repair\tx\tMLH1\tMSH2\tMSH3\tMSH6\tPMS2\nother\tx\tTP53\tMYC\tABL1\tEGFR\tKRAS\n")
    out = tmp_path / f"{name}-out"
    done = subprocess.run([*PROGRAM, "enrich", genes, "--sets", sets, "--out", out], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads((out / "summary.json").read_bytes())["inputs"][0]["name"].endswith(r"donn\xe9es.txt")
    assert r"donn\xe9es" in (out / "enrichment.tsv").read_text()


def test_a_name_that_a_library_cannot_encode_is_refused():
    arguments = Arguments(declaration_of("inspect"), {"expr": "x"})
    with pytest.raises(InputError, match=r"caf\\xe9.parquet: .* Rename it"), started(arguments):
        "caf\udce9.parquet".encode()


def test_figures_are_the_same_whichever_process_draws_them(files, tmp_path):
    words = [sys.executable, "-m", "latentsig", "embed", "expr.tsv", "--samples", "samples.csv", "--traits", "stage"]
    for threads in ("1", "2"):
        subprocess.run([*words, "--threads", threads, "--out", tmp_path / threads], cwd=files, check=True)
    alone, shared = ({path.name: path.read_bytes() for path in tmp_path.glob(f"{name}/figures/*")} for name in "12")
    assert len(alone) > 3 and alone == shared


def test_one_patient_is_scored_alike_without_loading_the_heavy_libraries(discovered, cohort, tmp_path):
    discovered.save(tmp_path / "sig")
    cohort[0].iloc[:, :1].to_csv(tmp_path / "one.csv")
    script = """
import sys, latentsig
print(latentsig.predict("sig", "one.csv", out="one").scores["score"][0])
assert not {"numba", "matplotlib", "jax", "scipy.special"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, stdout=subprocess.PIPE)
    assert float(done.stdout) == latentsig.predict(tmp_path / "sig", tmp_path / "one.csv").scores["score"][0]
