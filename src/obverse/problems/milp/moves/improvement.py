"""A good plan for a model that no solver closes: annealing between two solves."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.plan import Response
from obverse.problems.milp.moves.local import LocalMoves
from obverse.problems.milp.moves.neighbourhood import starting_temperature
from obverse.problems.milp.points import broken_row
from obverse.problems.milp.terms import Terms

# The shares of the time for a first plan, and of what is then left for annealing.
_FIRST_SHARE, _ANNEALING_SHARE = 0.15, 0.7
_TIMED_STEPS, _MOST_STEPS_EACH = 40_000, 10_000


def improved(
    terms: Terms,
    cost: Vector,
    start: Vector | None,
    budget: Budget,
    solve: Callable[[Budget, Vector | None], Response],
) -> Response:
    """`solve` is the solver, given its limits and a start. The last solve gives the bound."""
    budget = budget.for_one_solve()
    if start is None:
        first = solve(replace(budget, solve_limit=_FIRST_SHARE * budget.seconds()), None)
        if first.status != "unproved":
            return first
        start = None if first.plan is None else first.plan.decision
    if start is not None and not (local := LocalMoves(terms, start, 0)).has_flows:
        listed, costs = local.listed(), terms.column_costs(cost)[0]
        warm = starting_temperature(listed.change @ cost, np.bincount(listed.places).astype(float))
        local.annealed(costs, 0, (warm, warm), budget)  # compiled before it is timed
        began = time.monotonic()
        local.annealed(costs, _TIMED_STEPS, (warm, warm), budget)
        steps = _ANNEALING_SHARE * budget.seconds() * _TIMED_STEPS / (time.monotonic() - began)
        steps = min(steps, _MOST_STEPS_EACH * len(local.variables))
        x = local.annealed(costs, int(steps), (warm, warm / 30), budget)
        start = x if broken_row(terms.model, x) < 0 else start
    return solve(budget, start)
