"""A second process that draws figures, since drawing holds Python's lock and cannot share threads.

The command line starts it first of all, so that it loads Matplotlib while the analysis runs. This module imports
nothing heavy for the same reason.
"""

from __future__ import annotations

import pickle  # noqa: TID251 (only between a process and its own child)
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Thread
from typing import TYPE_CHECKING, Any

from latentsig.core.context import setting

if TYPE_CHECKING:
    from latentsig.plots.style import Picture

# What draws a figure, and its title.
Drawing = tuple[Callable[[], Any], str]

# Loading Matplotlib in this process too takes as long as drawing so many figures.
_WORTH_JOINING = 2

_painter: ContextVar[subprocess.Popen[bytes] | None] = ContextVar("painter", default=None)


@contextmanager
def second_process() -> Iterator[None]:
    # -P keeps files in the working folder from standing in for modules.
    command = [sys.executable, "-P", "-m", __name__]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        with setting(_painter, process):
            yield
    finally:
        process.kill()
        process.wait()


def _send(process: Any, waiting: deque[tuple[int, Drawing]], done: dict[int, Picture]) -> None:
    """Stops at the first failure. What is left is drawn here, where an error can be seen."""
    with suppress(Exception):
        while True:
            number, drawing = waiting.popleft()
            process.stdin.write(pickle.dumps(drawing))
            process.stdin.flush()
            done[number] = pickle.load(process.stdout)


def start_drawing(drawings: Sequence[Drawing]) -> Callable[[], list[Picture]]:
    """Gives the function that finishes them. They are the same whichever process draws them."""
    from latentsig.plots.style import picture

    waiting = deque(enumerate(drawings))
    done: dict[int, Picture] = {}
    process = _painter.get()
    sender = Thread(target=_send, args=(process, waiting, done), daemon=True)
    if process:
        sender.start()

    def finish() -> list[Picture]:
        if process:
            with suppress(IndexError):
                while len(waiting) > _WORTH_JOINING or (waiting and "matplotlib" in sys.modules):
                    number, drawing = waiting.pop()
                    done[number] = picture(*drawing)
            sender.join()
        return [done.get(number) or picture(*drawing) for number, drawing in enumerate(drawings)]

    return finish


def _serve() -> None:
    """Ends when its input does, and so with the process that started it."""
    import gc

    gc.set_threshold(200_000)
    from latentsig.plots import genes, performance, style  # noqa: F401 (what most drawings need)

    style.picture(lambda: style.canvas()[0], "Loads the fonts")
    while True:
        pickle.dump(style.picture(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
