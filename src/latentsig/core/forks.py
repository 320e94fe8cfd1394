"""Running tasks in forked processes. A small cohort's are half Python, which threads cannot share.

A fork inherits the data and the compiled code, so it starts at once. Only the command line forks, since another
program may have threads that hold locks.
"""

import os
import signal
import sys
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from latentsig.core.context import setting
from latentsig.core.errors import InputError

Reached = Callable[[int], None]
# Takes what to tell of its steps, and a task.
Work = Callable[[Reached, Any], Any]

# A worker tells of its steps once it has so many, since each message wakes its parent.
_STEPS_A_MESSAGE = 50

_is_allowed: ContextVar[bool] = ContextVar("forking", default=False)


def forking_allowed() -> AbstractContextManager[None]:
    return setting(_is_allowed, True)


def can_fork() -> bool:
    """Neither the system libraries of macOS nor JAX's threads survive a fork."""
    return _is_allowed.get() and sys.platform == "linux" and "jax" not in sys.modules


@dataclass(frozen=True)
class _Message:
    """From a worker: the steps since its last message and, once its task has `ended`, the result or the error."""

    steps: int
    ended: bool = False
    result: Any = None
    error: Exception | None = None


def _serve(work: Work, tasks: Sequence[Any], pipe: Any, parents_ends: list[Any]) -> None:
    """Do the tasks whose numbers arrive. The pipe breaks when the parent is gone, which ends this process too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # The progress bars stand in for this stream, behind a lock that a thread of the parent may have held.
    sys.stderr = sys.__stderr__
    for end in parents_ends:
        end.close()
    untold = 0

    def reached(steps: int) -> None:
        nonlocal untold
        untold += steps
        if untold >= _STEPS_A_MESSAGE:
            pipe.send(_Message(untold))
            untold = 0

    try:
        while True:
            result = work(reached, tasks[pipe.recv()])
            pipe.send(_Message(untold, ended=True, result=result))
            untold = 0
    except (EOFError, ConnectionError):
        pass
    except Exception as error:
        error.add_note(traceback.format_exc())
        pipe.send(_Message(0, ended=True, error=error))
    os._exit(0)


def _receive(pipe: Any) -> _Message:
    try:
        message: _Message = pipe.recv()
    except (EOFError, ConnectionError):
        raise InputError(
            "A worker process was killed, perhaps for lack of memory. Lower --threads, or use a machine with more."
        ) from None
    if message.error is not None:
        raise message.error
    return message


def in_forks(work: Work, tasks: Sequence[Any], workers: int, reached: Reached) -> Generator[Any, None, None]:
    """Each task's result, in order."""
    import multiprocessing.connection

    context = multiprocessing.get_context("fork")
    waiting = iter(range(len(tasks)))
    running: dict[Any, int] = {}
    results: dict[int, Any] = {}
    processes = []

    def hand_out(pipe: Any) -> None:
        number = next(waiting, None)
        if number is not None:
            running[pipe] = number
            pipe.send(number)

    try:
        for _ in range(min(workers, len(tasks))):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(work, tasks, theirs, [*running, ours]))
            process.start()
            processes.append(process)
            theirs.close()
            hand_out(ours)
        for number in range(len(tasks)):
            while number not in results:
                for pipe in multiprocessing.connection.wait(list(running)):
                    message = _receive(pipe)
                    reached(message.steps)
                    if message.ended:
                        results[running.pop(pipe)] = message.result
                        hand_out(pipe)
            yield results.pop(number)
    finally:
        for process in processes:
            process.kill()
            process.join()
