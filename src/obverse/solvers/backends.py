"""Which back end gets a solve."""

from importlib import import_module

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.solver import Solver
from obverse.solvers.model import COLD, Constraints, Result, SolveOptions


def solve(model: Constraints, cost: Vector, budget: Budget, search: SolveOptions = COLD) -> Result:
    """Minimise `cost . x` with the budget's solver. Costs should be far above its tolerance."""
    if budget.is_over():
        return Result("time")
    backend = import_module(f"obverse.solvers.{budget.solver.name or 'highs'}")
    return backend.solve(model, cost, budget, search)


def check(solver: Solver) -> Solver:
    """Refuse a solver that is missing, or an option that it lacks, before any work is done."""
    if solver.name is not None:
        zero, one = np.zeros(1), np.ones(1)
        model = Constraints(csr_array([[1.0]]), zero, one, zero, one, one > 0)
        solve(model, one, Budget(solver=solver))
    return solver
