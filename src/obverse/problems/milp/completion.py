"""Decisions of which only some values are known, and the ways to fill in the others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from obverse.core.arrays import Mask, Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.plan import Response
from obverse.core.solver import Solver
from obverse.core.tolerances import FEASIBILITY, VERTEX_ERROR
from obverse.problems.milp.points import MilpPlan
from obverse.problems.milp.solve import solve_from_nothing
from obverse.problems.milp.terms import Terms
from obverse.solvers.bounds import lone_rows_as_bounds
from obverse.solvers.model import Constraints

# The pull towards 0 on variables that the model's objective ignores, beside its least cost.
_FAINT = 1e-3
# A first completion is only a guess, so its search ends after about this many milliseconds' work.
FIRST_WORK = 500.0
_OUT_OF_TIME = "Time ran out before the decision's unknown variables were filled in. Allow more."


@dataclass(frozen=True, eq=False)
class Partial:
    """A decision for a `Milp` in which some values are not known. A solve fills them in.

    `values` is an array, or values by variable name. None and NaN are unknown, and so is a
    variable that is left out, which in a plain decision would be 0.
    """

    values: Any


@dataclass(slots=True)
class CompletedPlan(MilpPlan):
    """One of the feasible decisions that differ only in the `unknown` variables."""

    unknown: Mask
    # For a model with more than linear rows, what makes a search of its own like `Completions`.
    completions: Callable[[Budget], Any] | None = None


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, Real) and value != value)


class Completions:
    """The feasible values of some variables, with the others held as they are in `x`.

    A slack is usually alone in its rows, which makes them mere bounds and needs no solver. With no
    `budget`, the limits are those of the command that is running.
    """

    def __init__(
        self, model: Constraints, x: Vector, unknown: Mask, budget: Budget | None = None
    ) -> None:
        self._x, self._unknown, self._budget = x, unknown, budget or Budget.starting_now()
        # Whether a limit ended the latest search.
        self.is_cut_short = False
        A, used = model.A[:, unknown], model.A @ np.where(unknown, 0, x)
        limits = model.row_lower - used, model.row_upper - used
        box = model.lower[unknown], model.upper[unknown]
        rest = lone_rows_as_bounds(Constraints(A, *limits, *box, model.integer[unknown]))
        lower, upper = rest.lower, rest.upper
        self._is_empty = (lower - upper > VERTEX_ERROR * (1 + np.abs(lower))).any()
        joint = np.flatnonzero(np.diff(A.indptr) > 1)
        limits = rest.row_lower[joint], rest.row_upper[joint]
        self._rest = Constraints(A[joint], *limits, np.minimum(lower, upper), upper, rest.integer)

    def best(self, costs: Vector, work_limit: float = np.inf) -> Vector | None:
        """Return the cheapest found, or None if there is none or the cost can fall without end."""
        rest, costs = self._rest, costs[self._unknown]
        if self._is_empty:
            return None
        if rest.A.shape[0]:
            budget = self._budget.for_one_solve()
            found = _minimised(rest, costs, budget, work_limit)
            self.is_cut_short = found.status == "unproved" and budget.expired
            if found.plan is None:
                return None
            values = found.plan.decision
        else:
            idle = np.clip(0, rest.lower, rest.upper)
            values = np.select([costs > 0, costs < 0], [rest.lower, rest.upper], idle)
        x = self._x.copy()
        x[self._unknown] = values + 0.0
        return x if np.isfinite(x).all() else None


def best_completion(
    terms: Terms,
    features: csr_array,
    plan: CompletedPlan,
    cost: Vector,
    budget: Budget,
    known: CompletedPlan | None = None,
) -> CompletedPlan:
    """Return the completion of least `cost . features`: `plan`, unless another is cheaper.

    If time runs out, it is the best of those found and the `known` one.
    """
    completions = _completions_of(terms.model, plan, budget)
    found = completions.best(terms.column_costs(cost)[0])
    for x in (known.decision if known and completions.is_cut_short else None, found):
        if x is not None and _is_cheaper(terms, plan, x, cost):
            plan = replace(plan, decision=x, features=features @ x)
    return plan


def cheapest_signs(
    terms: Terms, plan: CompletedPlan, budget: Budget
) -> Iterator[tuple[int, float]]:
    """Yield each feature that completions change, with 1 if `plan` has it least, -1 most, or 0.

    A feature is taken to change unless that is ruled out in time.
    """
    completions, features = _completions_of(terms.model, plan, budget), terms.matrix
    for feature in np.flatnonzero(abs(features) @ plan.unknown).tolist():
        row = features[[feature]]
        can_fall, can_rise = (
            (x := completions.best(way * row.toarray()[0])) is None
            or completions.is_cut_short
            or _is_cheaper(terms, plan, x, way * (np.arange(features.shape[0]) == feature))
            for way in (1.0, -1.0)
        )
        if can_fall or can_rise:
            yield feature, float(can_rise) - float(can_fall)


def _completions_of(model: Constraints, plan: CompletedPlan, budget: Budget) -> Completions:
    if plan.completions is not None:
        return plan.completions(budget)
    return Completions(model.containing(plan.decision), plan.decision, plan.unknown, budget)


def _minimised(model: Constraints, costs: Vector, budget: Budget, work_limit: float) -> Response:
    # The user's solver options could spoil a proof that a completion is the best.
    budget = replace(budget, solver=Solver())
    objective = csr_array(costs[None]), np.ones(1)
    return solve_from_nothing(model, *objective, budget, work_limit=work_limit)


def _is_cheaper(terms: Terms, plan: CompletedPlan, x: Vector, cost: Vector) -> bool:
    if np.array_equal(x, plan.decision):
        return False
    change, error = terms.change(plan, x[None])
    return bool(change[0] @ cost < -(error[0] @ np.abs(cost)))


def first_completion(model: Constraints, given: Vector, own_costs: Vector) -> Vector:
    """Fill in each NaN as the model's own objective would, or else with as little as will do.

    If nothing is feasible, the result is among those that break the rows least.
    """
    unknown = np.isnan(given)
    x = np.where(unknown, 0, given)
    x = np.where(model.integer & (np.abs(x - np.rint(x)) < 10 * FEASIBILITY), np.rint(x), x)
    shrink = np.where(model.upper <= 0, -1.0, 1.0)
    faint = _FAINT * np.abs(own_costs[own_costs != 0]).min(initial=1.0)
    own = np.where(own_costs != 0, own_costs, faint * shrink)

    def preferred(model: Constraints) -> Vector | None:
        completions = Completions(model, x, unknown)
        # With no costs, a search ends at the first point that it finds.
        for costs, work_limit in ((own, FIRST_WORK), (shrink, FIRST_WORK), (0 * own, np.inf)):
            if (point := completions.best(costs, work_limit)) is not None:
                return point
        if completions.is_cut_short:
            raise InputError(_OUT_OF_TIME)
        return None

    if (feasible := preferred(model)) is not None:
        return feasible
    nearest = _least_broken(model, x, unknown)
    return nearest if (tidy := preferred(model.containing(nearest))) is None else tidy


def _least_broken(model: Constraints, x: Vector, unknown: Mask) -> Vector:
    """Minimise the sum of the rows' violations, each measured in its largest coefficient."""
    stretch = diags_array(model.row_sizes)
    extra = np.zeros(2 * len(model.row_sizes))
    held = model.fixing(~unknown, x)
    elastic = replace(
        held,
        A=csr_array(hstack([model.A, stretch, -stretch])),
        lower=np.append(held.lower, extra),
        upper=np.append(held.upper, extra + np.inf),
        integer=np.append(held.integer, extra != 0),
    )
    budget = Budget.starting_now().for_one_solve()
    plan = _minimised(elastic, np.append(0 * x, extra + 1), budget, 10 * FIRST_WORK).plan
    if plan is None and budget.expired:
        raise InputError(_OUT_OF_TIME)
    if plan is None:
        raise InputError("The solver found no values for the decision's unknown variables.")
    return np.where(unknown, plan.decision[: len(x)], x)
