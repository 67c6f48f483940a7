"""HiGHS, embedded through highspy."""

import math
import threading
from dataclasses import replace
from functools import partial
from typing import Any

import highspy
import numpy as np

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.runtime.workers import on_own_thread
from obverse.solvers.model import COLD, Constraints, Result, SolveOptions, Status

# The default gaps, 1e-4 relative and 1e-6 absolute, prove nothing exact.
_ALWAYS = {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0, "mip_abs_gap": 0.0}
_STRICT = {"mip_feasibility_tolerance": 1e-9, "primal_feasibility_tolerance": 1e-9}
# The start is usually optimal already, so looking for good solutions is wasted work.
_WITH_START = {
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_find_analytic_centre": False,
    "mip_root_presolve_only": True,
    "mip_pool_soft_limit": 1,
    "mip_pool_age_limit": 5,
}
_LEAN = {"presolve": "off", "mip_pscost_minreliable": 0, "mip_detect_symmetry": False}

_MODEL_STATUS = highspy.HighsModelStatus
_STATUSES: dict[Any, Status] = {
    _MODEL_STATUS.kOptimal: "optimal",
    _MODEL_STATUS.kInfeasible: "infeasible",
    _MODEL_STATUS.kUnbounded: "unbounded",
    _MODEL_STATUS.kUnboundedOrInfeasible: "unbounded",
    _MODEL_STATUS.kObjectiveTarget: "early",
    _MODEL_STATUS.kSolutionLimit: "early",
    _MODEL_STATUS.kTimeLimit: "time",
    _MODEL_STATUS.kInterrupt: "time",
    _MODEL_STATUS.kHighsInterrupt: "time",
}
_FEASIBLE = 2
_CALLBACK = highspy.cb.HighsCallbackType


def solve(model: Constraints, cost: Vector, budget: Budget, search: SolveOptions = COLD) -> Result:
    """Minimise `cost . x`. Costs should be scaled so that the objective tolerance is negligible."""
    # HiGHS fixes its number of threads for each thread that calls it, at the first call. On the
    # user's thread, their own use of HiGHS and ours would make each other fail.
    return on_own_thread(partial(_solve, model, cost, search), budget)


def _solve(model: Constraints, cost: Vector, search: SolveOptions, budget: Budget) -> Result:
    is_mip = bool(model.integer.any())
    highs = highspy._core._Highs()
    for name, value in _options(model, budget, search).items():
        highs.setOptionValue(name, value)
    for name, value in budget.solver.options.items():
        if highs.setOptionValue(name, value) == highspy.HighsStatus.kError:
            raise InputError(f"HiGHS has no option '{name}' that takes {value!r}.")
    if _load(highs, model, cost) == highspy.HighsStatus.kError:
        return Result("failed")
    if search.start is not None and is_mip:
        start = highspy.HighsSolution()
        start.col_value = search.start
        highs.setSolution(start)
    _heed(highs, budget.cancel, is_mip)
    highs.run()
    result = _result(highs, model, search, is_mip)
    if budget.solver.options and is_mip and result.status == "optimal":
        # The user's own gap may have ended the search.
        return replace(result, bound=min(result.bound, highs.getInfo().mip_dual_bound))
    return result


def _options(model: Constraints, budget: Budget, search: SolveOptions) -> dict[str, Any]:
    options: dict[str, Any] = _ALWAYS | {"time_limit": budget.seconds()}
    if search.strict:
        options |= _STRICT
    if search.lean:
        options |= _LEAN
    if search.start is not None and model.integer.any():
        options |= _WITH_START | {"objective_target": search.target}
    if search.work_limit < math.inf:
        options["mip_max_nodes"] = search.node_limit(model)
    return options


def _load(highs: Any, model: Constraints, cost: Vector) -> Any:
    model = model.without_tiny_rows
    A = model.A
    return highs.passModel(
        A.shape[1],
        A.shape[0],
        A.nnz,
        int(highspy.MatrixFormat.kRowwise),
        int(highspy.ObjSense.kMinimize),
        0.0,
        cost,
        model.lower,
        model.upper,
        model.row_lower,
        model.row_upper,
        A.indptr,
        A.indices,
        A.data,
        model.integer.astype(np.int32),
    )


def _heed(highs: Any, cancel: threading.Event, is_mip: bool) -> None:
    def poll(_kind: int, _message: str, _output: Any, reply: Any, _data: Any) -> None:
        if cancel.is_set():
            reply.user_interrupt = True

    highs.setCallback(poll, None)
    highs.startCallback(
        _CALLBACK.kCallbackMipInterrupt if is_mip else _CALLBACK.kCallbackSimplexInterrupt
    )


def _result(highs: Any, model: Constraints, search: SolveOptions, is_mip: bool) -> Result:
    status = _STATUSES.get(highs.getModelStatus(), "failed")
    info = highs.getInfo()
    work = search.work(model, max(info.simplex_iteration_count, 0))
    if status in ("infeasible", "unbounded", "failed"):
        return Result(status, work=work)
    found = status == "optimal" or info.primal_solution_status == _FEASIBLE
    x = np.array(highs.getSolution().col_value) if found else None
    if status == "optimal":
        reduced_costs = None if is_mip else np.array(highs.getSolution().col_dual)
        return Result(status, x, info.objective_function_value, work, reduced_costs)
    return Result(status, x, info.mip_dual_bound if is_mip and info.valid else -math.inf, work)
