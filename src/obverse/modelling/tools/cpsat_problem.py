"""CP-SAT models that are not linear, solved by CP-SAT.

Its objective must have whole coefficients, and rounded ones can take the wrong side of a near-tie.
So scale the costs by a power of two, and split them exactly into whole numbers q and a rest r.
Once x* minimises q . x, any truly cheaper x has

    0 <= q . (x - x*) <= max r . (x* - x) =: room,

with the maximum taken over the variables' bounds. If that is too small to matter, x* is proved.
Otherwise q . (x - x*) becomes a new variable from 0 to the room. That variable plus r . x is the
same objective in far smaller numbers, which are scaled and split in their turn.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.tolerances import ROUNDOFF
from obverse.modelling.native import NativeProblem, NativeResult, Request, broken
from obverse.problems.milp import BaseMilp
from obverse.problems.milp.objective import ScaledObjective
from obverse.problems.milp.points import MilpPlan
from obverse.runtime.watchdog import interrupting

# The objective stays below 2 to this power, so that floats hold each of its values exactly.
_OBJECTIVE_BITS = 48


class CpSatProblem(NativeProblem):
    """`labels` name the constraints, in order."""

    solver = "cp-sat"

    def __init__(self, linear: BaseMilp, text: str, labels: Sequence[str]) -> None:
        super().__init__(linear, text)
        self._labels = labels

    def checked(self, plan: MilpPlan) -> MilpPlan:
        model = self._model()
        values = list(map(int, plan.decision))
        names = self.linear.variable_names
        for variable, value, name in zip(model.proto.variables, values, names, strict=False):
            ends = list(variable.domain)
            spans = list(zip(ends[::2], ends[1::2], strict=True))
            if not any(low <= value <= high for low, high in spans):
                raise InputError(f"The decision sets '{name}' to {value}, a gap in its domain.")
            variable.domain.clear()
            variable.domain.extend([value, value])
        for literal in model.proto.assumptions:
            if values[max(literal, ~literal)] != (literal >= 0):
                raise broken(f"the assumption on '{names[max(literal, ~literal)]}'")
        count = len(self._labels)
        if _fails(model, count):
            first = bisect_left(range(count), True, key=lambda last: _fails(model, last + 1))
            raise broken(self._labels[first])
        return plan

    def search(self, request: Request, budget: Budget) -> NativeResult:
        model, terms = self._model(), self.linear.terms
        count = len(model.proto.variables)
        costs = terms.column_costs(request.cost)[0][:count]
        lower, upper = self.linear.lower[:count], self.linear.upper[:count]
        unit = ScaledObjective(terms, request.cost, request.precision).unit
        hint = None if request.start is None else request.start[:count]
        found, total_scale, work = NativeResult("unproved"), 1.0, 1.0
        while not budget.is_over():
            scale = _scale(costs, np.maximum(np.abs(lower), np.abs(upper)))
            if found.x is not None and scale < 2:
                break  # domains this wide leave no digits for the weights
            total_scale *= scale
            whole = np.rint(costs * scale)
            rest = costs * scale - whole
            _aim(model, whole, hint)
            solver = _solver()
            watch = _Watch(lambda point: request.enough(self.padded(point[:count])))
            with interrupting(budget.is_over, solver.stop_search):
                status = _solve(solver, model, watch)
            work += 1e3 * solver.deterministic_time
            if status == cp_model.INFEASIBLE and found.x is None:
                return NativeResult("infeasible", work=work)
            if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
                break
            if watch.point is not None:
                return NativeResult("unproved", self.padded(watch.point[:count]), work=work)
            point = _point(solver.response_proto)
            room = float(np.maximum(rest * (point - lower), rest * (point - upper)).sum())
            room *= 1 + 1e-9  # for the rounding of that sum
            unseen = (
                0 if status == cp_model.OPTIMAL else whole @ point - solver.best_objective_bound
            )
            gap = float(room + unseen) / total_scale
            if gap < found.gap:
                found = NativeResult("unproved", self.padded(point[:count]), gap)
            if status != cp_model.OPTIMAL:
                break
            if gap <= request.precision * unit:
                return NativeResult("optimal", found.x, 0.0, max(gap / unit, ROUNDOFF), work)
            _add_excess(model, whole, point, math.floor(room))
            costs, hint = np.append(rest, 1.0 * (room >= 1)), np.append(point, 0)
            lower, upper = np.append(lower, 0), np.append(upper, math.floor(room))
        return replace(found, work=work)

    def _model(self) -> Any:
        model = cp_model.CpModel()
        model.proto.parse_text_format(self.text)
        return model


class _Watch(cp_model.CpSolverSolutionCallback):
    """Stops the search at the first point that is enough, and keeps it."""

    def __init__(self, enough: Callable[[Vector], bool]) -> None:
        super().__init__()
        self._enough = enough
        self.point: Vector | None = None

    def on_solution_callback(self) -> None:
        if self.point is None and self._enough(point := _point(self.response_proto)):
            self.point = point
            self.stop_search()


def _point(response: Any) -> Vector:
    return np.array(list(response.solution), dtype=float)


def _scale(costs: Vector, reach: Vector) -> float:
    """Return the largest power of two that keeps the objective within its bits."""
    largest = float(np.abs(costs) @ reach)
    return 2.0 ** min(_OBJECTIVE_BITS - math.frexp(largest)[1], 200)


def _aim(model: Any, whole: Vector, hint: Vector | None) -> None:
    model.clear_objective()
    model.clear_hints()
    if whole.any():
        model.proto.objective.vars.extend(np.flatnonzero(whole).tolist())
        model.proto.objective.coeffs.extend(list(map(int, whole[whole != 0])))
    if hint is not None:
        model.proto.solution_hint.vars.extend(list(range(len(hint))))
        model.proto.solution_hint.values.extend(list(map(int, hint)))


def _add_excess(model: Any, whole: Vector, best: Vector, room: int) -> None:
    """Add a variable, up to `room`, that is at least the excess of `whole . x` over its least."""
    excess = model.new_int_var(0, room, "")
    row = model.proto.constraints.add().linear
    row.vars.extend([*np.flatnonzero(whole).tolist(), excess.index])
    row.coeffs.extend([*map(int, whole[whole != 0]), -1])
    row.domain.extend([cp_model.INT_MIN, int(whole @ best)])


def _solver() -> Any:
    solver = cp_model.CpSolver()
    parameters = solver.parameters
    parameters.num_workers = 1  # several would race, and so not repeat
    parameters.absolute_gap_limit = parameters.relative_gap_limit = 0
    parameters.catch_sigint_signal = False
    return solver


def _solve(solver: Any, model: Any, watch: _Watch | None = None) -> Any:
    status = solver.solve(model, watch)
    if status == cp_model.MODEL_INVALID:
        raise InputError(f"CP-SAT refuses the model: {model.validate()}")
    return status


def _fails(fixed: Any, count: int) -> bool:
    """Return whether a model with fixed variables breaks one of its first `count` constraints."""
    model = cp_model.CpModel()
    for variable in fixed.proto.variables:
        model.proto.variables.append(variable)
    for index in range(count):
        model.proto.constraints.append(fixed.proto.constraints[index])
    return bool(_solve(_solver(), model) == cp_model.INFEASIBLE)
