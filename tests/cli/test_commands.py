import inspect
import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import latentsig
from latentsig.cli.app import app

COMMANDS = {command.callback.__name__: command.callback for command in app.registered_commands}
DISCOVER = "discover expr.tsv --samples samples.csv --outcome status --recipe quick.toml"


@pytest.fixture
def run(files, monkeypatch):
    monkeypatch.chdir(files)
    return lambda line: CliRunner().invoke(app, line)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_and_a_function_with_the_same_keywords(name, run):
    assert f"  latentsig {name} " in run(f"{name} --help").output.partition("Example")[2]
    assert set(inspect.signature(COMMANDS[name]).parameters) == set(
        inspect.signature(getattr(latentsig, name)).parameters
    )


def test_help_imports_nothing_heavy():
    script = (
        "import sys, latentsig.cli.app; print({'numpy', 'numba', 'jax', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "set()"


def test_a_run_repeats_from_its_saved_recipe(run, tmp_path):
    first = run(f"{DISCOVER} --seed 5 --genes 7 --out {tmp_path}/a")
    assert first.exit_code == 0 and "A signature of 7 genes" in first.stdout
    saved = DISCOVER.replace("quick.toml", f"{tmp_path}/a/recipe.toml")
    again = run(f"{saved} --threads 1 --quiet --out {tmp_path}/b")
    assert (again.exit_code, again.output) == (0, "")
    for name in ("signature.tsv", "predictions.tsv", "model.sig", "figures/roc.svg"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    assert json.loads((tmp_path / "b" / "summary.json").read_text())["seed"] == 5


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (DISCOVER.replace("expr.tsv", "exp.tsv"), 'no such file. Did you mean "expr.tsv"'),
        (DISCOVER.replace("status", "statos"), 'Did you mean "status"'),
        (f"{DISCOVER} --outcome=stage", "--outcome is given 2 times"),
        ("network a --edges b --quiet --quiet", "--quiet is given 2 times"),
        ("enrich absent --sets a --sets b", "no such file"),
        (f"{DISCOVER} --where stage=I --where stage", "COLUMN=VALUE"),
        (f"{DISCOVER} --levels control,Cases", "It has: control (30), case (30)"),
        (f"{DISCOVER} --where stage=I|normal", "two levels or more"),
        (f"{DISCOVER} --where stage", "COLUMN=VALUE"),
        (f"{DISCOVER} --threads 0", "1 or more"),
        (f"{DISCOVER} --scale counts", "not counts"),
        ("predict samples.csv expr.tsv", "not a signature file"),
        ("fetch reactom", 'Did you mean "reactome"'),
    ],
)
def test_bad_input_gives_status_2_one_message_and_no_folder(line, message, run, tmp_path):
    done = run(f"{line} --out {tmp_path}/out")
    assert done.exit_code == 2 and message in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_ctrl_c_during_the_progress_bar_ends_cleanly(files, tmp_path):
    ours, theirs = pty.openpty()
    words = [sys.executable, "-m", "latentsig", *DISCOVER.split(), "--permutations", "50000", "--out", tmp_path / "out"]
    child, seen = subprocess.Popen(words, cwd=files, stderr=theirs, env=os.environ | {"TERM": "xterm"}), b""
    os.close(theirs)
    try:
        while b"Cross-validation" not in seen:
            seen += os.read(ours, 4096)
        child.send_signal(signal.SIGINT)
        while b"Interrupted" not in seen:
            seen += os.read(ours, 4096)
        assert child.wait(60) == 130
    finally:
        child.kill()
    assert b"Traceback" not in seen and not list(tmp_path.iterdir())
