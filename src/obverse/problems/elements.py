"""Problems whose features add up over elements: items, pairs, edges or jobs.

A decision uses each element some amount, and each unit of that adds the element's row of features.
"""

import hashlib
import time
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import partial
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector, as_features, as_names
from obverse.core.budget import Budget
from obverse.core.challenge import BatchChallenger, Challenger, Changes, broken_limit
from obverse.core.errors import InputError
from obverse.core.plan import Plan, Response, as_sense, sign_of
from obverse.core.problem import Problem
from obverse.core.tolerances import ROUNDOFF, denoised
from obverse.problems.stack import Stack, starts_of, typical_sizes
from obverse.runtime.watchdog import interrupting


class Elementwise(Problem):
    """Subclasses check and convert decisions, and name a module of `obverse.solvers.special`.

    `layout` has a row for each element, of the numbers that the solver needs, and `extent` is one
    more for the whole problem. `table` has each element's features, or is None if each element is
    a feature.
    """

    solver: ClassVar[str]
    element: ClassVar[str]
    # Whether no element may have a negative cost.
    costs_are_limited: ClassVar[bool] = False
    # Whether one solve may take seconds. Ctrl-C is taken only between batches, which shrink.
    is_slow = False

    def __init__(
        self,
        layout: Matrix,
        extent: float,
        features: Any,
        feature_names: Iterable[str] | None,
        sense: str,
    ) -> None:
        self.layout, self.extent, self.sense = layout, float(extent), as_sense(sense)
        if not (n := len(layout)):
            raise InputError(f"There must be at least one {self.element}.")
        self.table = None if features is None else as_features(features, n, self.element)
        self.kin = self.table is None
        width = n if self.table is None else self.table.shape[1]
        self.feature_names = as_names(feature_names, width, "feature_names", "fx"[self.kin])

    @abstractmethod
    def usage(self, decision: Any) -> Vector:
        """Return how much of each element a checked decision uses."""

    @abstractmethod
    def decision_of(self, usage: Vector) -> Any:
        """Return the inverse of `usage`."""

    def plan(self, decision: Any) -> Plan:
        usage = self.usage(decision)
        return Plan(decision, usage if self.table is None else usage @ self.table)

    def solve(self, theta: Vector, budget: Budget) -> Response:
        cost = sign_of(self.sense) * theta
        rows = self.limits()
        if (broken := broken_limit(rows, cost)) is not None:
            number = (rows == broken).all(axis=1).argmax()
            return Response("outside", ray=broken, cause=f"{self.element} {number}")
        costs = cost if self.table is None else self.table @ cost
        usage = np.zeros(len(costs))
        case = np.array([0, len(costs)]), costs, self.layout, np.array([self.extent]), usage
        is_proved = self.solve_all(budget, *case)
        plan = self.plan(self.decision_of(usage))
        return Response("optimal", plan, 0.0) if is_proved else Response("unproved", plan)

    def limits(self) -> Matrix:
        if not self.costs_are_limited:
            return super().limits()
        return np.eye(len(self.layout)) if self.table is None else self.table

    def difference(self, plan: Plan, observed: Plan) -> tuple[Vector, Vector]:
        new, old = self.usage(plan.decision), self.usage(observed.decision)
        size = (new != old) * np.maximum(np.abs(new), np.abs(old))
        if self.table is None:
            return denoised(new - old, ROUNDOFF * size)
        return denoised((new - old) @ self.table, ROUNDOFF * size @ np.abs(self.table))

    def fingerprint(self) -> bytes:
        parts = np.array(self.extent), self.layout, *([] if self.table is None else [self.table])
        content = self.solver.encode(), self.labels(), *(part.tobytes() for part in parts)
        return hashlib.sha256(b"".join(content)).digest()

    @classmethod
    def kernels(cls) -> Any:
        return import_module(f"obverse.solvers.special.{cls.solver}")

    @classmethod
    def solve_all(cls, budget: Budget, *arguments: Any) -> bool:
        """Run the kernel, and return whether it ended in time."""
        solve, stop = cls.kernels().solve, np.zeros(1, bool)
        if budget.seconds() == np.inf:
            is_done = solve(*arguments, stop)
        else:
            # Loading or compiling the kernel is no part of a solve.
            began = time.monotonic()
            cls.load_kernels()
            budget = budget.extended_since(began).for_one_solve()
            with interrupting(budget.is_over, partial(stop.fill, True)):
                is_done = solve(*arguments, stop)
        if not is_done:
            raise InputError(
                f"This {cls.__name__} takes more work than its solver allows. State it as a Milp."
            )
        return not stop[0]

    @classmethod
    def load_kernels(cls) -> None:
        none = np.empty(0)
        cases = starts_of(np.empty(0, np.intp)), none, np.empty((0, 2)), none, none
        cls.kernels().solve(*cases, np.zeros(1, bool))
        cls.kernels().improve(*cases)

    @classmethod
    def challenger(cls, problems: Sequence[Any], observed: Sequence[Plan]) -> Challenger:
        return _ElementChallenger(problems, observed)

    def __repr__(self) -> str:
        sizes = f"{len(self.layout)} {self.element}s, {len(self.feature_names)} features"
        return f"{type(self).__name__}({sizes}, sense={self.sense!r})"


