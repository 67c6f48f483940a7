"""The shortest schedule of unit jobs under resource constraints."""

import heapq
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, islice, repeat
from typing import Any

import numpy as np

from obverse.core.budget import Budget
from obverse.discrete.scheduling.jobs import Jobs, Schedule
from obverse.discrete.scheduling.timetable import Timetable
from obverse.solvers import backends
from obverse.solvers.model import SolveOptions


@dataclass(frozen=True)
class ShortestSchedule(Schedule):
    """No schedule ends before `bound`, which is the makespan unless the search was cut short.

    On two identical machines, `groups` proves it: jobs of different groups cannot run together,
    and a group of k jobs takes k/2 turns, rounded up.
    """

    bound: Fraction
    groups: tuple[frozenset[int], ...] | None = None

    @property
    def optimal(self) -> bool:
        return self.bound == self.makespan


def schedule_unit_jobs(
    needs: Any, sizes: Any, speeds: Any = (1, 1), *, time_limit: float | None = None
) -> ShortestSchedule:
    """Finish all the jobs as early as possible. A job takes 1/speed on a machine.

    While it runs, job j holds `needs[j][h]` of resource h, of which there is `sizes[h]`. Two
    identical machines take polynomial time. Other cases are NP-hard, and `time_limit` gives the
    seconds after which the integer program returns the best schedule that it has.
    """
    budget = Budget.starting_now(time_limit)
    jobs = Jobs(needs, sizes, speeds)
    if len(jobs.durations) == 2 and len(set(jobs.durations)) == 1:
        return _by_matching(jobs)
    best, bound = _greedy(jobs), _lower_bound(jobs)
    if bound < best.makespan:
        kinds = np.unique(jobs.needs, axis=0, return_inverse=True)[1].ravel()
        table = Timetable(jobs, kinds, best.makespan)
        result = backends.solve(*table.makespan_program(bound), budget, SolveOptions(strict=True))
        if result.x is not None:
            best = table.schedule(result.x)
        if result.bound > 0:
            bound = max(bound, table.times[int(np.ceil(result.bound - 1e-3))])
    return ShortestSchedule(best.machines, best.starts, best.ends, bound)


def _by_matching(jobs: Jobs) -> ShortestSchedule:
    from obverse.discrete.scheduling.matching import maximum_matching

    compatible = ~np.eye(len(jobs), dtype=bool)
    for needs, size in zip(jobs.needs.T, jobs.sizes, strict=True):
        heavy = np.flatnonzero(needs + needs.max(initial=0) > size)
        compatible[heavy] &= needs <= size - needs[heavy, None]
    mate, groups = maximum_matching(compatible)
    follows = (mate >= 0) & (mate < np.arange(len(jobs)))
    turns = np.cumsum(~follows) - 1
    turns[follows] = turns[mate[follows]]
    duration = jobs.durations[0]
    found = jobs.schedule(follows, [turn * duration for turn in turns.tolist()])
    bound = sum((len(group) + 1) // 2 for group in groups) * duration
    return ShortestSchedule(found.machines, found.starts, found.ends, bound, groups)


def _greedy(jobs: Jobs) -> Schedule:
    """Whenever a machine is free, start the most demanding job that fits."""
    waiting = np.argsort(-(jobs.needs / np.maximum(jobs.sizes, 1)).sum(axis=1), kind="stable")
    fastest_first = sorted(range(len(jobs.durations)), key=jobs.durations.__getitem__)
    machines, starts = [0] * len(jobs), [Fraction(0)] * len(jobs)
    running: dict[int, tuple[Fraction, int]] = {}
    time = Fraction(0)
    while len(waiting):
        for machine in (i for i in fastest_first if i not in running):
            room = jobs.sizes - jobs.needs[[job for _, job in running.values()]].sum(axis=0)
            fits = (jobs.needs[waiting] <= room).all(axis=1)
            duration = jobs.durations[machine]
            # A slow machine is no help if the fastest would finish everything sooner.
            if not fits.any() or duration > (len(waiting) + 1) * min(jobs.durations):
                break
            job = int(waiting[fits.argmax()])
            waiting = waiting[waiting != job]
            machines[job], starts[job], running[machine] = machine, time, (time + duration, job)
        time = min(running.values())[0]
        running = {i: entry for i, entry in running.items() if entry[0] > time}
    return jobs.schedule(machines, starts)


def _lower_bound(jobs: Jobs) -> Fraction:
    """The machines must get through the jobs, and each resource through its work."""
    ends = heapq.merge([Fraction(0)], *(accumulate(repeat(d)) for d in jobs.durations))
    totals = zip(jobs.needs.sum(axis=0).tolist(), jobs.sizes.tolist(), strict=True)
    turns = max((-(-total // size) for total, size in totals if size), default=0)
    return max(next(islice(ends, len(jobs), None)), turns * min(jobs.durations))
