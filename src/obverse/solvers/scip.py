"""SCIP, through PySCIPOpt."""

import math
import re
from itertools import pairwise
from typing import Any

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.tolerances import STRICT_FEASIBILITY
from obverse.runtime.extras import require
from obverse.runtime.watchdog import interrupting
from obverse.solvers.model import Constraints, Result, SolveOptions, Status

scip = require("pyscipopt", "scip")

# Scaling the objective to whole numbers would round it, and Ctrl-C is not SCIP's to take.
_ALWAYS = {"misc/scaleobj": False, "misc/catchctrlc": False, "limits/gap": 0, "limits/absgap": 0}
_STRICT = {"numerics/feastol": 10 * STRICT_FEASIBILITY}
HARMLESS = re.compile(
    r"(limits|heuristics|branching|nodeselection|randomization|parallel|display|timing)/.+"
    r"|(presolving|separating|propagating)/(\w+/)?(max\w+|freq|priority)|lp/threads"
)
_STATUSES: dict[str, Status] = {
    "optimal": "optimal",
    "gaplimit": "early",
    "primallimit": "early",
    "totalnodelimit": "early",
    "nodelimit": "early",
    "sollimit": "early",
    "infeasible": "infeasible",
    "unbounded": "unbounded",
    "inforunbd": "unbounded",
    "timelimit": "time",
    "userinterrupt": "time",
}


def solve(
    model: Constraints, column_costs: Vector, budget: Budget, options: SolveOptions
) -> Result:
    solver = scip.Model()
    solver.hideOutput()
    variables = _load(solver, model, column_costs)
    _set_options(solver, model, budget, options)
    if options.start is not None and model.integer.any():
        start = solver.createSol()
        for variable, value in zip(variables, options.start.tolist(), strict=True):
            solver.setSolVal(start, variable, value)
        solver.addSol(start)
    try:
        with interrupting(budget.cancel.is_set, solver.interruptSolve):
            solver.optimizeNogil()
    except Exception:  # PySCIPOpt raises nothing narrower when the LP solver fails.
        return Result("failed")
    status = _STATUSES.get(solver.getStatus(), "failed")
    began = solver.getStage() >= scip.SCIP_STAGE.PRESOLVED
    work = options.work(model, solver.getNLPIterations() if began else 0)
    if status in ("infeasible", "unbounded", "failed"):
        return Result(status, work=work)
    best = solver.getBestSol() if solver.getNSols() else None
    x = None if best is None else np.array([best[variable] for variable in variables])
    bound = solver.getDualbound()
    return Result(status, x, bound if abs(bound) < solver.infinity() else -math.inf, work)


def _load(solver: Any, model: Constraints, column_costs: Vector) -> list[Any]:
    def limits(values: Vector) -> list[float | None]:
        return [value if math.isfinite(value) else None for value in values.tolist()]

    columns = (
        model.integer.tolist(),
        limits(model.lower),
        limits(model.upper),
        column_costs.tolist(),
    )
    variables = [
        solver.addVar(vtype="CI"[whole], lb=low, ub=high, obj=price)
        for whole, low, high, price in zip(*columns, strict=True)
    ]
    terms = [scip.scip.Term(variable) for variable in variables]
    entries = [terms[j] for j in model.A.indices.tolist()], model.A.data.tolist()
    rows = pairwise(model.A.indptr.tolist()), limits(model.row_lower), limits(model.row_upper)
    for (first, end), low, high in zip(*rows, strict=True):
        if low is not None or high is not None:
            total = scip.Expr(dict(zip(*(part[first:end] for part in entries), strict=True)))
            solver.addCons(scip.ExprCons(total, low, high))
    return variables


def _set_options(solver: Any, model: Constraints, budget: Budget, options: SolveOptions) -> None:
    settings: dict[str, Any] = _ALWAYS | {"limits/time": min(budget.seconds(), 1e20)}
    if options.strict:
        settings |= _STRICT
    if options.lean:
        solver.setPresolve(scip.SCIP_PARAMSETTING.FAST)
        solver.setSeparating(scip.SCIP_PARAMSETTING.FAST)
    if options.is_proof and model.integer.any():
        # The start is usually optimal already, so looking for good solutions is wasted work.
        solver.setHeuristics(scip.SCIP_PARAMSETTING.OFF)
        settings |= {"limits/primal": options.target} if options.target > -math.inf else {}
    if options.work_limit < math.inf:
        settings["limits/totalnodes"] = options.node_limit(model)
    solver.setParams(settings)
    for name, value in budget.solver.options.items():
        try:
            solver.setParam(name, value)
        except LookupError, TypeError, ValueError, AttributeError:
            raise InputError(f"SCIP has no option '{name}' that takes {value!r}.") from None
