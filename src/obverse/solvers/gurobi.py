"""Gurobi, through gurobipy."""

import math
import threading
from typing import Any

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.extras import require
from obverse.runtime.watchdog import interrupting
from obverse.solvers.model import Constraints, Result, SolveOptions, Status

gurobi = require("gurobipy", "gurobi")
GRB = gurobi.GRB

_ALWAYS = {"Threads": 1, "MIPGap": 0.0, "MIPGapAbs": 0.0}
_STRICT = {"FeasibilityTol": 1e-9, "IntFeasTol": 1e-9, "IntegralityFocus": 1}
_STATUSES: dict[int, Status] = {
    GRB.OPTIMAL: "optimal",
    GRB.INFEASIBLE: "infeasible",
    GRB.UNBOUNDED: "unbounded",
    GRB.INF_OR_UNBD: "unbounded",
    GRB.USER_OBJ_LIMIT: "early",
    GRB.NODE_LIMIT: "early",
    GRB.SOLUTION_LIMIT: "early",
    GRB.WORK_LIMIT: "early",
    GRB.TIME_LIMIT: "time",
    GRB.INTERRUPTED: "time",
}
_THREAD = threading.local()


def environment() -> Any:
    """Return this thread's own silent environment, since threads must not share one."""
    if not hasattr(_THREAD, "environment"):
        try:
            _THREAD.environment = gurobi.Env(params={"OutputFlag": 0})
        except gurobi.GurobiError as error:
            raise InputError(f"Gurobi cannot start: {error}") from None
    return _THREAD.environment


def solve(model: Constraints, cost: Vector, budget: Budget, search: SolveOptions) -> Result:
    with gurobi.Model(env=environment()) as solver:
        x, is_mip = _load(solver, model.without_tiny_rows, cost), bool(model.integer.any())
        if search.start is not None and is_mip:
            x.Start = search.start
        _set_options(solver, model, budget, search)
        try:
            with interrupting(budget.cancel.is_set, solver.terminate):
                solver.optimize()
        except gurobi.GurobiError as error:
            raise InputError(f"Gurobi refuses the model: {error}") from None
        status, work = _STATUSES.get(solver.Status, "failed"), search.work(model, solver.IterCount)
        if status in ("infeasible", "unbounded", "failed"):
            return Result(status, work=work)
        bound = solver.ObjBound if is_mip else solver.ObjVal if status == "optimal" else -math.inf
        point = np.array(x.X) if solver.SolCount else None
        return Result(status, point, bound if abs(bound) < GRB.INFINITY else -math.inf, work)


def _load(solver: Any, model: Constraints, cost: Vector) -> Any:
    kinds = np.where(model.integer, GRB.INTEGER, GRB.CONTINUOUS)
    x = solver.addMVar(len(cost), lb=model.lower, ub=model.upper, obj=cost, vtype=kinds)
    equal = model.row_lower == model.row_upper
    for sense, limits, rows in (
        ("=", model.row_lower, equal),
        (">", model.row_lower, ~equal & np.isfinite(model.row_lower)),
        ("<", model.row_upper, ~equal & np.isfinite(model.row_upper)),
    ):
        if rows.any():
            solver.addMConstr(model.A[rows], x, sense, limits[rows])
    return x


def _set_options(solver: Any, model: Constraints, budget: Budget, search: SolveOptions) -> None:
    options: dict[str, Any] = _ALWAYS | {"TimeLimit": budget.seconds()}
    if search.strict:
        options |= _STRICT
    if search.lean:
        options |= {"Presolve": 1, "Cuts": 1}
    if search.start is not None and model.integer.any():
        # The start is usually optimal already, so looking for good solutions is wasted work.
        options |= {"Heuristics": 0.0, "BestObjStop": search.target}
    if search.work_limit < math.inf:
        options["NodeLimit"] = search.node_limit(model)
    for name, value in (options | dict(budget.solver.options)).items():
        try:
            solver.setParam(name, value)
        except (gurobi.GurobiError, TypeError, ValueError):
            raise InputError(f"Gurobi has no option '{name}' that takes {value!r}.") from None
