"""What HiGHS, SCIP and Gurobi make of a file, in a form that can be compared."""

from functools import cache
from math import copysign, inf

import gurobipy
import highspy
import pyscipopt


def _limit(value):
    return value if abs(value) < 1e20 else copysign(inf, value)


def _plain(maximise, columns, rows):
    """`columns` are a name, bounds, integrality and cost. `rows` are limits around their terms."""
    variables = {(n, _limit(low), _limit(high), bool(i), cost) for n, low, high, i, cost in columns}
    sides = {
        (frozenset((name, sign * value) for name, value in terms if value), sign * limit)
        for low, terms, high in rows
        for sign, limit in ((-1, low), (1, high))
        if sign * limit < 1e20 and any(value for _, value in terms)
    }
    return maximise, frozenset(variables), frozenset(sides)


def by_obverse(problem):
    """Take the first objective, as the solvers do."""
    names, costs = problem.variable_names, next(iter(problem.objectives.values()))
    columns = zip(names, problem.lower, problem.upper, problem.integer, costs, strict=True)
    terms = [list(zip(names, row, strict=True)) for row in problem.A.toarray()]
    rows = zip(problem.row_lower, terms, problem.row_upper, strict=True)
    return _plain(problem.sense == "max", columns, rows)


def by_highs(path):
    highs = highspy.Highs()
    highs.silent()
    if highs.readModel(str(path)) == highspy.HighsStatus.kError:
        return None
    lp, rows = highs.getLp(), []
    names, kinds = lp.col_names_, [int(kind) for kind in lp.integrality_] or [0] * lp.num_col_
    if len(names) != lp.num_col_:
        return None
    for row in range(lp.num_row_):
        _, places, values = highs.getRowEntries(row)
        terms = [(names[j], value) for j, value in zip(places, values, strict=True)]
        rows.append((lp.row_lower_[row], terms, lp.row_upper_[row]))
    columns = zip(names, lp.col_lower_, lp.col_upper_, kinds, lp.col_cost_, strict=True)
    return _plain(lp.sense_ == highspy.ObjSense.kMaximize, columns, rows)


@cache
def _scip():
    model = pyscipopt.Model()
    model.hideOutput()
    return model


def by_scip(path):
    model = _scip()
    try:
        model.readProblem(str(path))
    except OSError:
        return None
    columns = [
        (v.name, v.getLbOriginal(), v.getUbOriginal(), v.vtype() != "CONTINUOUS", v.getObj())
        for v in model.getVars()
    ]
    if not all(row.isLinear() for row in model.getConss()):
        return None
    rows = []
    for row in model.getConss():
        terms = {}
        for variable, value in zip(model.getConsVars(row), model.getConsVals(row), strict=True):
            terms[variable.name] = terms.get(variable.name, 0) + value
        rows.append((model.getLhs(row), terms.items(), model.getRhs(row)))
    return _plain(model.getObjectiveSense() == "maximize", columns, rows)


@cache
def _gurobi():
    return gurobipy.Env(params={"OutputFlag": 0})


def by_gurobi(path):
    try:
        model = gurobipy.read(str(path), _gurobi())
    except gurobipy.GurobiError:
        return None
    columns = [(v.VarName, v.LB, v.UB, v.VType != "C", v.Obj) for v in model.getVars()]
    rows = []
    for row in model.getConstrs():
        line = model.getRow(row)
        terms = [(line.getVar(k).VarName, line.getCoeff(k)) for k in range(line.size())]
        low, high = -inf if row.Sense == "<" else row.RHS, inf if row.Sense == ">" else row.RHS
        rows.append((low, terms, high))
    return _plain(model.ModelSense == -1, columns, rows)


def consensus(path):
    """Return the reading that two of the three share, if it is a model with a feasible box."""
    readings = [read(path) for read in (by_highs, by_scip, by_gurobi)]
    shared = next((r for r in readings if r and r[1] and readings.count(r) > 1), None)
    return shared if shared and all(low <= high for _, low, high, _, _ in shared[1]) else None
