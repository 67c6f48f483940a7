"""One machine, jobs with release dates, and the weighted sum of their completion times."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from obverse.core.arrays import Vector, as_amounts, as_distinct
from obverse.core.errors import InputError
from obverse.core.plan import Plan
from obverse.problems.elements import Elementwise

MAX_RELEASED_JOBS = 60
_MOST_QUICK_JOBS = 30


class SingleMachine(Elementwise):
    """Order the jobs, each starting as soon as it is released and the one before has ended.

    A job's weight is its row of `features` times the weights, and is kept at 0 or more. Without
    `features`, each job's completion time is a feature. A decision is the jobs' numbers in order.
    """

    solver, element, costs_are_limited = "sequencing", "job", True

    def __init__(
        self,
        durations: Any,
        releases: Any = 0,
        features: Any = None,
        feature_names: Iterable[str] | None = None,
        sense: str = "min",
    ) -> None:
        self.durations = as_amounts(durations, None, "The durations")
        self.releases = as_amounts(releases, len(self.durations), "The releases")
        for job in np.flatnonzero(self.durations == 0):
            raise InputError(f"Job {job} must take some time, not 0.")
        for job in np.flatnonzero(self.durations <= 1e-9 * self.releases.max(initial=0)):
            raise InputError(
                f"Job {job} takes {self.durations[job]:g}, which rounding would lose beside a "
                f"release at {self.releases.max():g}. Count time from the first release."
            )
        if len(self.releases) > MAX_RELEASED_JOBS and np.ptp(self.releases):
            raise InputError(
                f"There are {len(self.releases):,} jobs, and the limit is {MAX_RELEASED_JOBS} "
                "unless all are released together."
            )
        self.is_slow = len(self.releases) > _MOST_QUICK_JOBS and bool(np.ptp(self.releases))
        layout = np.column_stack([self.durations, self.releases])
        super().__init__(layout, 0, features, feature_names, sense)

    def admit(self, decision: Any) -> Plan:
        return self.plan(as_distinct(decision, len(self.layout), len(self.layout), "job"))

    def usage(self, decision: Any) -> Vector:
        ends = np.empty(len(self.layout))
        self.kernels().completion_times(decision, self.layout, ends)
        return ends

    def decision_of(self, usage: Vector) -> Any:
        return np.argsort(usage)
