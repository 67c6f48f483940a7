"""One small study, built in every modelling tool.

Each case gives each of 3 jobs to one of 3 machines, and overtime covers any load over a machine's
capacity. To add a tool, write its builder and list it in `BUILDERS`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import highspy
import numpy as np
import pytest

N = 3
CELLS = list(product(range(N), repeat=2))
FEE = 7
TRUE = np.array([1.0, 0.6, 2.3])


@dataclass
class Data:
    cost: np.ndarray
    risk: np.ndarray
    load: np.ndarray
    capacity: int = 6

    @classmethod
    def drawn(cls, seed):
        rng = np.random.default_rng(seed)
        return cls(*rng.integers(1, 30, (2, N, N)), rng.integers(2, 7, (N, N)))

    def best(self, theta):
        """Return the best assignment, its overtime and its features, by enumeration."""
        plans = []
        for machines in product(range(N), repeat=N):
            x = np.eye(N)[list(machines)]
            over = np.maximum((self.load * x).sum(axis=0) - self.capacity, 0)
            features = [(self.cost * x).sum() + FEE, (self.risk * x).sum(), over.sum()]
            plans.append((x, over, np.array(features)))
        return min(plans, key=lambda plan: theta @ plan[2])


@dataclass
class Built:
    """`x` and `over` are arrays or nested lists. `solve` minimises an expression with the tool.

    It returns whatever holds the values, if the model does not.
    """

    model: Any
    features: dict[str, Any]
    x: Any
    over: Any
    solve: Callable[[Any], Any]


def scalar_parts(data, x, over):
    """Return the constraints and the features, for tools with one object for each variable."""
    rows = [sum(x[i]) == 1 for i in range(N)]
    for j in range(N):
        rows.append(
            sum(int(data.load[i, j]) * x[i][j] for i in range(N)) - over[j] <= data.capacity
        )
    cost, risk = (sum(int(c[i, j]) * x[i][j] for i, j in CELLS) for c in (data.cost, data.risk))
    return rows, {"cost": cost + FEE, "risk": risk, "overtime": sum(over)}


def in_pulp(data):
    pulp = pytest.importorskip("pulp")
    model = pulp.LpProblem("jobs")
    x = [[model.add_variable(f"x_{i}_{j}", cat="Binary") for j in range(N)] for i in range(N)]
    over = [model.add_variable(f"over_{j}", 0) for j in range(N)]
    rows, features = scalar_parts(data, x, over)
    for row in rows:
        model += row

    def solve(objective):
        model.setObjective(objective)
        model.solve(pulp.HiGHS(msg=False))

    return Built(model, features, x, over, solve)


def in_pyomo(data):
    pyo = pytest.importorskip("pyomo.environ")
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(N), range(N), domain=pyo.Binary)
    model.over = pyo.Var(range(N), domain=pyo.NonNegativeReals)
    x, over = [[model.x[i, j] for j in range(N)] for i in range(N)], list(model.over.values())
    rows, features = scalar_parts(data, x, over)
    model.rows = pyo.ConstraintList(rule=rows)

    def solve(objective):
        model.objective = pyo.Objective(expr=objective)
        pyo.SolverFactory("highs").solve(model)

    return Built(model, features, x, over, solve)


def in_mip(data):
    mip = pytest.importorskip("mip")
    model = mip.Model(solver_name="CBC")
    # Looked up for the first time by a garbage collection inside cffi, this deadlocks.
    assert mip.cbc.cbclib.Cbc_deleteModel
    model.verbose = 0
    x = model.add_var_tensor((N, N), "x", var_type=mip.BINARY)
    over = model.add_var_tensor((N,), "over")
    rows, features = scalar_parts(data, x, over)
    for row in rows:
        model += row

    def solve(objective):
        model.objective = mip.minimize(objective)
        model.optimize()

    return Built(model, features, x, over, solve)


def in_linopy(data):
    linopy, xarray = pytest.importorskip("linopy"), pytest.importorskip("xarray")
    coords = {"job": range(N), "machine": list("abc")}
    cost, risk, load = (xarray.DataArray(c, coords) for c in (data.cost, data.risk, data.load))
    model = linopy.Model()
    x = model.add_variables(binary=True, coords=cost.coords, name="x")
    over = model.add_variables(0, coords=[cost.indexes["machine"]], name="over")
    model.add_constraints(x.sum("machine") == 1, name="once")
    model.add_constraints((load * x).sum("job") - over <= data.capacity, name="load")
    features = {"cost": (cost * x).sum() + FEE, "risk": (risk * x).sum(), "overtime": over.sum()}

    def solve(objective):
        model.add_objective(objective)
        model.solve("highs", io_api="direct", output_flag=False)

    return Built(model, features, x, over, solve)


def in_cvxpy(data):
    cp = pytest.importorskip("cvxpy")
    x, over = cp.Variable((N, N), "x", boolean=True), cp.Variable(N, "over", nonneg=True)
    rows = [x.sum(axis=1) == 1, cp.multiply(data.load, x).sum(axis=0) - over <= data.capacity]
    cost, risk = (cp.multiply(c, x).sum() for c in (data.cost, data.risk))
    features = {"cost": cost + FEE, "risk": risk, "overtime": over.sum()}

    def solve(objective):
        cp.Problem(cp.Minimize(objective), rows).solve("HIGHS")

    return Built(cp.Problem(cp.Minimize(0), rows), features, x, over, solve)


@cache
def gurobi_environment():
    gp = pytest.importorskip("gurobipy")
    try:
        return gp.Env(params={"OutputFlag": 0})
    except gp.GurobiError as error:
        pytest.skip(f"Gurobi's licence is not usable: {error}")


def in_gurobi(data):
    model = pytest.importorskip("gurobipy").Model(env=gurobi_environment())
    x, over = model.addMVar((N, N), vtype="B", name="x"), model.addMVar(N, name="over")
    model.addConstr(x.sum(axis=1) == 1)
    model.addConstr((data.load * x).sum(axis=0) - over <= data.capacity)
    model.update()
    cost, risk = ((c * x).sum() for c in (data.cost, data.risk))
    features = {"cost": cost + FEE, "risk": risk, "overtime": sum(over.tolist())}

    def solve(objective):
        model.setObjective(objective)
        model.optimize()

    return Built(model, features, x, over, solve)


def in_pywraplp(data):
    model = pytest.importorskip("ortools.linear_solver.pywraplp").Solver.CreateSolver("SCIP")
    x = [[model.BoolVar(f"x_{i}_{j}") for j in range(N)] for i in range(N)]
    over = [model.NumVar(0, np.inf, f"over_{j}") for j in range(N)]
    rows, features = scalar_parts(data, x, over)
    for row in rows:
        model.Add(row)

    def solve(objective):
        model.Minimize(objective)
        model.Solve()

    return Built(model, features, x, over, solve)


def in_cpsat(data):
    cp_model = pytest.importorskip("ortools.sat.python.cp_model")
    model = cp_model.CpModel()
    x = [[model.new_bool_var(f"x_{i}_{j}") for j in range(N)] for i in range(N)]
    over = [model.new_int_var(0, 20, f"over_{j}") for j in range(N)]
    rows, features = scalar_parts(data, x, over)
    for row in rows:
        model.add(row)

    def solve(objective):
        model.minimize(objective)
        solver = cp_model.CpSolver()
        solver.solve(model)
        return solver

    return Built(model, features, x, over, solve)


def in_mathopt(data):
    mathopt = pytest.importorskip("ortools.math_opt.python.mathopt")
    model = mathopt.Model()
    # This leaves a gap in the ids.
    model.delete_variable(model.add_variable())
    x = [[model.add_binary_variable(name=f"x_{i}_{j}") for j in range(N)] for i in range(N)]
    over = [model.add_variable(lb=0, name=f"over_{j}") for j in range(N)]
    rows, features = scalar_parts(data, x, over)
    for row in rows:
        model.add_linear_constraint(row)

    def solve(objective):
        model.minimize(objective)
        return mathopt.solve(model, mathopt.SolverType.GSCIP)

    return Built(model, features, x, over, solve)


def in_highspy(data):
    model = highspy.Highs()
    model.silent()
    x = [[model.addBinary(name=f"x_{i}_{j}") for j in range(N)] for i in range(N)]
    over = model.addVariables(N, name_prefix="over_")
    rows, features = scalar_parts(data, x, over)
    model.addConstrs(rows)

    def solve(objective):
        model.minimize(objective)

    return Built(model, features, x, over, solve)


def in_pyscipopt(data):
    model = pytest.importorskip("pyscipopt").Model()
    model.hideOutput()
    over = model.addMatrixVar((N,), name="over")
    x = model.addMatrixVar((N, N), vtype="B", name="x")
    rows, features = scalar_parts(data, x, over)
    model.addConss(rows)

    def solve(objective):
        model.setObjective(objective)
        model.optimize()

    return Built(model, features, x, over, solve)


def solved_from_its_file(model):
    """Solve a docplex model without CPLEX: docplex writes it, and HiGHS reads that."""
    highs = highspy.Highs()
    highs.silent()
    with TemporaryDirectory() as folder:
        highs.readModel(model.export_as_lp(str(Path(folder, "model.lp"))))
    highs.run()
    values = dict(zip(highs.allVariableNames(), highs.allVariableValues(), strict=True))
    return model.new_solution({v: values[v.lp_name] for v in model.iter_variables()})


def in_docplex(data):
    model = pytest.importorskip("docplex.mp.model").Model()
    x = [model.binary_var_list(N, name=f"x_{i}") for i in range(N)]
    over = model.continuous_var_list(N, name="over")
    rows, features = scalar_parts(data, x, over)
    model.add_constraints(rows)

    def solve(objective):
        model.minimize(objective)
        return solved_from_its_file(model)

    return Built(model, features, x, over, solve)


BUILDERS = {
    "pulp": in_pulp,
    "pyomo": in_pyomo,
    "mip": in_mip,
    "linopy": in_linopy,
    "cvxpy": in_cvxpy,
    "gurobi": in_gurobi,
    "pywraplp": in_pywraplp,
    "cpsat": in_cpsat,
    "mathopt": in_mathopt,
    "highspy": in_highspy,
    "pyscipopt": in_pyscipopt,
    "docplex": in_docplex,
}
