"""A good plan for a model that no solver closes: the solver, with annealing beside it."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.plan import Plan, Response
from obverse.problems.milp.moves.local import LocalMoves
from obverse.problems.milp.moves.neighbourhood import starting_temperature
from obverse.problems.milp.points import broken_row
from obverse.problems.milp.terms import Terms

# The shares of the time to find a plan to anneal, and for the solver. The rest polishes the best.
_FIRST_SHARE, _SOLVER_SHARE = 0.25, 0.92
# The temperatures at which annealing and polishing start, as shares of a warm one.
_WARM, _COLD = 0.5, 0.03
_TIMED_STEPS, _MOST_STEPS_EACH = 10_000, 10_000

Solve = Callable[[Budget, Vector | None], Response]


def improved(
    terms: Terms, cost: Vector, start: Vector | None, budget: Budget, solve: Solve
) -> Response:
    """`solve` is the solver, given its limits and a start.

    Its first plans are poor, and its best heuristics come late and would be lost to a restart. So
    it runs once, and annealing has a second thread.
    """
    budget = budget.for_one_solve()
    own, solved = _share(budget, _SOLVER_SHARE), Event()
    with ThreadPoolExecutor(1) as beside:
        rival = beside.submit(_searched, terms, cost, start, replace(own, cancel=solved), solve)
        try:
            found = solve(own, start)
        finally:
            solved.set()
    if found.status != "unproved" or found.plan is None:
        return found
    x, costs = found.plan.decision, terms.column_costs(cost)[0]
    if (annealed := rival.result()) is not None and costs @ annealed < costs @ x:
        x = annealed
    x = _annealed(terms, cost, x, _COLD, budget)
    step = terms.matrix @ (x - found.plan.decision)
    plan = Plan(x, found.plan.features + step)
    return replace(found, plan=plan, gap=max(0.0, found.gap + float(step @ cost)))


def _share(budget: Budget, share: float) -> Budget:
    return replace(budget, solve_limit=share * budget.seconds()).for_one_solve()


def _searched(
    terms: Terms, cost: Vector, x: Vector | None, budget: Budget, solve: Solve
) -> Vector | None:
    if x is None and (plan := solve(_share(budget, _FIRST_SHARE), None).plan) is not None:
        x = plan.decision
    return None if x is None else _annealed(terms, cost, x, _WARM, budget)


def _annealed(terms: Terms, cost: Vector, x: Vector, heat: float, budget: Budget) -> Vector:
    if budget.is_over() or (local := LocalMoves(terms, x, 0)).has_flows:
        return x
    listed, costs = local.listed(), terms.column_costs(cost)[0]
    heat *= starting_temperature(listed.change @ cost, np.bincount(listed.places).astype(float))
    began = time.monotonic()
    local.annealed(costs, _TIMED_STEPS, (heat, heat), budget)
    steps = 0.8 * budget.seconds() * _TIMED_STEPS / (1e-6 + time.monotonic() - began)
    steps = min(steps, _MOST_STEPS_EACH * len(local.variables))
    best = local.annealed(costs, int(steps), (heat, heat / 15), budget)
    return best if broken_row(terms.model, best) < 0 else x
