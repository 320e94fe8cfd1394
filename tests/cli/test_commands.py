import inspect
import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

import latentsig
from latentsig.api.commands import NAMES
from latentsig.cli.app import app

DISCOVER = "discover expr.tsv --samples samples.csv --outcome status --recipe quick.toml"


@pytest.fixture
def run(files, monkeypatch):
    monkeypatch.chdir(files)
    return lambda line: CliRunner().invoke(app, line)


@pytest.mark.parametrize("name", NAMES)
def test_each_command_has_an_example_and_a_function_with_the_same_keywords(name, run):
    assert f"  latentsig {name} " in run(f"{name} --help").output.partition("Example")[2]
    typed = {parameter.name for parameter in app.get_command(None, name).params}
    assert typed == set(inspect.signature(getattr(latentsig, name)).parameters)


def test_help_imports_nothing_heavy():
    script = f"""
import sys
from latentsig.cli.app import app
for words in [[], *([name] for name in {NAMES})]:
    app([*words, "--help"], standalone_mode=False)
print({{'numpy', 'numba', 'jax', 'pandas', 'matplotlib'}} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.endswith("\nset()\n")


@pytest.mark.parametrize(
    ("line", "keywords"),
    [
        ("differential x --outcome a --levels=-,+", {"levels": "-,+", "out": "latentsig-differential"}),
        ("differential x --outcome a --no-variance-trend", {"variance_trend": False}),
        ("differential x --outcome a --variance-trend --seed 0", {"variance_trend": True, "seed": 0}),
        ("differential x --outcome a", {"variance_trend": None, "where": None, "recipe": "default"}),
        ("inspect x --where a=1 --where b=2", {"where": ["a=1", "b=2"], "out": None}),
        ("network x --edges y --min-score 0.5", {"min_score": 0.5}),
        ("fetch hgnc string", {"names": ["hgnc", "string"], "out": None}),
    ],
)
def test_what_is_typed_reaches_the_function(line, keywords, run, monkeypatch):
    name = line.split()[0]
    signature = inspect.signature(getattr(latentsig, name))
    calls = []
    monkeypatch.setattr(latentsig, name, lambda **given: calls.append(signature.bind(**given)))
    assert run(f"{line} --quiet").exit_code == 0
    calls[0].apply_defaults()
    assert {key: calls[0].arguments[key] for key in keywords} == keywords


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
        ("predict samples.csv expr.tsv", "neither a signature file"),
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
