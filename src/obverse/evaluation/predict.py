"""Solving a new problem under a fit's weights."""

import math
from functools import partial

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.plan import Response, sign_of
from obverse.core.problem import Problem
from obverse.evaluation.weights import Weights
from obverse.runtime.workers import Workers

_FAILURES = {
    "infeasible": "is infeasible: no decision meets its constraints.",
    "unbounded": "is unbounded under these weights: a decision can be improved without end.",
}
_OUT_OF_TIME = "was not solved: the solver stopped before it found a decision. Allow more time."
_NUMERICS = "was not solved: no answer from the solver meets the constraints. Is a big-M too large?"


def respond(problem: Problem, theta: Vector, budget: Budget) -> Response:
    """Solve once, leaving this thread free to take Ctrl-C."""
    with Workers(1, problem.interruptible, budget) as workers:
        return next(workers.run([partial(problem.solve, theta)]))


def predict(weights: Weights, problem: Problem, budget: Budget) -> Response:
    """Return a solve that has a decision, or else refuse."""
    cost = weights.cost_for(problem, _label(problem))
    return decided(respond(problem, sign_of(problem.sense) * cost, budget), problem, budget)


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
