"""Running solves on a Dask cluster. Import this only when one is used."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext, suppress
from threading import Event, Lock
from typing import Any
from uuid import uuid4

from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.solver import Solver
from obverse.runtime.workers import Workers

try:
    from distributed import Client, WorkerPlugin, get_worker
except ImportError:
    raise InputError("A cluster needs Dask: install Obverse with the extra [dask].") from None

_CONNECT_SECONDS = 5


class _Resident(WorkerPlugin):
    """The work and its problems, which the scheduler gives to each worker, even a new one.

    Tasks come in numbered rounds, and interrupting a round ends those before it too.
    """

    def __init__(self, work: Callable[..., Any], thread_safe: bool) -> None:
        self._work, self._thread_safe = work, thread_safe

    def setup(self, worker: Any) -> None:
        self._turns = nullcontext() if self._thread_safe else Lock()
        self._cancels: dict[int, Event] = {}
        self._interrupted = -1

    def teardown(self, worker: Any) -> None:
        self.interrupt(max(self._cancels, default=0))

    def run(
        self, task: Any, round_: int, seconds: float, solve_limit: float, solver: Solver
    ) -> Any:
        cancel = self._cancels.setdefault(round_, Event())
        if round_ <= self._interrupted:
            cancel.set()
        with self._turns:
            return self._work(task, Budget(time.monotonic() + seconds, solve_limit, cancel, solver))

    def interrupt(self, round_: int) -> None:
        self._interrupted = round_
        for number in [number for number in list(self._cancels) if number <= round_]:
            self._cancels.pop(number).set()


def _run(name: str, *arguments: Any) -> Any:
    resident: Any = get_worker().plugins[name]
    return resident.run(*arguments)


def _interrupt(name: str, round_: int, dask_worker: Any) -> None:
    dask_worker.plugins[name].interrupt(round_)


class _ClusterWorkers(Workers):
    """Sends only each task and its limits. Dask itself reruns the tasks of a worker that dies."""

    def __init__(
        self, client: Any, name: str, count: int, interruptible: bool, budget: Budget
    ) -> None:
        super().__init__(count, interruptible, budget)
        self._client, self._name, self._round = client, name, 0
        self._executor = client.get_executor(pure=False)

    def __exit__(self, *_: object) -> None:
        assert self._executor is not None
        self._executor.shutdown(wait=False)

    def _start(self, task: Any, budget: Budget) -> Future[Any]:
        assert self._executor is not None
        limits = budget.deadline - time.monotonic(), budget.solve_limit, budget.solver
        return self._executor.submit(_run, self._name, task, self._round, *limits)

    def _interrupt(self) -> None:
        self._client.run(_interrupt, self._name, self._round, on_error="ignore")
        self._round += 1


@contextmanager
def cluster_workers(
    client: Any, work: Callable[..., Any], thread_safe: bool, interruptible: bool, budget: Budget
) -> Iterator[Workers]:
    """Ship `work` to the workers of a `Client`, or of the scheduler at an address, for a while."""
    with _connected(client) as connected:
        threads = connected.nthreads()
        if not threads:
            raise InputError("The cluster has no workers.")
        name, count = (
            f"obverse-{uuid4().hex}",
            sum(threads.values()) if thread_safe else len(threads),
        )
        try:
            _install(connected, _Resident(work, thread_safe), name)
            with _ClusterWorkers(connected, name, count, interruptible, budget) as workers:
                yield workers
        finally:
            with suppress(OSError, ValueError):
                connected.unregister_worker_plugin(name)


def _install(client: Any, resident: _Resident, name: str) -> None:
    try:
        client.register_plugin(resident, name)
    except (TypeError, ImportError) as error:
        raise InputError(
            "The problems cannot be sent to the workers. Each worker needs this version of "
            f"Obverse, and an Oracle's function must be one that Dask can send ({error})."
        ) from None


def _connected(client: Any) -> Any:
    if isinstance(client, Client):
        return nullcontext(client)
    if not isinstance(client, str):
        raise InputError(
            f"client must be a Dask Client or an address, not {type(client).__name__}."
        )
    try:
        return Client(client, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {client} ({error}).") from None
