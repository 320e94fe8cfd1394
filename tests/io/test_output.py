import pandas as pd
import pytest

from latentsig import InputError
from latentsig.io.output import staged, write_table
from latentsig.io.tables import read_table


def fill(out, text, force=False, error=None):
    with staged(out, force) as folder:
        (folder / f"{text}.txt").write_text(text)
        if error:
            raise error


def test_an_earlier_result_is_replaced_only_with_force_and_the_users_files_stay(tmp_path):
    out = tmp_path / "deep" / "out"
    fill(out, "first")
    (out / "notes.md").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        fill(out, "second")
    fill(out, "second", force=True)
    assert sorted(path.name for path in out.glob("[!.]*")) == ["notes.md", "second.txt"]


def test_an_interrupted_run_leaves_nothing_and_harms_nothing(tmp_path):
    fill(tmp_path / "out", "first")
    for name in ("out", "new"):
        with pytest.raises(KeyboardInterrupt):
            fill(tmp_path / name, "second", force=True, error=KeyboardInterrupt())
    assert sorted(path.name for path in tmp_path.rglob("*")) == [".latentsig", "first.txt", "out"]


def test_a_folder_of_the_users_is_never_replaced(write):
    precious = write("data/expr.tsv", "data")
    with pytest.raises(InputError, match="not a latentsig result"):
        fill(precious.parent, "result", force=True)
    assert precious.read_text() == "data"


def test_formulas_stay_text_and_read_back(tmp_path, journal):
    names = ["=SUM(A1)", "+cmd|x", "-2+3", "@x", 'a\t"b"', "-"]
    write_table(pd.DataFrame({"gene": names, "=x": [-1.5, 2, 1e-300, 4, None, 6]}), tmp_path / "t.tsv")
    raw = pd.read_csv(tmp_path / "t.tsv", sep="\t")
    assert list(raw.columns) == ["gene", "'=x"] and list(raw["gene"][:4]) == [f"'{name}" for name in names[:4]]
    assert list(raw["'=x"][:3]) == [-1.5, 2, 1e-300]
    assert list(read_table(tmp_path / "t.tsv", journal)["gene"]) == names
