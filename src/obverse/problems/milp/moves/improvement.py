"""A good plan for a model that no solver closes: one solve, with annealing around it."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.plan import Plan, Response
from obverse.problems.milp.moves.local import LocalMoves
from obverse.problems.milp.moves.neighbourhood import starting_temperature
from obverse.problems.milp.points import broken_row
from obverse.problems.milp.terms import Terms

# The share of the time for annealing a given start.
_START_SHARE = 0.3
# A solver's early plans are poor, so annealing its plan has these seconds, within these shares.
_ANNEALING_SECONDS, _ANNEALING_SHARES = 6.0, (0.15, 0.65)
_TIMED_STEPS, _MOST_STEPS_EACH = 20_000, 10_000


def improved(
    terms: Terms,
    cost: Vector,
    start: Vector | None,
    budget: Budget,
    solve: Callable[[Budget, Vector | None], Response],
) -> Response:
    """`solve` is the solver, given its limits and a start.

    It runs once, as its best heuristics come late, and would be lost to a restart.
    """
    budget = budget.for_one_solve()
    if start is not None:
        start = _annealed(terms, cost, start, _share(budget, _START_SHARE))
    kept = np.clip(_ANNEALING_SECONDS / max(budget.seconds(), 1e-9), *_ANNEALING_SHARES)
    found = solve(_share(budget, 1 - kept), start)
    if found.status != "unproved" or found.plan is None:
        return found
    x = _annealed(terms, cost, found.plan.decision, budget)
    step = terms.matrix @ (x - found.plan.decision)
    plan = Plan(x, found.plan.features + step)
    return replace(found, plan=plan, gap=max(0.0, found.gap + float(step @ cost)))


def _share(budget: Budget, share: float) -> Budget:
    return replace(budget, solve_limit=share * budget.seconds()).for_one_solve()


def _annealed(terms: Terms, cost: Vector, x: Vector, budget: Budget) -> Vector:
    """Try a cold search, which suits a good plan, and a warm one, which suits a poor one."""
    if budget.is_over() or (local := LocalMoves(terms, x, 0)).has_flows:
        return x
    listed, costs = local.listed(), terms.column_costs(cost)[0]
    warm = starting_temperature(listed.change @ cost, np.bincount(listed.places).astype(float)) / 2
    began = time.monotonic()
    local.annealed(costs, _TIMED_STEPS, (warm, warm), budget)
    steps = 0.8 * budget.seconds() * _TIMED_STEPS / (time.monotonic() - began)
    steps = min(steps, _MOST_STEPS_EACH * len(local.variables))
    tries = (
        local.annealed(costs, int(share * steps), (heat, heat / 15), budget)
        for share, heat in ((0.25, warm / 15), (0.75, warm))
    )
    best = min(x, *tries, key=costs.__matmul__)
    return best if broken_row(terms.model, best) < 0 else x
