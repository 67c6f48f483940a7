"""Gurobi, through gurobipy."""

import math
import re
import threading
from dataclasses import replace
from typing import Any

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.tolerances import GUROBI_BOUND, STRICT_FEASIBILITY
from obverse.runtime.extras import require
from obverse.runtime.watchdog import interrupting
from obverse.solvers.model import Constraints, Result, SolveOptions, Status

gurobi = require("gurobipy", "gurobi")
GRB = gurobi.GRB

_ALWAYS = {"Threads": 1, "MIPGap": 0.0, "MIPGapAbs": 0.0}
_STRICT = {
    "FeasibilityTol": STRICT_FEASIBILITY,
    "IntFeasTol": STRICT_FEASIBILITY,
    "IntegralityFocus": 1,
}
HARMLESS = re.compile(
    r"Threads|Seed|Method|Presolve|MIPGap(Abs)?|MIPFocus|Heuristics|NoRelHeur\w+|\w*Cuts|Symmetry"
    r"|VarBranch|NumericFocus|IntegralityFocus|(Time|Work|Node|Solution|Mem|SoftMem)Limit"
    r"|Nodefile\w+|OutputFlag|Log\w+",
    re.IGNORECASE,
)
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


def solve(
    model: Constraints, column_costs: Vector, budget: Budget, options: SolveOptions
) -> Result:
    with gurobi.Model(env=environment()) as solver:
        x, is_mip = _load(solver, model, column_costs), bool(model.integer.any())
        offset = 0.0
        if options.start is not None and is_mip:
            x.Start = options.start
            # Gurobi's bound is good only to a share of the objective, so make that near 0.
            offset = float(column_costs @ options.start)
            solver.ObjCon, options = -offset, replace(options, target=options.target - offset)
        _set_options(solver, model, budget, options)
        try:
            with interrupting(budget.cancel.is_set, solver.terminate):
                solver.optimize()
        except gurobi.GurobiError as error:
            raise InputError(f"Gurobi refuses the model: {error}") from None
        status, work = _STATUSES.get(solver.Status, "failed"), options.work(model, solver.IterCount)
        if status in ("infeasible", "unbounded", "failed"):
            return Result(status, work=work)
        bound = solver.ObjBound if is_mip else solver.ObjVal if status == "optimal" else -math.inf
        point = np.array(x.X) if solver.SolCount else None
        if abs(bound) >= GRB.INFINITY:
            return Result(status, point, work=work)
        return Result(status, point, offset + bound - is_mip * GUROBI_BOUND * abs(bound), work)


def _load(solver: Any, model: Constraints, column_costs: Vector) -> Any:
    kinds = np.where(model.integer, GRB.INTEGER, GRB.CONTINUOUS)
    x = solver.addMVar(
        len(column_costs), lb=model.lower, ub=model.upper, obj=column_costs, vtype=kinds
    )
    equal = model.row_lower == model.row_upper
    for sense, limits, rows in (
        ("=", model.row_lower, equal),
        (">", model.row_lower, ~equal & np.isfinite(model.row_lower)),
        ("<", model.row_upper, ~equal & np.isfinite(model.row_upper)),
    ):
        if rows.any():
            solver.addMConstr(model.A[rows], x, sense, limits[rows])
    return x


def _set_options(solver: Any, model: Constraints, budget: Budget, options: SolveOptions) -> None:
    settings: dict[str, Any] = _ALWAYS | {"TimeLimit": budget.seconds()}
    if options.strict:
        settings |= _STRICT
    if options.lean:
        settings |= {"Presolve": 1, "Cuts": 1}
    if options.is_proof and model.integer.any():
        # The start is usually optimal already, so looking for good solutions is wasted work.
        settings |= {"Heuristics": 0.0, "BestObjStop": options.target}
    if options.work_limit < math.inf:
        settings["NodeLimit"] = options.node_limit(model)
    for name, value in (settings | dict(budget.solver.options)).items():
        try:
            solver.setParam(name, value)
        except gurobi.GurobiError, TypeError, ValueError:
            raise InputError(f"Gurobi has no option '{name}' that takes {value!r}.") from None
