"""Interrupts that cannot be lost.

Python raises KeyboardInterrupt wherever the main thread happens to be, and discards it if that is a garbage-collection
callback or a `__del__`. So the signal is remembered, and the exception is raised again until the run has ended.
"""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

SIGNALS = (signal.SIGINT, signal.SIGTERM)
_REPEAT_SECONDS = 0.1


@dataclass
class Watch:
    """`received` is the signal that came, if any. Once a run is `committed`, it is finished rather than stopped."""

    received: signal.Signals | None = None
    committed: bool = False

    def check(self) -> None:
        if self.received is not None:
            raise KeyboardInterrupt from None

    def commit(self) -> None:
        """The last moment at which an interrupt stops the run."""
        self.check()
        self.committed = True

    def handle(self, number: int, _frame: object) -> None:
        self.received = signal.Signals(number)
        cleaning_up = isinstance(sys.exception(), KeyboardInterrupt)
        if not self.committed and not cleaning_up:
            raise KeyboardInterrupt


_current: ContextVar[Watch | None] = ContextVar("watch", default=None)


@contextmanager
def _repeating(watch: Watch) -> Iterator[None]:
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(_REPEAT_SECONDS):
            if watch.received is not None:
                _thread.interrupt_main(watch.received)

    thread = threading.Thread(target=repeat, daemon=True)
    try:
        thread.start()
        yield
    finally:
        ended.set()
        if thread.is_alive():
            thread.join()


@contextmanager
def _discarded_interrupts_unreported() -> Iterator[None]:
    report = sys.unraisablehook

    def report_others(unraisable: Any) -> None:
        if not issubclass(unraisable.exc_type, KeyboardInterrupt):
            report(unraisable)

    sys.unraisablehook = report_others
    try:
        yield
    finally:
        sys.unraisablehook = report


@contextmanager
def watched() -> Iterator[Watch]:
    """A block that ends in KeyboardInterrupt if one was raised in it. A program's own handlers are left alone."""
    if threading.current_thread() is not threading.main_thread():
        yield Watch()
        return
    if (outer := _current.get()) is not None:
        yield outer
        return
    watch = Watch()
    with ExitStack() as stack:
        stack.callback(_current.reset, _current.set(watch))
        for number in SIGNALS:
            if signal.getsignal(number) is signal.default_int_handler:
                stack.callback(signal.signal, number, signal.default_int_handler)
                signal.signal(number, watch.handle)
        stack.enter_context(_discarded_interrupts_unreported())
        stack.enter_context(_repeating(watch))
        try:
            yield watch
        finally:
            # Also replaces what a library made of the interrupt, such as an ImportError.
            watch.check()
