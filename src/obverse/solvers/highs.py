"""HiGHS, embedded through highspy."""

import math
import re
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import highspy
import numpy as np

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.tolerances import STRICT_FEASIBILITY
from obverse.runtime.workers import on_own_thread
from obverse.solvers.model import COLD, Constraints, Result, SolveOptions, Status

# The default gaps, 1e-4 relative and 1e-6 absolute, prove nothing exact.
_ALWAYS = {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0, "mip_abs_gap": 0.0}
_STRICT = {
    # At its own least, HiGHS calls points optimal that are not.
    "mip_feasibility_tolerance": 10 * STRICT_FEASIBILITY,
    "primal_feasibility_tolerance": STRICT_FEASIBILITY,
}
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
_PRIMAL = {"presolve": "off", "simplex_strategy": 4}
_LEAST_PIVOTS, _PIVOTS_EACH = 100, 3
_LEAN = {"presolve": "off", "mip_pscost_minreliable": 0, "mip_detect_symmetry": False}

HARMLESS = re.compile(
    r"threads|parallel|random_seed|presolve|time_limit|output_flag|log_\w+|simplex_strategy"
    r"|mip_(rel_gap|abs_gap|max_\w+|heuristic_\w+|detect_symmetry|allow_restart|pool_\w+)"
)
_THREAD = threading.local()

_MODEL_STATUS = highspy.HighsModelStatus
_STATUSES: dict[Any, Status] = {
    _MODEL_STATUS.kOptimal: "optimal",
    _MODEL_STATUS.kInfeasible: "infeasible",
    _MODEL_STATUS.kUnbounded: "unbounded",
    _MODEL_STATUS.kUnboundedOrInfeasible: "unbounded",
    _MODEL_STATUS.kObjectiveTarget: "early",
    _MODEL_STATUS.kSolutionLimit: "early",
    _MODEL_STATUS.kIterationLimit: "early",
    _MODEL_STATUS.kTimeLimit: "time",
    _MODEL_STATUS.kInterrupt: "time",
    _MODEL_STATUS.kHighsInterrupt: "time",
}
_FEASIBLE = 2
_BASIS_STATUSES = np.array(
    [getattr(highspy.HighsBasisStatus, name) for name in ("kLower", "kUpper", "kBasic")], object
)
_CALLBACK = highspy.cb.HighsCallbackType


def solve(
    model: Constraints, column_costs: Vector, budget: Budget, options: SolveOptions = COLD
) -> Result:
    # HiGHS fixes its number of threads for each thread that calls it, at the first call. On the
    # user's thread, their own use of HiGHS and ours would make each other fail.
    return on_own_thread(partial(_solve, model, column_costs, options), budget)


def _solve(
    model: Constraints, column_costs: Vector, options: SolveOptions, budget: Budget
) -> Result:
    is_mip = bool(model.integer.any())
    highs = loaded(model, column_costs, _options(model, budget, options), budget.solver.options)
    if highs is None:
        return Result("failed")
    if options.start is not None and is_mip:
        start = highspy.HighsSolution()
        start.col_value = options.start
        highs.setSolution(start)
    elif _starts_at_a_vertex(model, options):
        assert options.start is not None
        lacking = set_basis_at(highs, model, options.start) or 0
        highs.setOptionValue("simplex_iteration_limit", _LEAST_PIVOTS + _PIVOTS_EACH * lacking)
    _heed(highs, budget.cancel, is_mip)
    highs.run()
    result = _result(highs, model, options, is_mip)
    if budget.solver.options and is_mip and result.status == "optimal":
        # The user's own gap may have ended the search.
        return replace(result, bound=min(result.bound, highs.getInfo().mip_dual_bound))
    return result


