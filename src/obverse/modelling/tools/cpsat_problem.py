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
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import batched
from typing import Any, cast

import numpy as np
from ortools.sat.python import cp_model

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.tolerances import INTEGRALITY, ROUNDOFF
from obverse.modelling.linear import ModelMilp
from obverse.modelling.native import NativeProblem, NativeResult, Request, broken
from obverse.problems.milp import BaseMilp
from obverse.problems.milp.completion import FIRST_WORK, CompletedPlan
from obverse.problems.milp.objective import ScaledObjective
from obverse.problems.milp.points import MilpPlan
from obverse.runtime.watchdog import interrupting

# The objective stays below 2 to this power, so that floats hold each of its values exactly.
_OBJECTIVE_BITS = 48


class CpSatProblem(NativeProblem):
    """`labels` name the constraints, in order."""

    solver = "cp-sat"

    def __init__(self, linear: ModelMilp, text: str, labels: Sequence[str]) -> None:
        super().__init__(linear, text)
        self._labels = labels

    def checked(self, plan: MilpPlan) -> MilpPlan:
        self._check(self.holding(plan.decision), Budget())
        return plan

    def completed(self, given: Vector, budget: Budget) -> CompletedPlan:
        unknown = np.isnan(given)
        for j in np.flatnonzero(np.abs(given - np.rint(given)) > INTEGRALITY).tolist():
            name = self.linear.variable_names[j]
            raise InputError(f"The decision sets '{name}' to {given[j]:.12g}, not a whole number.")
        given = np.rint(given)
        search = CpSatCompletions(self, given, budget)
        if (x := search.best(np.zeros(len(given)))) is None:
            self._check(self.holding(given), budget)
            raise InputError("Time ran out before the decision's unknown variables were filled in.")
        small = search.best(np.where(self.linear.upper <= 0, -1.0, 1.0), FIRST_WORK)
        x = x if small is None else small
        searches = partial(CpSatCompletions, self, given)
        return CompletedPlan(x, self.features @ x, np.zeros(len(x)), unknown, searches)

    def holding(self, given: Vector) -> Any:
        """Return the model with each variable fixed at its whole value, unless that is NaN."""
        model, names = self._model(), self.linear.variable_names
        variables = model.proto.variables
        for j in np.flatnonzero(~np.isnan(given[: len(variables)])).tolist():
            value, ends = int(given[j]), list(variables[j].domain)
            if not any(low <= value <= high for low, high in batched(ends, 2, strict=True)):
                place = "a gap in" if ends[0] < value < ends[-1] else "outside"
                raise InputError(f"The decision sets '{names[j]}' to {value}, {place} its domain.")
            _fix(variables[j], value)
        for literal in model.proto.assumptions:
            j, value = max(literal, ~literal), int(literal >= 0)
            if value not in list(variables[j].domain):
                raise broken(f"the assumption on '{names[j]}'")
            _fix(variables[j], value)
        return model

    def _check(self, held: Any, budget: Budget) -> None:
        """Name the first constraint that cannot hold together with those before it."""
        fails, counts = partial(_fails, held, budget), range(1, len(self._labels) + 1)
        if fails(len(counts)):
            raise broken(self._labels[bisect_left(counts, True, key=fails)])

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
            solver.parameters.max_deterministic_time = request.work_limit / 1e3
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


class CpSatCompletions:
    """The feasible values of the variables that are NaN in `given`, searched by CP-SAT."""

    def __init__(self, problem: CpSatProblem, given: Vector, budget: Budget) -> None:
        self._unknown, self._budget = np.isnan(given), budget
        self._held = copy(problem)
        self._held.text = str(problem.holding(given).proto)
        model = problem.linear
        self._box = [np.where(self._unknown, side, given) for side in (model.lower, model.upper)]
        self._latest: Vector | None = None
        # Whether a limit ended the latest search.
        self.is_cut_short = False

    def best(self, costs: Vector, work_limit: float = math.inf) -> Vector | None:
        """Return the cheapest found, or None if none was."""
        (lower, upper), held = self._box, self._held
        total = (costs * self._unknown)[None]
        held.linear = cast(Any, BaseMilp(lower=lower, upper=upper, integer=True, features=total))
        request = Request(np.ones(1), ROUNDOFF, self._latest, work_limit=work_limit)
        found = held.find(request, self._budget)
        self.is_cut_short, self._latest = found.status == "unproved", found.x
        return found.x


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


def _fix(variable: Any, value: int) -> None:
    variable.domain.clear()
    variable.domain.extend([value, value])


def _fails(fixed: Any, budget: Budget, count: int) -> bool:
    """Return whether a model with fixed variables breaks one of its first `count` constraints."""
    model = cp_model.CpModel()
    for variable in fixed.proto.variables:
        model.proto.variables.append(variable)
    for index in range(count):
        model.proto.constraints.append(fixed.proto.constraints[index])
    solver = _solver()
    with interrupting(budget.is_over, solver.stop_search):
        return bool(_solve(solver, model) == cp_model.INFEASIBLE)
