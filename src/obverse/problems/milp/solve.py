"""Steps that every solve of a MILP shares: scaling the costs, and trusting no raw answer."""

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.plan import Plan, Response
from obverse.core.tolerances import (
    MODEL_ROUNDING,
    OBJECTIVE_TOLERANCE,
    ROUNDOFF,
    VERTEX_ERROR,
    denoised,
)
from obverse.problems.milp.points import is_feasible, tidied
from obverse.solvers import backends
from obverse.solvers.model import Constraints, Result, SolveOptions

USUAL_PRECISION = 1e-9
# A solve from nothing must tell apart whatever a fit could.
_FINEST_PRECISION = 1e-11
# Past this, the simplex method cannot meet its own absolute tolerances.
_LARGEST_COST = 1e9
_COST_BITS = 38


class ScaledObjective:
    """The costs of the variables, scaled so that the solver can see changes of `precision`.

    `unit` is a typical change in the objective, and `scale` turns the user's units into the
    solver's. `precision` becomes what the solver can really deliver, as a share of `unit`.
    """

    def __init__(self, features: csr_array, cost: Vector, precision: float) -> None:
        raw, sizes = weighted_columns(features, cost)
        sizes = sizes[sizes > 0] if sizes.any() else np.ones(1)
        self.unit = float(np.median(sizes))
        wanted = OBJECTIVE_TOLERANCE / (max(precision, _FINEST_PRECISION) * self.unit)
        self.scale = min(wanted, _LARGEST_COST / sizes.max())
        self.precision = OBJECTIVE_TOLERANCE / (self.scale * self.unit)
        self.costs = raw * self.scale
        if precision >= USUAL_PRECISION:
            # The solver's path turns on the last bit of a cost, which a change of units moves.
            mantissa, exponent = np.frexp(self.costs)
            self.costs = np.ldexp(np.rint(np.ldexp(mantissa, _COST_BITS)), exponent - _COST_BITS)

    def is_negligible(self, gap: float) -> bool:
        """Return whether a gap, in the user's units, is within a solver's tolerances."""
        return gap <= 1e-5 * self.unit


def weighted_columns(features: csr_array, cost: Vector) -> tuple[Vector, Vector]:
    """Return each variable's cost, and what that would be if no terms cancelled."""
    terms = features.data * np.repeat(cost, np.diff(features.indptr))
    raw, sizes = (np.bincount(features.indices, t, features.shape[1]) for t in (terms, abs(terms)))
    return np.where(np.abs(raw) > ROUNDOFF * sizes, raw, 0.0), np.asarray(sizes, float)


def solve_as_written(
    model: Constraints, costs: Vector, budget: Budget, search: SolveOptions
) -> Result:
    """Solve, and call a model infeasible only if its rounding cannot be to blame."""
    result = backends.solve(model, costs, budget, search)
    if result.status in ("infeasible", "failed") and not model.integer.all():
        return backends.solve(model.loosened(MODEL_ROUNDING), costs, budget, search)
    return result


def verified(model: Constraints, x: Vector | None, costs: Vector) -> Vector | None:
    """Return a truly feasible point with the integer values of `x`, if there is one.

    A solver's integers are only near whole numbers, and through a large coefficient that can buy
    a continuous variable a lot. Then the continuous part is solved for again.
    """
    if x is None:
        return None
    x = tidied(model, x)
    if is_feasible(model, x):
        return x
    if model.integer.all():
        return None
    result = solve_as_written(
        model.fixing(model.integer, x), costs, Budget(), SolveOptions(strict=True)
    )
    return tidied(model, result.x) if result.status == "optimal" and result.x is not None else None


def improving_ray(
    model: Constraints, features: csr_array, costs: Vector, budget: Budget
) -> tuple[Vector, Vector] | None:
    """Return the features of a direction that lowers the cost without end, with their error."""
    falls = np.where(costs > 0, np.isinf(model.lower), np.isinf(model.upper) & (costs < 0))
    if not falls.any():
        return None
    cone = model.recession_cone()
    result = backends.solve(cone, costs, budget, SolveOptions(strict=True))
    if result.status != "optimal" or result.x is None:
        return None
    ray = result.x * (np.abs(result.x) > VERTEX_ERROR)
    if costs @ ray >= -VERTEX_ERROR * (np.abs(costs) @ np.abs(ray)):
        return None
    return denoised(features @ ray, VERTEX_ERROR * (abs(features) @ np.abs(ray)))


def solve_from_nothing(
    model: Constraints, features: csr_array, cost: Vector, budget: Budget
) -> Response:
    """Minimise `cost . (features @ x)` with no start and the solver's own options."""
    budget = budget.for_one_solve()
    objective = ScaledObjective(features, cost, _FINEST_PRECISION)
    # HiGHS may search an unbounded MILP for ever, so rule that out first.
    if (ray := improving_ray(model, features, objective.costs, budget)) is not None:
        if backends.solve(model, 0 * objective.costs, budget).status == "infeasible":
            return Response("infeasible")
        return Response("unbounded", ray=ray[0])
    response = Response("unproved")
    for strict in (False, True):
        result = solve_as_written(model, objective.costs, budget, SolveOptions(strict=strict))
        if result.status in ("infeasible", "unbounded") and not strict:
            return Response("infeasible")
        if (x := verified(model, result.x, objective.costs)) is not None:
            response = _response(Plan(x, features @ x), result, objective)
        if response.status == "optimal" or result.status == "time":
            break
    return response


def leak(objective: ScaledObjective, x: Vector, bound: float) -> float:
    """Return by how much, in the solver's units, its bound falls short of a verified point."""
    roundoff = 1e-12 * float(np.abs(objective.costs) @ np.abs(x))
    return max(0.0, float(objective.costs @ x) - bound - roundoff)


def _response(plan: Plan, result: Result, objective: ScaledObjective) -> Response:
    gap = leak(objective, plan.decision, result.bound) / objective.scale
    if result.status == "optimal" and objective.is_negligible(gap):
        return Response("optimal", plan, 0.0)
    return Response("unproved", plan, gap)
