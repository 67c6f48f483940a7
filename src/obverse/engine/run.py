"""What every way to fit shares: the set-up, the limits, Ctrl-C and the record."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np
from threadpoolctl import ThreadpoolController

from obverse.core.observation import Observation
from obverse.core.record import FitRecord
from obverse.core.settings import Settings
from obverse.engine.evidence import MethodResult, Steps, Stop, finish
from obverse.engine.record import record
from obverse.engine.region import Region
from obverse.engine.separator import Separator
from obverse.engine.study import Study
from obverse.runtime.watchdog import polling
from obverse.runtime.workers import Workers, worker_count

# BLAS's own threads would fight the solver's for the cores, and vary the rounding.
_LIBRARIES = ThreadpoolController()
# Checkpoints are at least this many seconds apart, and take at most this share of the time.
_CHECKPOINT_SECONDS, _CHECKPOINT_SHARE = 1.0, 0.03
# Up to this many choices among listed alternatives are made sooner than threads can start.
_FEW_LISTED = 20_000


def run_fit(
    observations: Iterable[Observation],
    settings: Settings,
    method: str,
    search: Callable[[Separator], Steps[MethodResult]],
) -> FitRecord:
    """Run `search`, and judge what it returns or, if it is stopped, what it last yielded."""
    began, stop = time.monotonic(), None
    with opened(observations, settings) as separator:
        space = separator.region.space
        today, first = separator.today, space.cost(np.ones(space.dimension))
        latest = MethodResult(separator.begin(today.cost if today and today.is_allowed else first))

        def keep(result: MethodResult) -> None:
            nonlocal latest
            latest = result

        def so_far(stop: Stop | None) -> FitRecord:
            return record(separator, latest, stop, method, began)

        if (save := settings.checkpoint) is not None:
            separator.on_step = _now_and_then(lambda: save(so_far(Stop("interrupted"))))
        try:
            separator.load()
            with polling(separator.check_overrun):
                keep(finish(search(separator), keep))
        except Stop as early:
            stop = early
        except KeyboardInterrupt:
            stop = Stop("interrupted")
        return so_far(stop)


@contextmanager
def opened(observations: Iterable[Observation], settings: Settings) -> Iterator[Separator]:
    """Yield a separator for these cases, with an empty pool and its workers running."""
    study = Study(observations, settings.feature_names)
    settings.allowed.check(study.feature_names)
    region = Region(
        study.feature_names, settings.allowed, study.sizes(), study.sign, study.limits()
    )
    with _LIBRARIES.limit(limits=1, user_api="blas"), _workers(study, settings) as workers:
        yield Separator(study, region, workers, settings)


def _workers(study: Study, settings: Settings) -> AbstractContextManager[Workers]:
    if settings.client is None:
        count = worker_count(settings.workers, study.thread_safe)
        if len(study) <= _FEW_LISTED and study.is_listed.all():
            count = 1
        return Workers(count, study.interruptible, settings.budget, study.run)
    from obverse.runtime.cluster import cluster_workers

    traits = study.thread_safe, study.interruptible
    return cluster_workers(settings.client, study.run, *traits, settings.budget)


def _now_and_then(action: Callable[[], None]) -> Callable[[], None]:
    due = time.monotonic() + _CHECKPOINT_SECONDS

    def when_due() -> None:
        nonlocal due
        if (began := time.monotonic()) >= due:
            action()
            ended = time.monotonic()
            due = ended + max(_CHECKPOINT_SECONDS, (ended - began) / _CHECKPOINT_SHARE)

    return when_due
