"""Unit jobs that share machines and resources, and the weighted sum of their completion times."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from obverse.core.arrays import Matrix, Vector, as_features, as_names, as_numbers
from obverse.core.budget import Budget
from obverse.core.challenge import Challenger, broken_limit
from obverse.core.errors import InputError
from obverse.core.plan import Plan, Response, as_sense, sign_of
from obverse.core.problem import Problem
from obverse.core.rivals import Rivals
from obverse.core.tolerances import ROUNDOFF, denoised
from obverse.discrete.scheduling.jobs import Jobs, Schedule
from obverse.discrete.scheduling.timetable import Timetable
from obverse.problems.milp.solve import solve_from_nothing


class UnitJobs(Problem):
    """Schedule jobs that take 1/speed on a machine, and hold `needs[j]` of the resources' `sizes`.

    A job's weight is its row of `features` times the weights, and is kept at 0 or more. Without
    `features`, each job's completion time is a feature. A decision is a `Schedule`, a (machine,
    start) pair for each job or, if the machines are identical, just each job's start.
    """

    interruptible = True

    def __init__(
        self,
        needs: Any,
        sizes: Any,
        speeds: Any = (1, 1),
        features: Any = None,
        feature_names: Iterable[str] | None = None,
        sense: str = "min",
    ) -> None:
        self.jobs, self.sense = Jobs(needs, sizes, speeds), as_sense(sense)
        if not (n := len(self.jobs)):
            raise InputError("There must be at least one job.")
        self.table = np.eye(n) if features is None else as_features(features, n, "job")
        prefix = "x" if features is None else "f"
        self.feature_names = as_names(feature_names, self.table.shape[1], "feature_names", prefix)

    @cached_property
    def timetable(self) -> Timetable:
        # With k jobs to go, the next ends within the slowest machine's time, and within the time
        # in which the fastest would do all k.
        fastest, slowest = min(self.jobs.durations), max(self.jobs.durations)
        waits = (min(slowest, (k + 1) * fastest) for k in range(len(self.jobs)))
        return Timetable(self.jobs, np.arange(len(self.jobs)), sum(waits, Fraction(0)))

    def admit(self, decision: Any) -> Plan:
        schedule = self._read(decision)
        if fault := self.jobs.fault(schedule):
            raise InputError(f"The schedule is not feasible: {fault}.")
        return self._plan(schedule)

    def solve(self, theta: Vector, budget: Budget) -> Response:
        cost = sign_of(self.sense) * theta
        if (broken := broken_limit(self.table, cost)) is not None:
            job = (self.table == broken).all(axis=1).argmax()
            return Response("outside", ray=broken, cause=f"job {job}")
        ends = [[float(start + duration) for start, duration in self.timetable.slots]]
        features = sparse.csr_array(np.kron(self.table.T, ends))
        response = solve_from_nothing(self.timetable.constraints(), features, cost, budget)
        if response.plan is None:
            return response
        return replace(response, plan=self._plan(self.timetable.schedule(response.plan.decision)))

    def difference(self, plan: Plan, observed: Plan) -> tuple[Vector, Vector]:
        pairs = zip(plan.decision.ends, observed.decision.ends, strict=True)
        delays = np.array([float(new - old) for new, old in pairs])
        return denoised(delays @ self.table, ROUNDOFF * np.abs(delays) @ np.abs(self.table))

    def swaps(self, schedule: Schedule) -> tuple[Matrix, Matrix]:
        """Return the change in features, and its error, from each feasible swap of two jobs.

        Swaps of jobs that overlap are left out, so that each can be checked in one place at a time.
        """
        needs, sizes = self.jobs.needs, self.jobs.sizes
        ends = np.array(schedule.ends, dtype=float)
        rank = {time: k for k, time in enumerate(sorted({*schedule.starts, *schedule.ends}))}
        first, last = (np.array([rank[t] for t in ts]) for ts in (schedule.starts, schedule.ends))
        moments = np.arange(len(rank))[:, None]
        loads = ((first <= moments) & (moments < last)) @ needs
        rooms = (sizes - loads[a:b].max(axis=0) for a, b in zip(first, last, strict=True))
        fits = np.array([(needs <= needs[j] + room).all(axis=1) for j, room in enumerate(rooms)])
        early, late = np.nonzero(fits & fits.T & (last[:, None] <= first))
        delay, one, other = (ends[late] - ends[early])[:, None], self.table[early], self.table[late]
        error = ROUNDOFF * ends[late, None] * (np.abs(one) + np.abs(other))
        return denoised(delay * (one - other), error)

    def limits(self) -> Matrix:
        return self.table

    def named(self, decision: Schedule) -> dict[str, float]:
        columns = {"machine": decision.machines, "start": decision.starts}
        return {
            f"{name}[{job}]": float(value)
            for name, values in columns.items()
            for job, value in enumerate(values)
        }

    def share_changed(self, decision: Schedule, other: Schedule) -> float:
        return float(np.mean(np.array(decision.ends) != np.array(other.ends)))

    def fingerprint(self) -> bytes:
        shape = f"{self.jobs.needs.shape} {list(map(str, self.jobs.durations))}".encode()
        parts = (part.tobytes() for part in (self.jobs.needs, self.jobs.sizes, self.table))
        return hashlib.sha256(b"".join([b"unit jobs", self.labels(), shape, *parts])).digest()

    @classmethod
    def challenger(cls, problems: Sequence[Any], observed: Sequence[Plan]) -> Challenger:
        return _Swapper(problems, observed)

    def _plan(self, schedule: Schedule) -> Plan:
        return Plan(schedule, np.array(schedule.ends, dtype=float) @ self.table)

    def _read(self, decision: Any) -> Schedule:
        if isinstance(decision, Schedule):
            return self.jobs.schedule(decision.machines, decision.starts)
        shape, n = as_numbers(decision, "The schedule's entries").shape, len(self.jobs)
        if shape == (n, 2):
            return self.jobs.schedule(*np.array(decision, dtype=object).T)
        if shape == (n,) and len(set(self.jobs.durations)) == 1:
            return self.jobs.placed(decision, self.jobs.durations[:1] * n)
        raise InputError(
            f"The schedule must be {n} (machine, start) pairs, or {n} starts if the machines are "
            f"identical, not an array of shape {shape}."
        )


class _Swapper(Challenger):
    """Tries swapping two jobs of each observed schedule before any solve."""

    def limits(self) -> Matrix:
        return np.unique(np.vstack([problem.table for problem in self.problems]), axis=0)

    @cached_property
    def _swaps(self) -> list[tuple[Matrix, Matrix]]:
        cases = zip(self.problems, self.observed, strict=True)
        return [problem.swaps(plan.decision) for problem, plan in cases]

    def screen(self, cost: Vector) -> Rivals:
        cases, changes, errors = [], [], []
        for case, (change, error) in enumerate(self._swaps):
            if len(gains := change @ cost) and gains.min() < 0:
                cases.append(case)
                changes.append(change[gains.argmin()])
                errors.append(error[gains.argmin()])
        if not cases:
            return super().screen(cost)
        return Rivals.of(np.array(cases), np.array(changes), np.array(errors))
