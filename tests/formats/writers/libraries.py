"""A specimen as each library writes it. Every function leaves models and solutions in `folder`."""

from math import inf


def _or(value, otherwise):
    """Return a limit, or what the library takes in place of an infinite one."""
    return value if abs(value) < inf else otherwise


def _sum(terms, x):
    return sum(factor * x[place] for place, factor in terms.items())


def _objective(specimen, x):
    costs = {place: v.cost for place, v in enumerate(specimen.variables) if v.cost}
    return _sum(costs, x) + specimen.constant


def _one_sided(specimen, x):
    """Yield named constraints, for libraries that have no ranges."""
    for row in specimen.rows:
        if row.lower == row.upper:
            yield _sum(row.terms, x) == row.lower, row.name
            continue
        if row.lower > -inf:
            yield _sum(row.terms, x) >= row.lower, row.name
        if row.upper < inf:
            yield _sum(row.terms, x) <= row.upper, f"{row.name}_up"


def highs(specimen, folder):
    import highspy

    model = highspy.Highs()
    model.silent()
    for place, v in enumerate(specimen.variables):
        model.addCol(v.cost, v.lower, v.upper, 0, [], [])
        model.changeColIntegrality(place, highspy.HighsVarType(int(v.integer)))
        model.passColName(place, v.name)
    for place, row in enumerate(specimen.rows):
        model.addRow(row.lower, row.upper, len(row.terms), [*row.terms], [*row.terms.values()])
        model.passRowName(place, row.name)
    model.changeObjectiveOffset(specimen.constant)
    model.changeObjectiveSense(highspy.ObjSense(-1 if specimen.maximise else 1))
    model.run()
    for name, style in {"raw": 0, "pretty": 1, "glpk": 3, "sparse": 4}.items():
        model.writeSolution(str(folder / f"{name}.sol"), style)
    for name in ("a.mps", "a.lp"):
        model.writeModel(str(folder / name))


def scip(specimen, folder):
    import pyscipopt

    model = pyscipopt.Model()
    model.hideOutput()
    x = [
        model.addVar(v.name, "CI"[v.integer], _or(v.lower, None), _or(v.upper, None))
        for v in specimen.variables
    ]
    for row in specimen.rows:
        sides = max(row.lower, -1e20), min(row.upper, 1e20)
        model.addCons(pyscipopt.ExprCons(_sum(row.terms, x), *sides), row.name)
    model.setObjective(_objective(specimen, x), "maximize" if specimen.maximise else "minimize")
    for name in ("a.lp", "a.mps"):
        model.writeProblem(str(folder / name), verbose=False)
    model.optimize()
    model.writeBestSol(str(folder / "a.sol"))


def gurobi(specimen, folder):
    import gurobipy

    with gurobipy.Env(params={"OutputFlag": 0}) as env, gurobipy.Model(env=env) as model:
        x = [model.addVar(v.lower, v.upper, 0, "CI"[v.integer], v.name) for v in specimen.variables]
        for row in specimen.rows:
            model.addRange(_sum(row.terms, x), row.lower, row.upper, row.name)
        model.setObjective(_objective(specimen, x), -1 if specimen.maximise else 1)
        model.Params.JSONSolDetail = 1
        model.optimize()
        for name in ("a.lp", "a.mps", "a.sol", "a.json"):
            model.write(str(folder / name))


def python_mip(specimen, folder):
    import mip

    model = mip.Model(sense="MAX" if specimen.maximise else "MIN", solver_name="CBC")
    model.verbose = 0
    x = [model.add_var(v.name, v.lower, v.upper, 0, "CI"[v.integer]) for v in specimen.variables]
    for constraint, name in _one_sided(specimen, x):
        model.add_constr(constraint, name)
    model.objective = (mip.maximize if specimen.maximise else mip.minimize)(_objective(specimen, x))
    model.optimize()
    for name in ("a.lp", "a.mps", "a.sol"):
        model.write(str(folder / name))


def or_tools(specimen, folder):
    from ortools.linear_solver import pywraplp

    model = pywraplp.Solver.CreateSolver("SCIP")
    x = [model.Var(v.lower, v.upper, v.integer, v.name) for v in specimen.variables]
    for row in specimen.rows:
        constraint = model.Constraint(row.lower, row.upper, row.name)
        for place, factor in row.terms.items():
            constraint.SetCoefficient(x[place], factor)
    (model.Maximize if specimen.maximise else model.Minimize)(_objective(specimen, x))
    (folder / "a.lp").write_text(model.ExportModelAsLpFormat(False), "utf-8")
    (folder / "a.mps").write_text(model.ExportModelAsMpsFormat(False, False), "utf-8")
    # It writes no solutions, so its users list the values under their own names.
    lines = [f"{v.name} {v.best}\n" for v in specimen.variables]
    (folder / "a.sol").write_text("".join(lines), "utf-8")


