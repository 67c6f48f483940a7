"""Running solves on threads, with results in a repeatable order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import islice
from numbers import Integral
from operator import call
from threading import Event, current_thread
from typing import Any, Self

from obverse.core.budget import Budget
from obverse.core.errors import InputError

# Queued solves for each worker, so that none idles behind one slow case.
_LOOKAHEAD = 8
# Some platforms deliver Ctrl-C to a waiting thread only when it wakes.
_WAKE_SECONDS = 0.1
_THREAD_NAME = "obverse"


def on_own_thread[Result](task: Callable[[Budget], Result], budget: Budget) -> Result:
    """Run `task` on a thread that the user's own code never runs on."""
    if current_thread().name.startswith(_THREAD_NAME):
        return task(budget)
    with Workers(1, True, budget) as workers:
        return next(workers.run([task]))


class Workers:
    """A pool of threads for solves. Use it as a context manager.

    Solves that heed their budget always run off the calling thread, which stays free to take
    Ctrl-C. Others, given one worker, run on the calling thread. `work(task, budget)` does one task,
    by default by calling it.
    """

    def __init__(
        self, count: int, interruptible: bool, budget: Budget, work: Callable[..., Any] = call
    ) -> None:
        self.budget, self._work = budget, work
        self._interruptible = interruptible
        self._window = count * _LOOKAHEAD if interruptible and count > 1 else count
        threaded = interruptible or count > 1
        self._executor: Executor | None = (
            ThreadPoolExecutor(count, _THREAD_NAME) if threaded else None
        )
        self._cancel = Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cancel.set()
        if self._executor is not None:
            self._executor.shutdown(cancel_futures=True)

    def run(
        self, tasks: Iterable[Any], until: Callable[[Any], bool] = lambda _: False
    ) -> Iterator[Any]:
        """Yield the tasks' results in order, and start no more once `until` holds for one.

        Tasks under way at that point are cancelled if they can be. Otherwise their results
        follow. Either way, what is yielded does not depend on timing.
        """
        self._cancel = Event()
        budget = replace(self.budget, cancel=self._cancel)
        waiting = iter(tasks)
        if self._executor is None:
            for task in waiting:
                result = self._work(task, budget)
                done = until(result)
                yield result
                if done:
                    break
            return
        running: deque[Future[Any]] = deque()
        while True:
            for task in islice(waiting, self._window - len(running)):
                running.append(self._start(task, budget))
            if not running:
                return
            while not running[0].done():
                wait([running[0]], _WAKE_SECONDS)
                if budget.expired and self._interruptible:
                    self._interrupt()
            result = running.popleft().result()
            if until(result):
                waiting = iter(())
                if self._interruptible and running:
                    while running:
                        running.pop().cancel()
                    self._interrupt()
            yield result

    def _start(self, task: Any, budget: Budget) -> Future[Any]:
        assert self._executor is not None
        return self._executor.submit(self._work, task, budget)

    def _interrupt(self) -> None:
        """End the tasks under way."""
        self._cancel.set()


def worker_count(workers: int | None, thread_safe: bool) -> int:
    """Return how many solves run at once."""
    if workers is None:
        if not thread_safe:
            return 1
        return (
            len(os.sched_getaffinity(0))
            if hasattr(os, "sched_getaffinity")
            else os.cpu_count() or 1
        )
    if not isinstance(workers, Integral) or workers < 1:
        raise InputError(f"workers must be a whole number, 1 or more, not {workers!r}.")
    return int(workers)
