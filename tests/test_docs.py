"""The manual's examples run, and its reference is complete."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from latentsig.api.commands import NAMES
from latentsig.cli.app import app
from scripts.build_api_page import page as api_page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = {name: app.get_command(None, name) for name in NAMES}


def examples(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))


def run(folder, *words):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Where the tutorial has run."""
    path = tmp_path_factory.mktemp("docs")
    run(path, "bash", "-ec", examples(ROOT / "docs" / "tutorial.md", "sh"))
    return path


@pytest.mark.examples
def test_the_demo_and_tutorial_find_what_they_promise(folder):
    for result in ("demo", "msi"):
        assert json.loads((folder / result / "summary.json").read_text())["verdict"] == "signature"
        assert set(pd.read_csv(folder / result / "signature.tsv", sep="\t")["gene"][:2]) == {"MLH1", "EPM2AIP1"}
    assert (folder / "demo" / "trend" / "report.html").exists()
    assert not pd.read_csv(folder / "scored" / "scores.tsv", sep="\t")["in_training"].any()
    assert len(pd.read_csv(folder / "patient.csv")) == 20
    patient, among_others = (
        pd.read_csv(folder / name / "scores.tsv", sep="\t").iloc[0] for name in ("patient", "scored")
    )
    assert patient["scored_by"] == "formula" and patient["formula"] == pytest.approx(among_others["formula"], abs=1e-3)


@pytest.mark.examples
@pytest.mark.parametrize(("language", "program"), [("sh", ["bash", "-ec"]), ("python", [sys.executable, "-c"])])
def test_the_other_examples_run(language, program, folder):
    run(folder, *program, "\n".join(examples(page, language) for page in PAGES if page.name != "tutorial.md"))


def test_examples_that_need_other_files_at_least_parse():
    lines = [line for page in PAGES for line in examples(page, "console").splitlines() if line.startswith("latentsig ")]
    for _, name, *words in map(shlex.split, lines):
        COMMANDS[name].make_context(name, words)
    assert len(lines) > 5


def test_the_reference_names_every_option_and_links_lead_somewhere():
    reference = (ROOT / "docs" / "reference.md").read_text()
    options = {option for command in COMMANDS.values() for given in command.params for option in given.opts}
    assert not {option for option in options if option.startswith("--") and not re.search(f"`{option}[` ]", reference)}
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert not [link for link in links if not link.exists()]


def test_the_api_reference_is_that_of_the_docstrings():
    assert (ROOT / "docs" / "api.md").read_text() == api_page(), "Run scripts/build_api_page.py"
