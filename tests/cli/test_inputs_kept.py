"""No result takes the place of something that its run read."""

import inspect
import os
import typing
from pathlib import Path

import pytest

import latentsig
from latentsig import InputError
from latentsig.api.run import INPUTS
from latentsig.cli.app import app
from latentsig.io.output.destination import staged

COMMANDS = [getattr(latentsig, command.callback.__name__) for command in app.registered_commands]


@pytest.fixture(autouse=True)
def earlier(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with staged("old", False) as folder:
        (folder / "genes.txt").write_text("TP53\nMDM2\n")
    Path("edges.tsv").write_text("gene1\tgene2\nTP53\tMDM2\n")


def takes_a_path(hint):
    return typing.get_origin(hint) is os.PathLike or any(map(takes_a_path, typing.get_args(hint)))


def test_every_argument_that_takes_a_path_is_known_as_an_input():
    hints = (item for command in COMMANDS for item in typing.get_type_hints(command).items())
    assert {name for name, hint in hints if takes_a_path(hint)} - {"out"} <= set(INPUTS)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_input_in_the_destination_is_refused_before_any_is_read(command):
    parameters = inspect.signature(command).parameters
    required = {name: "absent" for name, one in parameters.items() if one.default is one.empty}
    if "names" in required:
        required["names"] = "hgnc"
        with staged("old", True) as folder:
            (folder / "genes.txt").write_text("not TOML, so that nothing could be downloaded")
    for name in set(parameters) & set(INPUTS):
        with pytest.raises(InputError, match="an input of this run"):
            command(**required | {name: "old/genes.txt"}, out="old", force=True)


@pytest.mark.parametrize(
    "source", ["old", ".", "linked/genes.txt", "counts/../old/genes.txt", "counts", "counts/a.txt"]
)
@pytest.mark.parametrize("out", ["old", "linked"])
def test_an_input_is_known_under_any_name(source, out):
    Path("linked").symlink_to("old")
    Path("counts").mkdir()
    Path("counts/a.txt").symlink_to("../old/genes.txt")
    with pytest.raises(InputError, match="an input of this run"):
        latentsig.inspect(source, out=out, force=True)


def test_save_spares_the_inputs_after_a_change_of_folder(tmp_path, monkeypatch):
    found = latentsig.network("old/genes.txt", edges="edges.tsv")
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(InputError, match="an input of this run"):
        found.save(tmp_path / "old", force=True)


def test_a_built_in_name_is_not_the_folder_of_that_name():
    Path("old").rename("published")
    latentsig.network(["TP53"], edges="edges.tsv", recipe="published", out="published", force=True)
    assert Path("published/nodes.tsv").exists()


def test_force_without_out_is_refused():
    with pytest.raises(InputError, match="no --out"):
        latentsig.demo(force=True)
