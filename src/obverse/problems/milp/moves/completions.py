"""Moves that only a solver can complete: by an LP over the flows, or by a small sub-MIP."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Indices, Mask, Vector
from obverse.core.budget import Budget
from obverse.problems.milp.moves.local import LocalMoves
from obverse.problems.milp.points import broken_row, tidied
from obverse.solvers import backends
from obverse.solvers.model import Constraints, SolveOptions
from obverse.solvers.warm_lp import WarmLp

# The variables that a sub-MIP may change, and the work that it may take.
_FREED, _SUB_MIP_WORK = 150, 20.0
# An exchange is offered to this many variables that share flows with the one that falls.
_PARTNERS = 6


def exchanges(local: LocalMoves, rng: np.random.Generator) -> np.ndarray:
    """Return moves that lower one variable and raise another whose flows can replace its own."""
    model, variables = local.terms.model, local.variables
    pattern = model.magnitudes.sign()
    flows = pattern[:, ~model.integer]
    reached = csr_array((pattern[:, variables].T @ flows).sign() @ flows.T).sign()
    shared = csr_array(reached @ reached.T)
    x, moves = local.base[variables], []
    can_rise = x < model.upper[variables]
    for a in np.flatnonzero(x > model.lower[variables]).tolist():
        span = slice(*shared.indptr[a : a + 2])
        others = shared.indices[span]
        closeness = (shared.data[span] + rng.random(len(others))) * can_rise[others] * (others != a)
        nearest = np.argsort(-closeness)[: min(_PARTNERS, np.count_nonzero(closeness))]
        moves += [(-variables[a] - 1, b + 1, 0, 0) for b in variables[others[nearest]]]
    return np.array(moves, np.int32).reshape(-1, 4)


def with_best_flows(
    local: LocalMoves, starts: Iterator[Vector | None], column_costs: Vector, budget: Budget
) -> Iterator[Vector | None]:
    """Complete each plan's integers with the cheapest flows, where there are any."""
    model = local.terms.model.containing(local.base)
    lp = WarmLp(model, np.flatnonzero(model.integer), column_costs)
    for start in starts:
        if budget.is_over():
            return
        x = None if start is None else lp.solve(start)
        yield None if x is None else tidied(model, x)


def nearest_plan(
    local: LocalMoves, code: int, column_costs: Vector, rng: np.random.Generator, budget: Budget
) -> Vector | None:
    """Flip one variable, and repair the plan with as few other changes as can be, cheaply."""
    model, x, j = local.model, local.base, abs(code) - 1
    free = _around(local, j, rng)
    lower, upper = np.where(free, model.lower, x), np.where(free, model.upper, x)
    lower[j] = upper[j] = x[j] + np.sign(code)
    away = np.zeros(len(x))
    away[local.variables] = (1.0 * (x == model.lower) - (x == model.upper))[local.variables]
    costs = away + 0.1 * column_costs / (np.abs(column_costs[free]).max() or 1.0)
    columns = np.flatnonzero(free)
    rows = np.flatnonzero(model.magnitudes @ free)
    part, held = model.A[rows][:, columns], (model.A @ np.where(free, 0, x))[rows]
    limits = (
        model.row_lower[rows] - held,
        model.row_upper[rows] - held,
        lower[columns],
        upper[columns],
    )
    result = backends.solve(
        Constraints(csr_array(part), *limits, model.integer[columns]),
        1e3 * costs[columns],
        budget,
        SolveOptions(work_limit=_SUB_MIP_WORK),
    )
    if result.x is None:
        return None
    found = x.copy()
    found[columns] = result.x
    found = tidied(model, found)
    changed = local.variables[(found != x)[local.variables]]
    tight = local.after(changed, found[changed])
    return tight if tight is not None and broken_row(local.terms.model, tight) < 0 else None


def _around(local: LocalMoves, j: int, rng: np.random.Generator) -> Mask:
    """Return the variables that a random walk from j is likeliest to meet, and their helpers.

    The walk prefers variables that are in use, since every repair must release one.
    """
    model, x = local.model, local.base
    pattern, is_choice = model.magnitudes.sign(), np.isin(np.arange(len(x)), local.variables)
    appeal = is_choice * np.where(x > model.lower, 1.0, 0.2)
    lengths, heat = (pattern @ appeal).clip(1e-9), 1.0 * (np.arange(len(x)) == j)
    for _ in range(4):
        heat = heat + appeal * ((pattern @ heat / lengths) @ pattern)
    chosen: Indices = np.argsort(-heat * rng.lognormal(0, 0.5, len(x)))[:_FREED]
    free = np.zeros(len(x), bool)
    free[chosen[heat[chosen] > 0]] = free[j] = True
    for _ in range(3):
        free |= (local.state.rank >= 0) & ((pattern @ free) @ pattern > 0)
    return free
