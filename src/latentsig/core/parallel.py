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

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Called with (label, steps done, steps in all). The command line sets it to draw progress bars.
listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)
_on_checkpoint: ContextVar[Callable[[int], None] | None] = ContextVar("on_checkpoint", default=None)


def checkpoint(steps: int = 0) -> None:
    """Long tasks call this as they go, so that Ctrl-C or another task's error ends them too, and progress shows."""
    if (reached := _on_checkpoint.get()) is not None:
        reached(steps)


def _in_thread(reached: Callable[[int], None], function: Callable[..., Outcome], *arguments: Any) -> Outcome:
    token = _on_checkpoint.set(reached)
    try:
        return function(*arguments)
    finally:
        _on_checkpoint.reset(token)


def _on_cluster(_: None, function: Callable[..., Outcome], *arguments: Any) -> Outcome:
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
            with joblib.parallel_config("threading", n_jobs=min(self.threads or 1 << 16, joblib.cpu_count())):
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
        self, function: Callable[[Any, Task], Outcome], shared: Any, tasks: Sequence[Task], label: str, steps: int = 0
    ) -> list[Outcome]:
        """`function(shared, task)` for each task, in order. `steps` is the sum of what they will tell `checkpoint`."""
        report, local = None if self.quiet else listener.get(), self.scheduler is None
        abandoned, counting, done = Event(), Lock(), 0

        def reached(more: int) -> None:
            nonlocal done
            if abandoned.is_set():
                raise InterruptedError
            with counting:
                done += more
                if report:
                    report(label, done, len(tasks) + steps * local)

        wrapper, hook = (_in_thread, reached) if local else (_on_cluster, None)
        calls, outcomes = (joblib.delayed(wrapper)(hook, function, shared, task) for task in tasks), []
        with self._backend(), threadpool_limits(1, "blas"):
            try:
                reached(0)
                for outcome in joblib.Parallel(return_as="generator", batch_size=1, pre_dispatch="all")(calls):
                    outcomes.append(outcome)
                    reached(1)
            finally:
                abandoned.set()
        return outcomes


def in_background(function: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
    """For reading, which stays on this machine: `map` on two threads, holding only a few tasks at a time."""
    with ThreadPoolExecutor(2) as pool:
        pending = deque[Future[Outcome]]()
        for task in tasks:
            pending.append(pool.submit(function, task))
            if len(pending) > 2:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
