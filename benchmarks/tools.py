"""Converting a model of 100,000 nonzeros, beside the time its tool takes to write it to a file."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

import obverse as ov
from benchmarks.report import Options, Target, header, require, row, timed

ROWS, COLUMNS, PER_ROW = 5_000, 10_000, 20
REPEATS = 3


def drawn(seed):
    """Return each row's columns and coefficients, and the costs."""
    rng = np.random.default_rng(seed)
    columns = np.array([rng.choice(COLUMNS, PER_ROW, replace=False) for _ in range(ROWS)])
    return columns, rng.uniform(1, 9, columns.shape), rng.uniform(1, 9, COLUMNS)


def sums(total, x, columns, factors, costs):
    """Return the rows' expressions and the cost, for tools with one object for each variable."""
    pairs = [
        *zip(columns.tolist(), factors.tolist(), strict=True),
        (range(COLUMNS), costs.tolist()),
    ]
    *rows, cost = (total(a * x[j] for j, a in zip(*pair, strict=True)) for pair in pairs)
    return rows, cost


def in_pulp(*data):
    import pulp

    model = pulp.LpProblem("packing")
    x = [model.add_variable(f"x{j}", 0, 5, "Integer") for j in range(COLUMNS)]
    rows, cost = sums(pulp.lpSum, x, *data)
    for load in rows:
        model += load <= 50
    model += cost
    return model, cost, model.writeLP


def in_pyomo(*data):
    import pyomo.environ as pyo

    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(COLUMNS), domain=pyo.Integers, bounds=(0, 5))
    rows, cost = sums(pyo.quicksum, model.x, *data)
    model.rows = pyo.Constraint(range(ROWS), rule=lambda _, i: rows[i] <= 50)
    model.cost = pyo.Objective(expr=cost)
    return model, cost, model.write


def in_mip(*data):
    import mip

    model = mip.Model(solver_name="CBC")
    x = [model.add_var(ub=5, var_type=mip.INTEGER) for _ in range(COLUMNS)]
    rows, cost = sums(mip.xsum, x, *data)
    for load in rows:
        model += load <= 50
    model.objective = cost
    return model, cost, model.write


def in_linopy(columns, factors, costs):
    import linopy
    import pandas as pd
    import xarray

    model = linopy.Model()
    x = model.add_variables(0, 5, [pd.RangeIndex(COLUMNS, name="item")], "x", integer=True)
    terms = {"vars": (("row", "_term"), columns), "coeffs": (("row", "_term"), factors)}
    rows = linopy.LinearExpression(xarray.Dataset(terms, {"row": range(ROWS)}), model)
    model.add_constraints(rows <= 50)
    model.add_objective(cost := (x * xarray.DataArray(costs, x.coords)).sum())
    return model, cost, lambda path: model.to_file(path, progress=False)


def in_cvxpy(columns, factors, costs):
    """CVXPY writes only through a solver. Its first step, compiling, stands for the whole write."""
    import cvxpy as cp

    x = cp.Variable(COLUMNS, "x", integer=True, bounds=[0, 5])
    A = csr_array(
        (factors.ravel(), columns.ravel(), np.arange(ROWS + 1) * PER_ROW), (ROWS, COLUMNS)
    )
    parts = cp.Minimize(costs @ x), [A @ x <= 50]
    # A problem keeps its compiled form, so each write needs a new one.
    return cp.Problem(*parts), costs @ x, lambda _: cp.Problem(*parts).get_problem_data("HIGHS")


def in_gurobi(*data):
    import gurobipy as gp

    model = gp.Model(env=gp.Env(params={"OutputFlag": 0}))
    rows, cost = sums(gp.quicksum, model.addVars(COLUMNS, ub=5, vtype="I"), *data)
    model.addConstrs(rows[i] <= 50 for i in range(ROWS))
    model.setObjective(cost)
    model.update()
    return model, cost, model.write