class _ElementChallenger(BatchChallenger):
    def __init__(self, problems: Sequence[Any], observed: Sequence[Plan]) -> None:
        super().__init__(problems, observed)
        self._kind = leader = problems[0]
        counts = np.array([len(problem.layout) for problem in problems])
        usage = [p.usage(plan.decision) for p, plan in zip(problems, observed, strict=True)]
        self._usage = Stack(np.concatenate(usage)[:, None], counts)
        self._layouts = Stack(np.concatenate([problem.layout for problem in problems]), counts)
        self._extents = np.array([problem.extent for problem in problems])
        self._tables = None if leader.table is None else Stack([p.table for p in problems])
        most = 2 if any(p.is_slow for p in problems) else leader.kernels().MOST_CASES
        self.batch = min((self._tables or self._layouts).batch, most)
        self.screened = min(self.screened, self.batch)
        limited = problems if leader.costs_are_limited and self._tables else [leader]
        self._limits = np.concatenate([problem.limits() for problem in limited])

    def load(self) -> None:
        self._kind.load_kernels()

    def sizes(self) -> Vector:
        if self._tables is None:
            return np.ones(self.n_features)
        cases = np.array(self.sample())[: self.batch]
        return typical_sizes(self._tables.take(cases)[0], len(cases) == len(self.problems))

    def limits(self) -> Matrix:
        return self._limits

    def optima(self, cases: Indices, cost: Vector, budget: Budget) -> Changes | None:
        changes, is_proved = self._changes(cases, cost, partial(self._kind.solve_all, budget))
        return changes if is_proved else None

    def nearby(self, cases: Indices, cost: Vector) -> Changes:
        return self._changes(cases, cost, self._kind.kernels().improve)[0]

    def _changes(self, cases: Indices, cost: Vector, kernel: Any) -> tuple[Changes, Any]:
        """Return the changes that the kernel makes, and what it returns."""
        from obverse.solvers.special.sums import weighted_differences

        layout, starts = self._layouts.take(cases)
        old = self._usage.take(cases)[0].ravel()
        rows = None if self._tables is None else self._tables.take(cases)[0]
        costs, new = np.tile(cost, len(cases)) if rows is None else rows @ cost, old.copy()
        answer = kernel(starts, costs, layout, self._extents[cases], new)
        places = np.flatnonzero(np.logical_or.reduceat(new != old, starts[:-1]))
        if rows is None:
            new, old = new.reshape(len(cases), -1)[places], old.reshape(len(cases), -1)[places]
            return (places, new - old, ROUNDOFF * np.maximum(np.abs(new), np.abs(old))), answer
        change, size = weighted_differences(starts, places, new, old, rows)
        return (places, change, ROUNDOFF * size), answer
