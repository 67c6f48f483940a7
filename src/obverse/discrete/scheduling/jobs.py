"""Unit jobs on machines of given speeds, the resources they hold, and their schedules."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import numpy as np

from obverse.core.arrays import as_amounts, as_indices, as_numbers
from obverse.core.errors import InputError
from obverse.discrete.answers import Recognition, TooLarge
from obverse.discrete.matrices import Integers

MAX_JOBS, MAX_AMOUNT = 10_000, 10**12
_DENOMINATOR = 10**6


@dataclass(frozen=True)
class Schedule:
    """Job j runs on `machines[j]` from `starts[j]` up to, but not at, `ends[j]`."""

    machines: tuple[int, ...]
    starts: tuple[Fraction, ...]
    ends: tuple[Fraction, ...]

    @property
    def makespan(self) -> Fraction:
        return max(self.ends, default=Fraction(0))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        """A (machine, start) row for each job. Decisions are compared and hashed as arrays."""
        return np.array([self.machines, self.starts], dtype=dtype or float).T


class Jobs:
    """A checked instance. `durations` holds the time that a job takes on each machine."""

    def __init__(self, needs: Any, sizes: Any, speeds: Any) -> None:
        table = as_numbers(needs, "The needs")
        if table.ndim != 2:
            raise InputError(
                "The needs must have a row for each job and a column for each resource, not the "
                f"shape {table.shape}."
            )
        if len(table) > MAX_JOBS:
            raise TooLarge(f"There are {len(table):,} jobs, and the limit is {MAX_JOBS:,}.")
        self.needs = _whole(table, "needs")
        self.sizes = _whole(as_amounts(sizes, table.shape[1], "The sizes"), "sizes")
        for job, resource in np.argwhere(self.needs > self.sizes):
            raise InputError(
                f"Job {job} needs {self.needs[job, resource]} of resource {resource}, whose size "
                f"is {self.sizes[resource]}, so it can never run."
            )
        rates = _fractions(speeds, "The speeds")
        if not rates or min(rates) <= 0:
            raise InputError(f"The speeds must be one number above 0 for each machine: {speeds}.")
        self.durations = tuple(1 / rate for rate in rates)

    def __len__(self) -> int:
        return len(self.needs)

    def schedule(self, machines: Any, starts: Any) -> Schedule:
        """Read a machine and a start for each job, without asking whether they are feasible."""
        places = as_indices(machines, len(self.durations), "The jobs' machines").tolist()
        times = _fractions(starts, "The starts")
        if not len(places) == len(times) == len(self):
            raise InputError(
                f"There are {len(self)} jobs, but {len(places)} machines and {len(times)} starts "
                "are given for them."
            )
        ends = (time + self.durations[place] for place, time in zip(places, times, strict=True))
        return Schedule(tuple(places), times, tuple(ends))

    def placed(self, starts: Any, durations: Sequence[Fraction]) -> Schedule:
        """Give each job the machine of its duration that has been free for longest."""
        times = _fractions(starts, "The starts")
        if len(times) != len(self):
            raise InputError(f"There are {len(self)} jobs, but {len(times)} starts.")
        free, machines = [Fraction(0)] * len(self.durations), [0] * len(self)
        for job in sorted(range(len(self)), key=times.__getitem__):
            alike = (i for i, own in enumerate(self.durations) if own == durations[job])
            machines[job] = min(alike, key=free.__getitem__)
            free[machines[job]] = times[job] + durations[job]
        return self.schedule(machines, times)

    def fault(self, schedule: Schedule) -> str | None:
        """Describe the first thing that goes wrong. Loads rise only when a job starts."""
        running: dict[int, int] = {}
        for job in sorted(range(len(self)), key=schedule.starts.__getitem__):
            time, machine = schedule.starts[job], schedule.machines[job]
            if time < 0:
                return f"job {job} starts at {time}, before time 0"
            running = {i: other for i, other in running.items() if schedule.ends[other] > time}
            if machine in running:
                return f"at time {time}, jobs {running[machine]} and {job} share machine {machine}"
            running[machine] = job
            load = self.needs[list(running.values())].sum(axis=0)
            for resource in np.flatnonzero(load > self.sizes):
                users = sorted(other for other in running.values() if self.needs[other, resource])
                return (
                    f"at time {time}, jobs {users} need {load[resource]} of resource {resource}, "
                    f"whose size is {self.sizes[resource]}"
                )
        return None


def check_schedule(needs: Any, sizes: Any, speeds: Any, machines: Any, starts: Any) -> Recognition:
    """Decide, in exact fractions, whether each job can run on its machine from its start."""
    jobs = Jobs(needs, sizes, speeds)
    schedule = jobs.schedule(machines, starts)
    if fault := jobs.fault(schedule):
        return Recognition(False, None, fault)
    return Recognition(True, "feasible", f"every job is done by time {schedule.makespan}")


def _whole(amounts: np.ndarray, what: str) -> Integers:
    for place in np.argwhere((amounts < 0) | (amounts > MAX_AMOUNT) | (amounts % 1 != 0)):
        raise InputError(
            f"The {what} must be whole numbers from 0 to {MAX_AMOUNT:g}, but there is "
            f"{amounts[tuple(place)]:g} at position {', '.join(map(str, place))}."
        )
    return amounts.astype(np.int64)


def _fractions(values: Any, what: str) -> tuple[Fraction, ...]:
    if np.ndim(as_numbers(values, what)) != 1 or not isinstance(values, Iterable):
        raise InputError(f"{what} must be a list of numbers, not {values!r}.")
    return tuple(_fraction(value, what) for value in values)


def _fraction(value: Any, what: str) -> Fraction:
    """Read a float as the simple fraction that it stands for, such as 1/10 or 1/3."""
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if not isinstance(value, Real):
        raise InputError(f"{what} must be numbers, but there is {value!r}.")
    exact = Fraction(float(value))
    simple = exact.limit_denominator(_DENOMINATOR)
    return simple if math.isclose(simple, exact, rel_tol=1e-15) else exact