def in_pywraplp(*data):
    from ortools.linear_solver import pywraplp

    model = pywraplp.Solver.CreateSolver("SCIP")
    rows, cost = sums(model.Sum, [model.IntVar(0, 5, f"x{j}") for j in range(COLUMNS)], *data)
    for load in rows:
        model.Add(load <= 50)
    model.Minimize(cost)
    return model, cost, lambda path: Path(path).write_text(model.ExportModelAsLpFormat(False))


def in_cpsat(columns, factors, costs):
    """CP-SAT has no LP format. Its text format stands in, as the other tools write text too."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    x = [model.new_int_var(0, 5, f"x{j}") for j in range(COLUMNS)]
    rows, cost = sums(sum, x, columns, factors.astype(int), costs)
    for load in rows:
        model.add(load <= 50)
    model.minimize(cost)
    return model, cost, lambda path: model.export_to_file(f"{path}.txt")


def in_mathopt(*data):
    from ortools.math_opt.io.python import mps_converter
    from ortools.math_opt.python import mathopt

    model = mathopt.Model()
    x = [model.add_integer_variable(lb=0, ub=5, name=f"x{j}") for j in range(COLUMNS)]
    rows, cost = sums(mathopt.fast_sum, x, *data)
    for load in rows:
        model.add_linear_constraint(load <= 50)
    model.minimize(cost)

    def write(path):
        Path(path).write_text(mps_converter.model_proto_to_mps(model.export_model()))

    return model, cost, write


def in_highspy(*data):
    import highspy

    model = highspy.Highs()
    model.silent()
    rows, cost = sums(model.qsum, list(model.addIntegrals(COLUMNS, ub=5)), *data)
    model.addConstrs(load <= 50 for load in rows)
    model.setObjective(cost)
    return model, cost, model.writeModel


def in_pyscipopt(*data):
    import pyscipopt

    model = pyscipopt.Model()
    x = [model.addVar(f"x{j}", "I", ub=5) for j in range(COLUMNS)]
    rows, cost = sums(pyscipopt.quicksum, x, *data)
    model.addConss([load <= 50 for load in rows])
    model.setObjective(cost)
    return model, cost, lambda path: model.writeProblem(path, verbose=False)


def in_docplex(*data):
    from docplex.mp.model import Model

    model = Model()
    rows, cost = sums(model.sum, model.integer_var_list(COLUMNS, 0, 5, "x"), *data)
    model.add_constraints(load <= 50 for load in rows)
    model.minimize(cost)
    return model, cost, model.export_as_lp


BUILDERS = {
    "PuLP": in_pulp,
    "Pyomo": in_pyomo,
    "python-mip": in_mip,
    "linopy": in_linopy,
    "CVXPY": in_cvxpy,
    "gurobipy": in_gurobi,
    "pywraplp": in_pywraplp,
    "CP-SAT": in_cpsat,
    "MathOpt": in_mathopt,
    "highspy": in_highspy,
    "PySCIPOpt": in_pyscipopt,
    "docplex": in_docplex,
}


def run(options: Options) -> list[Target]:
    header("Tool", "Its own write (s)", "Conversion (s)", "Ratio")
    targets = []
    for tool in (tool for tool in BUILDERS if options.only in tool):
        # Some of the tools cannot share a process.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            write, conversion = process.submit(_measure, tool, options.seeds[0]).result()
        row(tool, write, conversion, conversion / write)
        targets.append(Target(f"Converting from {tool}, in its own writes", conversion / write, 2))
    return targets


def _measure(tool: str, seed: int) -> tuple[float, float]:
    model, cost, write = BUILDERS[tool](*(data := drawn(seed)))
    writes, conversions = [], []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(REPEATS):
            writes.append(timed(write, str(Path(folder, "model.lp")))[1])
            problem, seconds = timed(ov.problem_of, model, {"cost": cost})
            conversions.append(seconds)
    require(problem.A.nnz == ROWS * PER_ROW, f"{tool} lost entries")
    factors = data[1].astype(int) if tool == "CP-SAT" else data[1]
    require(np.isclose(problem.A.sum(), factors.sum()), f"{tool} changed entries")
    return min(writes), min(conversions)
