"""The dense search behind the interface that all back ends share."""

import time

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.solvers.dense.simplex import new_lp
from obverse.solvers.dense.tree import FAILED, FINISHED, PAUSED, new_tree
from obverse.solvers.dense.tree import search as advance
from obverse.solvers.model import Constraints, Result, SolveOptions, Status, least_gain

# The kernel counts its work in multiplications, and does about this many in a millisecond.
_PER_UNIT = 5e6


def load() -> None:
    """Load the compiled search. The first time on a machine, this compiles it."""
    zero = np.zeros(1)
    advance(new_lp(csr_array((0, 1)), zero, zero, zero, 1.0), new_tree(zero > 0, zero, 0, 0), 0.0)


def solve(model: Constraints, cost: Vector, budget: Budget, search: SolveOptions) -> Result:
    """Look for points that cost less than `search.start`, within `search.work_limit`."""
    start, scaled = search.start, model.unit_rows
    assert start is not None
    deadline = time.monotonic() + budget.seconds()
    lower, upper = np.r_[model.lower, scaled.row_lower], np.r_[model.upper, scaled.row_upper]
    limits = np.abs(np.r_[lower, upper, start])
    lp = new_lp(scaled.A, cost, lower, upper, 1e3 * (1 + limits[limits < np.inf].max()))
    value = float(cost @ start)
    gain = least_gain(cost, start)
    tree = new_tree(model.integer, start, value - gain, gain)
    state = tree.state[0]
    status: Status = "early"
    progress, work = PAUSED, 0.0
    while (
        progress == PAUSED and work < search.work_limit and state["cutoff"] + gain > search.target
    ):
        if budget.cancel.is_set() or time.monotonic() >= deadline:
            status = "time"
            break
        step = min(0.25 + work / 2, 20.0, search.work_limit - work)
        progress = advance(lp, tree, (work + step) * _PER_UNIT)
        work = max(work + step * (progress == PAUSED), lp.work[0] / _PER_UNIT)
    x = tree.best if state["found"] else start
    if state["root_bound"] > value + 10 * gain:
        return Result("failed", work=work)  # the start is feasible, so no true bound exceeds it
    if progress == FINISHED:
        return Result("optimal", x, state["cutoff"] + gain, work)
    return Result("failed" if progress == FAILED else status, x, state["root_bound"], work)
