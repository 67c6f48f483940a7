"""The shared part of models that are not plain MILPs, and so are solved by their own solver."""

import hashlib
import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Indices, Vector
from obverse.core.budget import Budget
from obverse.core.challenge import Challenger, Outcome, Query
from obverse.core.errors import InputError
from obverse.core.plan import Plan, Response, SolveStatus, sign_of
from obverse.core.problem import Problem
from obverse.core.rivals import Rivals
from obverse.core.tolerances import ROUNDOFF
from obverse.modelling.linear import ModelMilp
from obverse.problems.milp.admission import refusal
from obverse.problems.milp.completion import CompletedPlan
from obverse.problems.milp.points import MilpPlan
from obverse.problems.milp.terms import Terms
from obverse.runtime.workers import on_own_thread


@dataclass(frozen=True, slots=True)
class Request:
    """Minimise `cost . features`, seeing changes of `precision` times a typical one.

    `start` is a feasible point. The search may end at any point that is `enough`, or after about
    `work_limit` milliseconds' work.
    """

    cost: Vector
    precision: float
    start: Vector | None = None
    enough: Callable[[Vector], bool] = lambda _: False
    work_limit: float = math.inf


@dataclass(frozen=True, slots=True)
class NativeResult:
    """The best point found, if any, and a proved bound on how much cheaper the optimum is.

    "optimal" holds at the stated `precision`. If the cost is "unbounded", `x` is a point far along
    the way down, and `ray` is the way there. `work` is a repeatable count of about milliseconds.
    """

    status: SolveStatus
    x: Vector | None = None
    gap: float = math.inf
    precision: float = ROUNDOFF
    work: float = 1.0
    ray: Vector | None = None


class NativeProblem(Problem):
    """`linear` has the features, bounds and linear rows, and `text` all the model's constraints.

    Each solve reads the text anew, so solves share nothing with each other or with the user.
    """

    interruptible = True
    solver: ClassVar[str]

    def __init__(self, linear: ModelMilp, text: str) -> None:
        self.linear, self.text = linear, text
        self.feature_names, self.sense = linear.feature_names, linear.sense
        self.row_names = linear.row_names

    @abstractmethod
    def search(self, request: Request, budget: Budget) -> NativeResult: ...

    @abstractmethod
    def checked(self, plan: MilpPlan) -> MilpPlan:
        """Hold a plan that keeps the linear rows to the other constraints, or raise `broken`."""

    def completed(self, given: Vector, budget: Budget) -> CompletedPlan:
        """Fill in each NaN, with as little as will do."""
        raise InputError(
            "A partial decision needs a linear model. Give a value for every variable."
        )

    @property
    def features(self) -> csr_array:
        return self.linear.features

    @property
    def terms(self) -> Terms:
        return self.linear.terms

    def admit(self, decision: Any) -> MilpPlan:
        return self.admit_measured(decision, 0.0)

    def admit_measured(self, decision: Any, noise: float) -> MilpPlan:
        if decision is None and self.undecided:
            raise InputError(self.undecided)
        if np.isnan(given := self.linear.given(decision)).any():
            return on_own_thread(partial(self.completed, given), Budget.starting_now())
        if violations := self.linear.violations(given, noise):
            raise InputError(refusal(violations))
        plan = self.linear.admit_measured(given, noise)
        return on_own_thread(lambda _: self.checked(plan), Budget())

    def solve(self, theta: Vector, budget: Budget) -> Response:
        found = self.find(Request(sign_of(self.sense) * theta, ROUNDOFF), budget)
        if found.ray is not None:
            return Response("unbounded", ray=self.linear.features @ found.ray)
        return Response(
            found.status,
            None if found.x is None else self.plan(found.x),
            found.gap,
            solver=self.solver,
        )

    def find(self, request: Request, budget: Budget) -> NativeResult:
        return on_own_thread(partial(self.search, request), budget.for_one_solve())

    def plan(self, x: Vector) -> Plan:
        return Plan(x, self.linear.features @ x)

    def padded(self, values: Any) -> Vector:
        """Add the column that carries the features' constants, if there is one."""
        return np.append(values, np.ones(len(self.linear.lower) - len(values)))

    def difference(self, plan: Plan, observed: Plan) -> tuple[Vector, Vector]:
        return self.linear.difference(plan, observed)

    def is_indistinct(self, change: Vector, cost: Vector) -> bool:
        return self.linear.is_indistinct(change, cost)

    def marginal_row(self, plan: Plan) -> int:
        return self.linear.marginal_row(plan)

    def named(self, decision: Vector) -> dict[str, float]:
        return self.linear.named(decision)

    def share_changed(self, decision: Vector, other: Vector) -> float:
        return self.linear.share_changed(decision, other)

    def fingerprint(self) -> bytes:
        return hashlib.sha256(self.linear.fingerprint() + self.text.encode()).digest()

    @classmethod
    def challenger(cls, problems: Sequence[Any], observed: Sequence[Plan]) -> Challenger:
        return NativeChallenger(problems, observed)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "adapter"}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.feature_names)} features, sense={self.sense!r})"


class NativeChallenger(Challenger):
    """Starts each solve from the observed decision, and stops at the first that beats it."""

    def run(self, cases: Indices, query: Query, search_plan: Any, budget: Budget) -> Outcome:
        (case,) = cases
        problem, observed = self.problems[case], self.observed[case]

        def rivals_at(x: Vector) -> Rivals:
            plan = problem.plan(x)
            marginal = problem.marginal_row(plan)
            change, error = problem.difference(plan, observed)
            return Rivals.of(case, change, error, marginal=marginal)

        def refutes(x: Vector) -> bool:
            return not query.best and bool((rivals_at(x).standing(query.cost) < 0).any())

        budget = budget.for_one_solve()
        request = Request(query.cost, query.precision, observed.decision, refutes)
        found = problem.find(request, budget)
        if found.status == "infeasible":
            raise InputError("The solver finds no feasible decision, although one was observed.")
        rivals = Rivals.none(self.n_features) if found.x is None else rivals_at(found.x)
        gain = -float((rivals.change @ query.cost).min(initial=0))
        settled = found.status == "optimal"
        late = not settled and budget.is_over()
        gap = gain + found.gap
        return Outcome(
            cases,
            rivals,
            settled,
            gap,
            found.precision,
            work=found.work,
            out_of_time=late,
            solver=problem.solver,
        )


def broken(constraint: str) -> InputError:
    return InputError(f"The decision breaks {constraint}, so no weights can make it optimal.")
