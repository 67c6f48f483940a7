"""The dense search behind the interface that all back ends share."""

import re
import time
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.tolerances import MODEL_ROUNDING, OBJECTIVE_TOLERANCE, SAFE_GAIN
from obverse.solvers import highs
from obverse.solvers.bounds import implied_bounds
from obverse.solvers.dense.simplex import new_lp
from obverse.solvers.dense.tree import FAILED, FINISHED, PAUSED, new_tree
from obverse.solvers.dense.tree import search as advance
from obverse.solvers.model import (
    DENSE_CELLS,
    Constraints,
    Result,
    SolveOptions,
    Status,
    least_gain,
    once_per_model,
)

HARMLESS = re.compile("(?!)")
# The kernel counts its work in multiplications, and does about this many in a millisecond.
_PER_UNIT = 5e6


def load() -> None:
    """Load the compiled search. The first time on a machine, this compiles it."""
    zero = np.zeros(1)
    lp = new_lp(csr_array((0, 1)), zero, zero, zero, 1.0, (zero, zero))
    advance(lp, new_tree(zero > 0, zero, 0, 0), 0.0)


def solve(model: Constraints, column_costs: Vector, budget: Budget, search: SolveOptions) -> Result:
    """Look for points that cost less than the start. With no start, HiGHS finds one to prove."""
    for option in budget.solver.options:
        raise InputError(f"The dense search has no option '{option}', nor any other.")
    if model.cells > DENSE_CELLS:
        raise InputError(
            f"The dense search takes up to {DENSE_CELLS:,} rows times columns, and this model has "
            f"{model.cells:,}. Name another solver, or none."
        )
    if search.start is not None:
        return _improve(model, column_costs, budget, search)
    first = replace(highs.solve(model, column_costs, budget, search), solver="highs")
    if first.status != "optimal" or search.strict:
        return first
    proof = _improve(model, column_costs, budget, replace(search, start=first.x))
    return proof if proof.status == "optimal" else first


@once_per_model
def _with_unit_rows(model: Constraints) -> Constraints:
    return model.scaling_rows(np.exp2(-np.ceil(np.log2(model.row_sizes))))


def _enclosure(model: Constraints, column_costs: Vector, value: float) -> tuple[Vector, Vector]:
    """Return a box around the feasible points that cost at most `value`, finite where it can be."""
    if np.isfinite(model.upper - model.lower).all():
        return model.lower, model.upper
    lower, upper = implied_bounds(model)
    priced = np.flatnonzero(column_costs)
    cheap_end = np.where(column_costs > 0, lower, upper)[priced]
    if not np.isfinite(cheap_end).all():
        return lower, upper
    least = column_costs[priced] * cheap_end
    room = value - least.sum() + MODEL_ROUNDING * (abs(value) + np.abs(least).sum())
    dear_end = np.zeros(len(column_costs))
    dear_end[priced] = cheap_end + room / column_costs[priced]
    return (
        np.where(column_costs < 0, np.maximum(lower, dear_end), lower),
        np.where(column_costs > 0, np.minimum(upper, dear_end), upper),
    )


def _improve(
    model: Constraints, column_costs: Vector, budget: Budget, search: SolveOptions
) -> Result:
    start, rows = search.start, _with_unit_rows(model)
    assert start is not None
    deadline = time.monotonic() + budget.seconds()
    lower, upper = np.r_[model.lower, rows.row_lower], np.r_[model.upper, rows.row_upper]
    limits = np.abs(np.r_[lower, upper, start])
    value, gain = float(column_costs @ start), least_gain(column_costs, start, SAFE_GAIN)
    far = 1e3 * (1 + limits[limits < np.inf].max())
    lp = new_lp(
        rows.A, column_costs, lower, upper, far, _enclosure(model, column_costs, value + 20 * gain)
    )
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
        return Result("optimal", x, state["cutoff"] + OBJECTIVE_TOLERANCE, work)
    return Result(
        "failed" if progress == FAILED else status, x, min(state["root_bound"], value), work
    )
