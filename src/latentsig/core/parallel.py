"""The one place where work is spread: over threads, or over a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event, Lock
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits

from latentsig.core.errors import InputError, choose

DEVICES = ("cpu", "gpu")

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

# Called with (label, steps done, steps in all). The command line sets it to draw progress bars.
listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)
_on_checkpoint: ContextVar[Callable[[int], None] | None] = ContextVar("on_checkpoint", default=None)


def checkpoint(steps: int = 0) -> None:
    """Long tasks call this as they go, so that Ctrl-C or another task's error ends them too, and progress shows."""
    reached = _on_checkpoint.get()
    if reached is not None:
        reached(steps)


def _in_thread(reached: Callable[[int], None], function: Callable[..., _Result], *arguments: Any) -> _Result:
    token = _on_checkpoint.set(reached)
    try:
        return function(*arguments)
    finally:
        _on_checkpoint.reset(token)


def _on_cluster(function: Callable[..., _Result], *arguments: Any) -> _Result:
    # Tasks may share a process, so the limit is never lifted: one task's exit would change another's sums.
    threadpool_limits(1, "blas")
    return function(*arguments)


@dataclass(frozen=True)
class Runner:
    """Where tasks run. `threads` of None means every core. `device` is where autoencoders train."""

    threads: int | None = None
    scheduler: str | None = None
    device: str = "cpu"
    quiet: bool = False

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise InputError(f"--threads is {self.threads}. Give 1 or more, or leave it out to use every core.")
        choose("--device", self.device, DEVICES)

    def check_scheduler(self) -> None:
        """Refuse now a cluster that `map` could not reach later."""
        with self._backend():
            pass

    @property
    def workers(self) -> int:
        with self._backend():
            return int(joblib.effective_n_jobs(None))

    @contextmanager
    def _backend(self) -> Iterator[None]:
        if self.scheduler is None:
            threads = joblib.cpu_count()
            if self.threads is not None:
                threads = min(self.threads, threads)
            with joblib.parallel_config("threading", n_jobs=threads):
                yield
            return
        try:
            from distributed import Client

            client = Client(self.scheduler, timeout=10, set_as_default=False)
        except ImportError:
            raise InputError("--scheduler needs Dask. Install latentsig[dask].") from None
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler {self.scheduler}: {error}. Check the scheduler's address.") from None
        with client, joblib.parallel_config("dask", client=client, n_jobs=-1):
            yield

    def map(
        self, function: Callable[[Any, _Task], _Result], shared: Any, tasks: Sequence[_Task], label: str, steps: int = 0
    ) -> list[_Result]:
        """`function(shared, task)` for each task, in order. `steps` is the sum of what they will tell `checkpoint`."""
        report = None if self.quiet else listener.get()
        local = self.scheduler is None
        # A cluster's tasks cannot report their steps.
        total = len(tasks) + steps if local else len(tasks)
        abandoned = Event()
        counting = Lock()
        done = 0

        def reached(more: int) -> None:
            nonlocal done
            if abandoned.is_set():
                raise InterruptedError
            with counting:
                done += more
                if report:
                    report(label, done, total)

        if local:
            calls = (joblib.delayed(_in_thread)(reached, function, shared, task) for task in tasks)
        else:
            calls = (joblib.delayed(_on_cluster)(function, shared, task) for task in tasks)
        results = []
        with self._backend(), threadpool_limits(1, "blas"):
            try:
                reached(0)
                for result in joblib.Parallel(return_as="generator", batch_size=1, pre_dispatch="all")(calls):
                    results.append(result)
                    reached(1)
            finally:
                abandoned.set()
        return results


def in_background(function: Callable[[_Task], _Result], tasks: Iterable[_Task]) -> Iterator[_Result]:
    """For reading, which stays on this machine: `map` on two threads, holding only a few tasks at a time."""
    with ThreadPoolExecutor(2) as pool:
        pending = deque[Future[_Result]]()
        for task in tasks:
            pending.append(pool.submit(function, task))
            if len(pending) > 2:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
