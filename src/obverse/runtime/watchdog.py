"""Interrupting a solver from another thread when its time is up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

_POLL_SECONDS = 0.02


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
