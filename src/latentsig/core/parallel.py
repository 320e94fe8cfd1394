"""The one place where work is spread: over threads, forked processes or a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from threading import Event, Lock
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from latentsig.core.context import setting
from latentsig.core.errors import InputError, choose
from latentsig.core.forks import can_fork, in_forks

DEVICES = ("cpu", "gpu")

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

# Called with (label, steps done, steps in all). The command line sets it to draw progress bars.
listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)
_on_checkpoint: ContextVar[Callable[[int], None] | None] = ContextVar("on_checkpoint", default=None)
# The run's `--threads`, for libraries that keep threads of their own.
thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
# How many threads the reading of a file may keep busy.
_reading_threads: ContextVar[int] = ContextVar("reading_threads", default=2)


@contextmanager
def within(threads: int | None) -> Iterator[None]:
    """Hold a run to so many threads. BLAS gets one whatever they are, since its sums depend on how work is split."""
    with (
        threadpool_limits(1, "blas"),
        setting(thread_limit, threads),
        setting(_reading_threads, min(threads or 2, 2)),
    ):
        yield


def checkpoint(steps: int = 0) -> None:
    """Long tasks call this as they go, so that Ctrl-C or another task's error ends them too, and progress shows."""
    reached = _on_checkpoint.get()
    if reached is not None:
        reached(steps)


def _as_task(
    threads: int | None, function: Callable[..., _Result], shared: Any, reached: Callable[[int], None], task: Any
) -> _Result:
    with setting(_on_checkpoint, reached), setting(thread_limit, threads), setting(_reading_threads, 1):
        return function(shared, task)


class _Parcel:
    """Keeps Dask from searching a value for tasks of its own, and from taking it apart."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents


def _on_cluster(function: Callable[..., _Result], shared: _Parcel, task: _Parcel) -> _Result:
    # Tasks may share a process, so the limit is never lifted: one task's exit would change another's sums.
    threadpool_limits(1, "blas")
    return function(shared.contents, task.contents)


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
        if self.scheduler is not None:
            self._client().close()

    @property
    def workers(self) -> int:
        if self.scheduler is None:
            from joblib import cpu_count

            return min(self.threads or cpu_count(), cpu_count())
        with self._client() as client:
            return max(1, sum(client.nthreads().values()))

    def _client(self) -> Any:
        try:
            from distributed import Client

            return Client(self.scheduler, timeout=10, set_as_default=False)
        except ImportError:
            raise InputError("--scheduler needs Dask. Install latentsig[dask].") from None
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler {self.scheduler}: {error}. Check the scheduler's address.") from None

    def _on_threads(self, work: Callable[[Any], _Result], tasks: Sequence[Any]) -> Generator[_Result, None, None]:
        import joblib

        pool = joblib.Parallel(self.workers, "threading", return_as="generator", batch_size=1, pre_dispatch="all")
        yield from pool(joblib.delayed(work)(task) for task in tasks)

    def _on_workers(
        self, function: Callable[..., _Result], shared: Any, tasks: Sequence[Any]
    ) -> Generator[_Result, None, None]:
        """What the tasks share goes to each worker once, and they refer to it. If every copy is lost with its worker,
        it is sent again."""
        with self._client() as client:
            done = 0
            while done < len(tasks):
                client.wait_for_workers(1)
                (sent,) = client.scatter([_Parcel(shared)], broadcast=True, hash=False, direct=True)
                futures = [
                    client.submit(_on_cluster, function, sent, _Parcel(task), pure=False) for task in tasks[done:]
                ]
                try:
                    for future in futures:
                        yield future.result()
                        done += 1
                except CancelledError:
                    if sent.status == "finished":
                        raise

    def map(
        self,
        function: Callable[[Any, _Task], _Result],
        shared: Any,
        tasks: Sequence[_Task],
        label: str,
        steps: int = 0,
        *,
        mostly_python: bool = False,
    ) -> list[_Result]:
        """`function(shared, task)` for each task, in order. `steps` is the sum of what they will tell `checkpoint`.
        Tasks that are `mostly_python` run in forks, where that is possible."""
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

        work = partial(_as_task, self.threads, function, shared)
        if not local:
            running = self._on_workers(function, shared, tasks)
        elif mostly_python and self.workers > 1 and can_fork():
            running = in_forks(work, tasks, self.workers, reached)
        else:
            running = self._on_threads(partial(work, reached), tasks)
        results = []
        with threadpool_limits(1, "blas"), closing(running):
            try:
                reached(0)
                for result in running:
                    results.append(result)
                    reached(1)
            finally:
                abandoned.set()
        return results


def in_background(function: Callable[[_Task], _Result], tasks: Iterable[_Task]) -> Iterator[_Result]:
    """For reading, which stays on this machine: `map` on two threads, holding only a few tasks at a time."""
    if _reading_threads.get() == 1:
        yield from map(function, tasks)
        return
    with ThreadPoolExecutor(2) as pool:
        pending = deque[Future[_Result]]()
        for task in tasks:
            pending.append(pool.submit(function, task))
            if len(pending) > 2:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()


def meanwhile(function: Callable[[], _Result]) -> Future[_Result]:
    """Start a step of reading on a thread of its own or, where there is none to spare, do it now."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(function)
    pool.shutdown(wait=_reading_threads.get() == 1)
    return future
