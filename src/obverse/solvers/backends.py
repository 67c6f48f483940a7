"""The one way in to every back end: it scales the model, and believes no spoiled bound."""

import math
from dataclasses import replace
from importlib import import_module

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.solver import Solver
from obverse.core.tolerances import GUROBI_BOUND, OBJECTIVE_TOLERANCE
from obverse.solvers.model import COLD, Constraints, Result, SolveOptions
from obverse.solvers.scaling import scaled, variable_units

_MODULES = {"dense": "dense.backend"}


def solve(
    model: Constraints, column_costs: Vector, budget: Budget, options: SolveOptions = COLD
) -> Result:
    """Minimise `column_costs . x` with the budget's solver, given costs far above its tolerance.

    Each back end lists the user's options that are `HARMLESS` to its bound. A solve under any other
    can find points but proves nothing, and a strict one leaves them out.
    """
    if budget.is_over():
        return Result("time")
    name, given = budget.solver.name or "highs", budget.solver.options
    backend = import_module(f"obverse.solvers.{_MODULES.get(name, name)}")
    harmless = {key: value for key, value in given.items() if backend.HARMLESS.fullmatch(str(key))}
    if options.strict and given:
        budget = replace(budget, solver=Solver(name, harmless))
    units = variable_units(model)
    if options.start is not None:
        options = replace(options, start=options.start / units)
    result = backend.solve(scaled(model), column_costs * units, budget, options)
    result = replace(
        result,
        x=None if result.x is None else result.x * units,
        reduced_costs=None if result.reduced_costs is None else result.reduced_costs / units,
        solver=result.solver or name,
    )
    if len(budget.solver.options) > len(harmless):
        return replace(
            result, status="time" if result.status == "time" else "early", bound=-math.inf
        )
    if given and result.status == "optimal" and _leaves_a_gap(result, column_costs):
        return replace(result, status="early")
    return result


def _leaves_a_gap(result: Result, column_costs: Vector) -> bool:
    """Solvers say "optimal" once they are within the user's own gap."""
    assert result.x is not None
    value = float(column_costs @ result.x)
    return value - result.bound > 2 * (OBJECTIVE_TOLERANCE + GUROBI_BOUND * abs(value))


def check(solver: Solver) -> Solver:
    """Refuse a solver that is missing, or an option that it lacks, before any work is done."""
    if solver.name is not None:
        zero, one = np.zeros(1), np.ones(1)
        model = Constraints(csr_array([[1.0]]), zero, one, zero, one, one > 0)
        solve(model, one, Budget(solver=solver))
    return solver
