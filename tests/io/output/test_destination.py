import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from latentsig import InputError
from latentsig.io.output.destination import check_destination, staged

# Kills itself just before its Nth change of a name on disk.
KILLED = """
import os, sys
from latentsig.io.output.destination import staged
left = int(sys.argv[2])
def count(event, _):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir"):
        left -= 1
        if left == 0:
            os._exit(9)
sys.addaudithook(count)
with staged(sys.argv[1], True) as folder:
    (folder / "figures").mkdir()
    (folder / "figures" / "plot.svg").write_text("second")
    (folder / "second.txt").write_text("second")
"""


def fill(out, text, force=False, error=None):
    with staged(out, force) as folder:
        (folder / "figures").mkdir()
        (folder / "figures" / "plot.svg").write_text(text)
        (folder / f"{text}.txt").write_text(text)
        if error:
            raise error


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".latentsig")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def result(text):
    return {f"{text}.txt": text, "figures/plot.svg": text}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def out(tmp_path):
    fill(tmp_path / "out", "first")
    return tmp_path / "out"


def test_an_earlier_result_is_replaced_only_with_force_and_the_users_files_stay(out, write):
    mine = {"notes.md": "a", "figures/edited.svg": "b", "second.txt.yours": "c"}
    for name, text in (mine | {"second.txt": "d"}).items():
        write(f"out/{name}", text)
    with pytest.raises(InputError, match="--force"):
        fill(out, "second")
    fill(out, "second", force=True)
    assert contents(out) == result("second") | mine | {"second.txt.yours.yours": "d"}
    assert list(out.parent.iterdir()) == [out]


def test_a_folder_of_the_users_is_never_replaced(write):
    precious = write("data/expr.tsv", "data")
    with pytest.raises(InputError, match="not a latentsig result"):
        fill(precious.parent, "result", force=True)
    assert precious.read_text() == "data"


def test_nothing_is_deleted_through_a_link(out, tmp_path):
    (out / "figures").rename(tmp_path / "paper")
    (out / "figures").symlink_to(tmp_path / "paper")
    fill(out, "second", force=True)
    assert contents(tmp_path / "paper") == {"plot.svg": "first"}


def test_modes_and_empty_folders_are_kept(out, write):
    write("out/raw/ids.txt", "mine")
    (out / "empty").mkdir()
    modes = {
        "raw/ids.txt": 0o400,
        "raw": 0o500,
        "empty": 0o710,
        "figures/plot.svg": 0o600,
        "figures": 0o750,
        "": 0o2770,
    }
    for name, wanted in modes.items():
        (out / name).chmod(wanted)
    fill(out, "second", force=True)
    assert {name: mode(out / name) for name in modes} == modes


def test_a_result_is_private_while_it_is_written_and_then_has_the_usual_mode(tmp_path):
    with staged(tmp_path / "deep" / "out", False) as folder:
        assert mode(folder.parent) == 0o700
    (tmp_path / "usual").mkdir()
    assert mode(tmp_path / "deep" / "out") == mode(tmp_path / "usual")


def test_an_interrupted_run_leaves_nothing_and_harms_nothing(out):
    for name in ("out", "new"):
        with pytest.raises(KeyboardInterrupt):
            fill(out.with_name(name), "second", force=True, error=KeyboardInterrupt())
    assert list(out.parent.iterdir()) == [out]
    assert contents(out) == result("first")


def test_an_interrupt_that_python_discards_keeps_the_earlier_result(out):
    class Interrupting:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt), staged(out, True) as folder:
        (folder / "second.txt").write_text("second")
        Interrupting()
    assert contents(out) == result("first")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_run_killed_at_any_step_loses_nothing_and_is_tidied_by_the_next(tmp_path, write):
    runs = {}
    for step in (1, 2, 4, 6, 7):
        fill(tmp_path / str(step) / "out", "first")
        write(f"{step}/out/figures/mine.svg", "mine")
        write(f"{step}/out/notes.md", "mine")
        runs[step] = subprocess.Popen([sys.executable, "-c", KILLED, tmp_path / str(step) / "out", str(step)])
    for step, child in runs.items():
        assert child.wait() == 9
        out = tmp_path / str(step) / "out"
        assert out.exists() == (step != 2)
        check_destination(out.with_name("other") if step == 1 else out, True)
        whole = result("first" if step <= 2 else "second")
        assert contents(out) == whole | {"figures/mine.svg": "mine", "notes.md": "mine"}
        assert list(out.parent.iterdir()) == [out]


def test_the_hidden_folder_of_a_living_run_is_left_alone(out):
    script = (
        "import sys; from latentsig.io.output.destination import check_destination; check_destination(sys.argv[1],"
        " True)"
    )
    with staged(out, True) as folder:
        (folder / "second.txt").write_text("second")
        check_destination(out, True)
        subprocess.run([sys.executable, "-c", script, out], check=True)
    assert contents(out) == {"second.txt": "second"}


def test_writing_does_without_what_windows_lacks(out, monkeypatch):
    monkeypatch.delattr(Path, "is_mount")
    monkeypatch.delattr(os, "chown")
    fill(out, "second", force=True)
    assert contents(out) == result("second")


def test_a_hidden_folder_without_a_lock_is_removed_only_if_it_is_this_destinations(out, write):
    write(".out.partial-0123abcd/a.txt", "left")
    other = write(".backup.partial-0123abcd/a.txt", "another program's")
    check_destination(out, True)
    assert set(out.parent.iterdir()) == {out, other.parent}
