"""No result takes the place of something that its run read."""

import inspect
import os
import typing
from pathlib import Path

import pytest

import latentsig
from latentsig import InputError
from latentsig.api.commands import NAMES
from latentsig.io.output.destination import staged

COMMANDS = [getattr(latentsig, name) for name in NAMES]


@pytest.fixture(autouse=True)
def earlier(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with staged("old", False) as folder:
        (folder / "genes.txt").write_text("TP53\nMDM2\n")
    Path("edges.tsv").write_text("gene1\tgene2\nTP53\tMDM2\n")


def takes_a_path(hint):
    return typing.get_origin(hint) is os.PathLike or any(map(takes_a_path, typing.get_args(hint)))


def inputs_of(command):
    return {parameter.name for parameter in command.declaration.parameters if parameter.is_input}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_argument_that_takes_a_path_is_known_as_an_input(command):
    hints = typing.get_type_hints(command)
    assert {name for name, hint in hints.items() if takes_a_path(hint)} - {"out"} == inputs_of(command)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_input_in_the_destination_is_refused_before_any_is_read(command):
    parameters = inspect.signature(command).parameters
    required = {name: "absent" for name, one in parameters.items() if one.default is one.empty}
    if "names" in required:
        required["names"] = "hgnc"
        with staged("old", True) as folder:
            (folder / "genes.txt").write_text("not TOML, so that nothing could be downloaded")
    for name in inputs_of(command):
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