def pulp(specimen, folder):
    import pulp

    model = pulp.LpProblem("specimen", pulp.LpMaximize if specimen.maximise else pulp.LpMinimize)
    new = getattr(model, "add_variable", pulp.LpVariable)
    x = [
        new(v.name, _or(v.lower, None), _or(v.upper, None), ("Continuous", "Integer")[v.integer])
        for v in specimen.variables
    ]
    model += _objective(specimen, x)
    for named_constraint in _one_sided(specimen, x):
        model += named_constraint
    model.writeLP(str(folder / "a.lp"))
    model.writeMPS(str(folder / "a.mps"))
    model.writeMPS(str(folder / "objsense.mps"), with_objsense=True)
    lines = [
        f"{own.name} {v.best}\n" for own, v in zip(x, specimen.variables, strict=True) if v.cost
    ]
    (folder / "a.sol").write_text("".join(lines), "utf-8")


def pyomo(specimen, folder):
    import pyomo.environ as pyo

    model, x = pyo.ConcreteModel(), []
    for v in specimen.variables:
        x.append(pyo.Var(bounds=(v.lower, v.upper), domain=(pyo.Reals, pyo.Integers)[v.integer]))
        model.add_component(v.name, x[-1])
    for row in specimen.rows:
        sides = row.lower, _sum(row.terms, x), row.upper
        model.add_component(row.name, pyo.Constraint(expr=sides))
    model.cost = pyo.Objective(expr=_objective(specimen, x), sense=-1 if specimen.maximise else 1)
    for name in ("a.lp", "a.mps", "numbered.lp", "numbered.mps"):
        model.write(str(folder / name), io_options={"symbolic_solver_labels": name[0] == "a"})


def cplex(specimen, folder):
    import cplex

    model = cplex.Cplex()
    for silence in (model.set_results_stream, model.set_log_stream, model.set_warning_stream):
        silence(None)
    for v in specimen.variables:
        model.variables.add([v.cost], [v.lower], [v.upper], "CI"[v.integer], [v.name])
    for row in specimen.rows:
        kind = "L" if row.lower == -inf else "G" if row.upper == inf else "R"
        width = _or(row.upper - row.lower, 0)
        terms = [[*row.terms], [*row.terms.values()]]
        model.linear_constraints.add(
            [terms], kind, [_or(row.lower, min(row.upper, 1e20))], [width], [row.name]
        )
    model.objective.set_offset(specimen.constant)
    model.objective.set_sense(-1 if specimen.maximise else 1)
    model.solve()
    for name in ("a.lp", "a.mps"):
        model.write(str(folder / name))
    for level in (0, 3, 4):
        model.parameters.output.writelevel.set(level)
        model.solution.write(str(folder / f"level-{level}.sol"))


def docplex(specimen, folder):
    from docplex.mp.model import Model

    model = Model("specimen")
    x = [
        (model.integer_var if v.integer else model.continuous_var)(
            _or(v.lower, -model.infinity), _or(v.upper, model.infinity), v.name
        )
        for v in specimen.variables
    ]
    for row in specimen.rows:
        terms = _sum(row.terms, x)
        if row.upper - row.lower < inf:
            model.add_range(row.lower, terms, row.upper, row.name)
        else:
            model.add_constraint(
                terms >= row.lower if row.lower > -inf else terms <= min(row.upper, 1e20)
            )
    model.set_objective("max" if specimen.maximise else "min", _objective(specimen, x))
    model.export_as_lp(str(folder / "a.lp"))
    model.export_as_mps(str(folder / "a.mps"))
    solution = model.solve()
    solution.export_as_sol(str(folder), "a")
    solution.export(str(folder / "a.json"))


def xpress(specimen, folder):
    import xpress

    model = xpress.problem()
    model.controls.outputlog = 0
    kinds = xpress.continuous, xpress.integer
    x = [
        model.addVariable(v.name, v.lower, v.upper, vartype=kinds[v.integer])
        for v in specimen.variables
    ]
    for row in specimen.rows:
        sides = {"lb": _or(row.lower, -xpress.infinity), "ub": _or(row.upper, xpress.infinity)}
        model.addConstraint(xpress.constraint(body=_sum(row.terms, x), name=row.name, **sides))
    sense = xpress.maximize if specimen.maximise else xpress.minimize
    model.setObjective(_objective(specimen, x), sense=sense)
    model.writeProb(str(folder / "a.lp"), "l")
    model.writeProb(str(folder / "a.mps"))
    model.optimize()
    model.writeSlxSol(str(folder / "a.slx"))
