"""The search for the decision whose reward could be highest.

Over a list that is a scan. Over a solver's feasible set it is NP-hard, so the solver fills a pool
of candidates. It is asked at the 2d corners of a cross-polytope around the ellipsoid. The best
reward is convex in the weights, so those solves also bound what any other decision could promise.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from obverse.bandits.linear.ellipsoid import ConfidenceEllipsoid
from obverse.bandits.linear.steps import most_optimistic
from obverse.core.arrays import Indices, Matrix, Vector, unit_rows
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.plan import Response, sign_of
from obverse.core.problem import Problem
from obverse.runtime.workers import Workers

_MOST_CLIMBS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Optimism:
    """A decision, and the highest plausible `value` of its mean reward.

    No other decision's exceeds that by more than `gap`, which may be infinite.
    """

    decision: Any
    value: float
    gap: float = 0.0
    solves: int = 0

    @property
    def proved(self) -> bool:
        return self.gap == 0

    def __repr__(self) -> str:
        head = f"Mean reward up to {self.value:.4g}"
        if self.proved:
            return f"{head} (proved the most optimistic choice)"
        more = f"up to {self.gap:.4g} more" if math.isfinite(self.gap) else "more"
        return f"{head} (not proved the most optimistic choice: another may promise {more})"


def among(actions: Matrix, ellipsoid: ConfidenceEllipsoid) -> Optimism:
    """Choose a row."""
    return Optimism(*most_optimistic(actions, ellipsoid.estimate, ellipsoid.root, ellipsoid.radius))


def placed(features: Matrix, columns: Indices, size: int) -> Matrix:
    """Put a problem's features in the learner's `columns`, with 0 for those that it lacks."""
    full = np.zeros((*features.shape[:-1], size))
    full[..., columns] = features
    return full


def by_solver(
    problem: Problem, columns: Indices, ellipsoid: ConfidenceEllipsoid, budget: Budget
) -> Optimism:
    """Choose a decision of a problem that does not list them."""
    size = len(ellipsoid.estimate)
    axes = math.sqrt(size) * ellipsoid.radius * ellipsoid.root.T
    corners = ellipsoid.estimate + np.vstack([axes, -axes])
    with Workers(1, problem.interruptible, budget) as workers:
        pool = _Pool(problem, columns, lambda work: next(workers.run([work])), budget)
        pool.ask(ellipsoid.estimate)
        ceilings = [pool.ask(corner) for corner in corners]
        if not pool.decisions:
            raise InputError("The solver stopped before it found a decision. Allow more time.")
        # A decision that is best at every corner is best throughout the ellipsoid.
        unanimous = pool.exact and len(pool.decisions) == 1
        best = among(np.array(pool.rows), ellipsoid)
        for _ in range(0 if unanimous else _MOST_CLIMBS):
            pool.ask(ellipsoid.favouring(pool.rows[best.decision]))
            before, best = best, among(np.array(pool.rows), ellipsoid)
            if best.decision == before.decision:
                break
    gap = max(ceilings) - best.value
    closed = unanimous or gap <= 1e-12 * abs(best.value)
    decision = list(pool.decisions.values())[best.decision]
    return Optimism(decision, best.value, 0.0 if closed else gap, pool.solves)


class _Pool:
    """The distinct decisions that the solver has given, and their features."""

    def __init__(
        self,
        problem: Problem,
        columns: Indices,
        run: Callable[[Callable[..., Response]], Response],
        budget: Budget,
    ) -> None:
        self._problem, self._columns, self._run, self._budget = problem, columns, run, budget
        self.decisions: dict[bytes, Any] = {}
        self.rows: list[Vector] = []
        self.solves = 0
        # Whether every question was answered as asked, and with proof.
        self.exact = True

    def ask(self, theta: Vector) -> float:
        """Add the best decision under reward weights `theta`. Return a ceiling on its reward."""
        if self.decisions and self._budget.expired:
            self.exact = False
            return math.inf
        cost = -theta[self._columns]
        response = self._solve(cost)
        if moved := response.status == "outside":
            response = self._solve(_within(self._problem.limits(), cost))
        if response.status == "infeasible":
            raise InputError("The problem is infeasible: no decision meets its constraints.")
        if response.status == "unbounded":
            raise InputError(
                "The problem is unbounded under weights that the search must try. "
                "OFUL needs bounded features: give the variables bounds."
            )
        self.exact &= response.status == "optimal" and not moved
        if (plan := response.plan) is None:
            return math.inf
        if (key := (plan.features + 0.0).tobytes()) not in self.decisions:
            self.decisions[key] = plan.decision
            self.rows.append(placed(plan.features, self._columns, len(theta)))
        return math.inf if moved else response.gap - float(cost @ plan.features)

    def _solve(self, cost: Vector) -> Response:
        self.solves += 1
        return self._run(partial(self._problem.solve, sign_of(self._problem.sense) * cost))


def _within(limits: Matrix, cost: Vector) -> Vector:
    """Return the nearest costs at which a problem can be solved, such as no negative link."""
    from scipy.optimize import nnls

    rows = unit_rows(limits[limits.any(axis=1)])
    if not len(rows):
        return cost
    nearest = cost + nnls(rows.T, -cost)[0] @ rows
    # A step inwards, so that rounding does not leave it just outside.
    return nearest + 1e-9 * np.linalg.norm(cost) * rows.mean(axis=0)
