"""Decisions of which only some values are known, and the ways to fill in the others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from obverse.core.arrays import Mask, Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.tolerances import FEASIBILITY, VERTEX_ERROR
from obverse.problems.milp.points import MilpPlan
from obverse.problems.milp.solve import solve_from_nothing
from obverse.problems.milp.terms import Terms
from obverse.solvers.bounds import lone_rows_as_bounds
from obverse.solvers.model import Constraints

# The pull towards 0 on variables that the model's objective ignores, beside its least cost.
_FAINT = 1e-3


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


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, Real) and value != value)


class Completions:
    """The feasible values of some variables, with the others held as they are in `x`.

    A slack is usually alone in its rows, which makes them mere bounds and needs no solver.
    """

    def __init__(self, model: Constraints, x: Vector, unknown: Mask) -> None:
        self._x, self._unknown = x, unknown
        A, used = model.A[:, unknown], model.A @ np.where(unknown, 0, x)
        limits = model.row_lower - used, model.row_upper - used
        box = model.lower[unknown], model.upper[unknown]
        rest = lone_rows_as_bounds(Constraints(A, *limits, *box, model.integer[unknown]))
        lower, upper = rest.lower, rest.upper
        self._is_empty = (lower - upper > VERTEX_ERROR * (1 + np.abs(lower))).any()
        joint = np.flatnonzero(np.diff(A.indptr) > 1)
        limits = rest.row_lower[joint], rest.row_upper[joint]
        self._rest = Constraints(A[joint], *limits, np.minimum(lower, upper), upper, rest.integer)

    def best(self, costs: Vector) -> Vector | None:
        """Return the cheapest, or None if there is none or the cost can fall without end."""
        rest, costs = self._rest, costs[self._unknown]
        if self._is_empty:
            return None
        if rest.A.shape[0]:
            plan = solve_from_nothing(rest, csr_array(costs[None]), np.ones(1), Budget()).plan
            if plan is None:
                return None
            values = plan.decision
        else:
            idle = np.clip(0, rest.lower, rest.upper)
            values = np.select([costs > 0, costs < 0], [rest.lower, rest.upper], idle)
        x = self._x.copy()
        x[self._unknown] = values + 0.0
        return x if np.isfinite(x).all() else None


def best_completion(
    terms: Terms, features: csr_array, plan: CompletedPlan, cost: Vector
) -> CompletedPlan:
    """Return the completion of least `cost . features`: `plan`, unless another is cheaper."""
    x = _completions_of(terms.model, plan).best(terms.column_costs(cost)[0])
    if x is None or not _is_cheaper(terms, plan, x, cost):
        return plan
    return replace(plan, decision=x, features=features @ x)


def cheapest_signs(terms: Terms, plan: CompletedPlan) -> Iterator[tuple[int, float]]:
    """Yield each feature that completions change, with 1 if `plan` has it least, -1 most, or 0."""
    completions, features = _completions_of(terms.model, plan), terms.matrix
    for feature in np.flatnonzero(abs(features) @ plan.unknown).tolist():
        row = features[[feature]]
        can_fall, can_rise = (
            (x := completions.best(way * row.toarray()[0])) is None
            or _is_cheaper(terms, plan, x, way * (np.arange(features.shape[0]) == feature))
            for way in (1.0, -1.0)
        )
        if can_fall or can_rise:
            yield feature, float(can_rise) - float(can_fall)


def _completions_of(model: Constraints, plan: CompletedPlan) -> Completions:
    return Completions(model.containing(plan.decision), plan.decision, plan.unknown)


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
    preferences = np.where(own_costs != 0, own_costs, faint * shrink), shrink, 0 * shrink

    def preferred(model: Constraints) -> Vector | None:
        found = map(Completions(model, x, unknown).best, preferences)
        return next((point for point in found if point is not None), None)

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
    total = csr_array(np.append(0 * x, extra + 1)[None])
    plan = solve_from_nothing(elastic, total, np.ones(1), Budget()).plan
    if plan is None:
        raise InputError("The solver found no values for the decision's unknown variables.")
    return np.where(unknown, plan.decision[: len(x)], x)
