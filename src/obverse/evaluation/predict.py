"""Solving a new problem under a fit's weights."""

import math
from dataclasses import replace
from functools import partial

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.plan import Plan, Response, sign_of
from obverse.core.problem import Problem
from obverse.core.record import FitRecord
from obverse.evaluation.weights import Weights
from obverse.runtime.workers import Workers

OPEN_SECONDS = 30.0
_FAILURES = {
    "infeasible": "is infeasible: no decision meets its constraints.",
    "unbounded": "is unbounded under these weights: a decision can be improved without end.",
}
_OUT_OF_TIME = "was not solved: the solver stopped before it found a decision. Allow more time."
_NUMERICS = "was not solved: no answer from the solver meets the constraints. Is a big-M too large?"


def respond(problem: Problem, theta: Vector, budget: Budget, start: Plan | None = None) -> Response:
    """Solve once, leaving this thread free to take Ctrl-C."""
    with Workers(1, problem.interruptible, budget) as workers:
        return next(workers.run([partial(problem.improve, theta, start)]))


def predict(
    weights: Weights, problem: Problem, budget: Budget, start: Plan | None = None
) -> Response:
    """Return a solve that has a decision, or else refuse."""
    cost = weights.cost_for(problem, _label(problem))
    return decided(respond(problem, sign_of(problem.sense) * cost, budget, start), problem, budget)


def decided(response: Response, problem: Problem, budget: Budget) -> Response:
    """Refuse a solve that gave no decision."""
    label = _label(problem)
    if response.status == "outside":
        raise InputError(
            f"{label} cannot be solved: these weights give {response.cause} a negative cost."
        )
    if response.plan is None or response.status in _FAILURES:
        otherwise = _OUT_OF_TIME if math.isfinite(budget.seconds()) else _NUMERICS
        otherwise = f"was not solved: {response.cause}" if response.cause else otherwise
        raise InputError(f"{label} {_FAILURES.get(response.status, otherwise)}")
    return response


def _label(problem: Problem) -> str:
    return str(problem.path or "The problem")


def with_default_effort(budget: Budget, record: FitRecord) -> Budget:
    """Limit each solve where the fit closed no model, unless the user has chosen a limit."""
    is_open = record.is_composite and not budget.is_chosen
    return replace(budget, solve_limit=OPEN_SECONDS) if is_open else budget