def loaded(
    model: Constraints,
    column_costs: Vector,
    settings: Mapping[str, Any],
    users: Mapping[str, Any] | None = None,
) -> Any:
    """Return HiGHS with the model in it, or None if it could not take the model as it is."""
    highs = highspy._core._Highs()
    for name, value in (_ALWAYS | dict(settings)).items():
        highs.setOptionValue(name, value)
    for name, value in (users or {}).items():
        if highs.setOptionValue(name, value) == highspy.HighsStatus.kError:
            raise InputError(f"HiGHS has no option '{name}' that takes {value!r}.")
    _allow_threads(highs)
    # A warning here means that HiGHS changed the model, as by dropping a small coefficient.
    return highs if _load(highs, model, column_costs) == highspy.HighsStatus.kOk else None


def set_basis_at(highs: Any, model: Constraints, x: Vector) -> int | None:
    """Make basic whatever is off its limits at `x`, and return how many rows HiGHS must add."""
    sizes = np.abs(x), model.magnitudes @ np.abs(x)
    columns = _statuses(x, model.lower, model.upper, sizes[0])
    rows = _statuses(model.A @ x, model.row_lower, model.row_upper, sizes[1])
    basis = highspy.HighsBasis()
    basis.col_status, basis.row_status = (_BASIS_STATUSES[s].tolist() for s in (columns, rows))
    basis.alien = basis.valid = True
    if highs.setBasis(basis) == highspy.HighsStatus.kError:
        return None
    return max(0, int(np.count_nonzero(rows < 2) - np.count_nonzero(columns == 2)))


def _statuses(values: Vector, lower: Vector, upper: Vector, sizes: Vector) -> np.ndarray:
    near = STRICT_FEASIBILITY * (1 + sizes)
    return np.select([values <= lower + near, values >= upper - near], [0, 1], 2)


def _starts_at_a_vertex(model: Constraints, options: SolveOptions) -> bool:
    """A few primal pivots beat the start or prove it. A long way is quicker from nothing."""
    is_lean_proof = options.is_proof and options.lean and not options.strict
    return is_lean_proof and model.is_large and not model.integer.any()


def _allow_threads(highs: Any) -> None:
    """HiGHS fails if it is asked for other threads than when this thread last called it."""
    threads = highs.getOptionValue("threads")[1]
    if getattr(_THREAD, "threads", threads) != threads:
        highspy.Highs.resetGlobalScheduler(True)
    _THREAD.threads = threads


def _options(model: Constraints, budget: Budget, options: SolveOptions) -> dict[str, Any]:
    settings: dict[str, Any] = {"time_limit": budget.seconds()}
    if options.strict:
        settings |= _STRICT
    if options.lean:
        settings |= _LEAN
    if options.is_proof and model.integer.any():
        settings |= _WITH_START | {"objective_target": options.target}
    if _starts_at_a_vertex(model, options):
        settings |= _PRIMAL
    if options.work_limit < math.inf:
        settings["mip_max_nodes"] = options.node_limit(model)
    return settings


def _load(highs: Any, model: Constraints, column_costs: Vector) -> Any:
    A = model.A
    return highs.passModel(
        A.shape[1],
        A.shape[0],
        A.nnz,
        int(highspy.MatrixFormat.kRowwise),
        int(highspy.ObjSense.kMinimize),
        0.0,
        column_costs,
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


def _result(highs: Any, model: Constraints, options: SolveOptions, is_mip: bool) -> Result:
    status = _STATUSES.get(highs.getModelStatus(), "failed")
    info = highs.getInfo()
    work = options.work(model, max(info.simplex_iteration_count, 0))
    if status in ("infeasible", "unbounded", "failed"):
        return Result(status, work=work)
    found = status == "optimal" or info.primal_solution_status == _FEASIBLE
    solution = highs.getSolution()
    x = np.array(solution.col_value) if found else None
    if status == "optimal":
        reduced_costs = None if is_mip or options.is_proof else np.array(solution.col_dual)
        return Result(status, x, info.objective_function_value, work, reduced_costs)
    return Result(status, x, info.mip_dual_bound if is_mip and info.valid else -math.inf, work)
