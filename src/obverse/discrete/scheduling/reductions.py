"""Two graph partitions as scheduling problems (Blazewicz, Lenstra and Rinnooy Kan 1983).

Each vertex is a job, and each pair without an edge shares a resource of size 1, so that two jobs
can run together only if they are adjacent.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from obverse.core.arrays import as_distinct, as_indices, as_numbers
from obverse.core.errors import InputError
from obverse.discrete.matrices import Integers
from obverse.discrete.scheduling.jobs import Jobs, Schedule

MAX_VERTICES = 300


@dataclass(frozen=True, eq=False)
class Reduction:
    """The graph can be partitioned exactly if these jobs can be done by the `deadline`."""

    needs: Integers
    sizes: Integers
    speeds: tuple[int, ...]
    deadline: int

    def partition(self, schedule: Schedule) -> list[tuple[int, ...]] | None:
        """Return a schedule's triples, a path's middle second, or None if it ends too late."""
        schedule = self._checked(schedule.machines, schedule.starts, "schedule is not feasible")
        if schedule.makespan > self.deadline:
            return None
        # To meet the deadline, every machine must work without a break from time 0.
        order = sorted(
            range(len(self.needs)),
            key=lambda job: (schedule.starts[job] + schedule.ends[job], schedule.machines[job]),
        )
        return [tuple(order[k : k + 3]) for k in range(0, len(order), 3)]

    def schedule(self, partition: Any) -> Schedule:
        """Return a schedule that meets the deadline, from triples with a path's middle second."""
        triples, n = as_numbers(partition, "The triples"), len(self.needs)
        if triples.shape != (self.deadline, 3):
            raise InputError(f"The partition must be {self.deadline} triples of vertices.")
        turn, place = np.divmod(np.argsort(as_distinct(triples.ravel(), n, n, "job")), 3)
        starts = turn + (place >= len(self.speeds)) / 2
        return self._checked(place % len(self.speeds), starts, "triples lack an edge")

    def _checked(self, machines: Any, starts: Any, complaint: str) -> Schedule:
        jobs = Jobs(self.needs, self.sizes, self.speeds)
        schedule = jobs.schedule(machines, starts)
        if fault := jobs.fault(schedule):
            raise InputError(f"The {complaint}: {fault}.")
        return schedule


def jobs_from_triangles(n: int, edges: Any) -> Reduction:
    """State the partition of vertices 0 to n - 1 into triangles, on three identical machines."""
    return _reduction(n, edges, (1, 1, 1))


def jobs_from_paths(n: int, edges: Any) -> Reduction:
    """State the partition into triples that lack at most one edge, at speeds 2 and 1."""
    return _reduction(n, edges, (2, 1))


def _reduction(n: int, edges: Any, speeds: tuple[int, ...]) -> Reduction:
    if not isinstance(n, int | np.integer) or n % 3 or not 0 < n <= MAX_VERTICES:
        raise InputError(
            f"The number of vertices must be a multiple of 3 from 3 to {MAX_VERTICES}, not {n!r}."
        )
    pairs = as_numbers(edges, "The edges")
    if pairs.size and pairs.shape[1:] != (2,):
        raise InputError(f"The edges must be pairs, not an array of shape {pairs.shape}.")
    one, other = as_indices(pairs.ravel(), n, "The edges' ends").reshape(-1, 2).T
    apart = np.ones((n, n), dtype=bool)
    apart[one, other] = apart[other, one] = False
    users = np.argwhere(np.triu(apart, 1)).T
    needs = np.zeros((n, users.shape[1]), dtype=np.int64)
    needs[users, np.arange(users.shape[1])] = 1
    return Reduction(needs, np.ones(users.shape[1], dtype=np.int64), speeds, int(n) // 3)
