"""Solving a MILP with no help from a fit, as `predict` and `verify` do."""

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.plan import Plan, Response
from obverse.core.tolerances import FINEST_PRECISION, VERTEX_ERROR, denoised
from obverse.problems.milp.answers import Answers, Names, solve_as_written
from obverse.problems.milp.objective import ScaledObjective
from obverse.problems.milp.points import searched
from obverse.problems.milp.terms import Terms
from obverse.solvers import backends
from obverse.solvers.model import Constraints, SolveOptions
from obverse.solvers.scaling import scaled


def improving_ray(
    terms: Terms, column_costs: Vector, budget: Budget
) -> tuple[Vector, Vector] | None:
    """Return the features of a direction that lowers the cost without end, with their error."""
    model, costs = terms.model, column_costs * terms.units
    if not np.where(costs > 0, np.isinf(model.lower), np.isinf(model.upper) & (costs < 0)).any():
        return None
    result = backends.solve(
        scaled(model).recession_cone(), costs, budget, SolveOptions(strict=True)
    )
    if result.status != "optimal" or result.x is None:
        return None
    ray = result.x * (np.abs(result.x) > VERTEX_ERROR)
    if costs @ ray >= -VERTEX_ERROR * (np.abs(costs) @ np.abs(ray)):
        return None
    ray *= terms.units
    return denoised(terms.matrix @ ray, VERTEX_ERROR * (terms.magnitudes @ np.abs(ray)))


def solve_from_nothing(
    model: Constraints,
    features: csr_array,
    cost: Vector,
    budget: Budget,
    terms: Terms | None = None,
    names: Names | None = None,
    start: Vector | None = None,
    work_limit: float = np.inf,
) -> Response:
    """Minimise `cost . (features @ x)`, given its `terms` and a `start` if they are at hand."""
    budget, terms = budget.for_one_solve(), terms or Terms(model, features)
    # It must tell apart whatever a fit could.
    objective = ScaledObjective(terms, cost, FINEST_PRECISION)
    costs, rows = objective.column_costs, searched(model)
    # HiGHS may search an unbounded MILP for ever, so rule that out first.
    if (ray := improving_ray(terms, costs, budget)) is not None:
        if backends.solve(rows, 0 * costs, budget).status == "infeasible":
            return Response("infeasible")
        return Response("unbounded", ray=ray[0])
    answers, is_infeasible = Answers(model, objective, start), False
    # Last comes the lean search that may have made a fit's proof: presolve has errors of its own.
    for strict, lean in ((False, False), (True, False), (False, True)):
        options = SolveOptions(
            answers.best, -np.inf, work_limit, lean, strict, not (strict or lean)
        )
        result = solve_as_written(rows, costs, budget, options)
        answers.add(result)
        if result.status == "early" and work_limit < np.inf:
            break
        is_infeasible = result.status in ("infeasible", "unbounded")
        if not answers.out_of_time and (answers.is_final or is_infeasible or strict):
            answers.add_marginal_points(budget)
        if answers.is_final or (is_infeasible and answers.best is None):
            break
    if (x := answers.best) is None:
        return (
            Response("infeasible")
            if is_infeasible
            else Response("unproved", cause=answers.cause(names))
        )
    plan = Plan(x, features @ x)
    if (prover := answers.prover) is None:
        return Response("unproved", plan, answers.gap, cause=answers.cause(names))
    return Response("optimal", plan, 0.0, solver=prover)
