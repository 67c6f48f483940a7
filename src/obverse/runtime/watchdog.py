"""Interrupting a solver, or a long numerical loop, when its time is up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread

_POLL_SECONDS = 0.02
_CHECK: ContextVar[Callable[[], None] | None] = ContextVar("check", default=None)


@contextmanager
def polling(check: Callable[[], None]) -> Iterator[None]:
    """Have each `poll` in this block call `check`, which may raise, as Ctrl-C would."""
    with _CHECK.set(check):
        yield


def poll() -> None:
    """Call this in each step of a loop that knows no budget, and can take seconds."""
    if (check := _CHECK.get()) is not None:
        check()


@contextmanager
def interrupting(is_due: Callable[[], bool], interrupt: Callable[[], object]) -> Iterator[None]:
    """Call `interrupt` while `is_due`, again and again in case the solve had not yet begun.

    A thread keeps watch, since a callback would slow the solve.
    """
    done = Event()

    def watch() -> None:
        while not done.wait(_POLL_SECONDS):
            if is_due():
                interrupt()

    (watcher := Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
