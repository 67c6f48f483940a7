"""Schedules of unit jobs as an integer program, exact in continuous time.

Any job can be moved earlier until it starts at 0 or as another ends. So only sums of durations
need be start times, and the loads need be limited only at those times.
"""

from collections import Counter
from fractions import Fraction

import numpy as np
from scipy import sparse

from obverse.core.arrays import Indices, Vector
from obverse.core.errors import InputError
from obverse.discrete.answers import TooLarge
from obverse.discrete.scheduling.jobs import Jobs, Schedule
from obverse.solvers.model import Constraints

MAX_TIMES, MAX_ENTRIES = 20_000, 20_000_000
# Past this, one unit too many could hide within a solver's tolerance on whole numbers.
MAX_SIZE = 10**6
_REMEDY = "Schedule fewer jobs at once, or round the speeds so that they have simple ratios."


class Timetable:
    """A variable counts the jobs of one kind that take one of `slots`, a start and a duration.

    `kinds` numbers the jobs from 0. Those of one kind have equal needs, and can change places.
    """

    def __init__(self, jobs: Jobs, kinds: Indices, horizon: Fraction) -> None:
        self.jobs, self.kinds = jobs, kinds
        machines = Counter(jobs.durations)
        self.times = _sums(list(machines), len(jobs), horizon)
        rank = {time: k for k, time in enumerate(self.times)}
        self.slots = [(t, d) for d in machines for t in self.times if t + d in rank]
        _, examples, self.counts = np.unique(kinds, return_index=True, return_counts=True)
        binding = np.sort(jobs.needs, axis=0)[-len(jobs.durations) :].sum(axis=0) > jobs.sizes
        for resource in np.flatnonzero(binding & (jobs.sizes > MAX_SIZE)):
            raise TooLarge(
                f"Resource {resource} has size {jobs.sizes[resource]:,}, and the limit for integer "
                f"programming is {MAX_SIZE:,}. Count it in larger units."
            )
        needs = sparse.csr_array(jobs.needs[examples][:, binding].T)
        spans = [(rank[t], rank[t + d]) for t, d in self.slots]
        entries = sum(end - start for start, end in spans) * (needs.nnz + len(examples))
        if entries > MAX_ENTRIES:
            raise TooLarge(
                f"The integer program would have {entries:,} coefficients, and the limit is "
                f"{MAX_ENTRIES:,}. {_REMEDY}"
            )
        rows = np.concatenate([np.arange(*span) for span in spans])
        offsets = np.cumsum([0] + [end - start for start, end in spans])
        shape = len(self.times), len(self.slots)
        running = sparse.csc_array((np.ones(len(rows)), rows, offsets), shape=shape)
        everyone = np.ones((1, len(examples)))
        blocks = [sparse.kron(needs, running, format="csr")]
        for duration in machines:
            own = sparse.diags_array([float(d == duration) for _, d in self.slots])
            blocks.append(sparse.kron(everyone, running @ own, format="csr"))
        # A row for each resource, then for each speed of machine, at each time.
        self.loads = sparse.vstack(blocks, format="csr")
        self.capacities = np.array([*jobs.sizes[binding], *machines.values()], dtype=float)
        self.totals = sparse.kron(
            sparse.eye_array(len(examples)), np.ones((1, len(self.slots))), format="csr"
        )

    def constraints(self) -> Constraints:
        limits = np.repeat(self.capacities, len(self.times))
        return self._model([[self.totals], [self.loads]], limits, np.zeros(0))

    def makespan_program(self, bound: Fraction) -> tuple[Constraints, Vector]:
        """Add a switch for each time, which opens the capacities, and count those that are on."""
        count = len(self.times)
        opened = sparse.kron(-self.capacities[:, None], sparse.eye_array(count))
        in_order = sparse.eye_array(count - 1, count, k=1) - sparse.eye_array(count - 1, count)
        blocks = [[self.totals, None], [self.loads, opened], [None, in_order]]
        surely_on = np.array([float(time < bound) for time in self.times])
        model = self._model(blocks, np.zeros(opened.shape[0] + count - 1), surely_on)
        return model, np.concatenate([np.zeros(self.totals.shape[1]), np.ones(count)])

    def schedule(self, x: Vector) -> Schedule:
        taken = np.rint(x[: self.totals.shape[1]]).astype(int)
        chosen = np.empty(len(self.jobs), dtype=int)
        chosen[np.argsort(self.kinds, kind="stable")] = np.repeat(np.arange(len(taken)), taken)
        starts, durations = zip(*(self.slots[k] for k in chosen % len(self.slots)), strict=True)
        schedule = self.jobs.placed(starts, durations)
        if fault := self.jobs.fault(schedule):
            raise InputError(f"The amounts are too fine for the solver: in its schedule, {fault}.")
        return schedule

    def _model(self, blocks: list[list[object]], limits: Vector, switches: Vector) -> Constraints:
        A = sparse.csr_array(sparse.block_array(blocks), dtype=float)
        A.eliminate_zeros()
        most = np.repeat(self.counts, len(self.slots))
        return Constraints(
            A,
            np.concatenate([self.counts, np.full(len(limits), -np.inf)]),
            np.concatenate([self.counts, limits]),
            np.concatenate([np.zeros(len(most)), switches]),
            np.concatenate([most, np.ones(len(switches))]),
            np.ones(A.shape[1], dtype=bool),
        )


def _sums(durations: list[Fraction], most: int, horizon: Fraction) -> list[Fraction]:
    """Return, in order, the sums of up to `most` durations that are within the horizon."""
    found, newest = {Fraction(0)}, {Fraction(0)}
    for _ in range(most):
        newest = {t + d for t in newest for d in durations if t + d <= horizon} - found
        found |= newest
        if len(found) > MAX_TIMES:
            raise TooLarge(f"Jobs could start at over {MAX_TIMES:,} different times. {_REMEDY}")
    return sorted(found)
