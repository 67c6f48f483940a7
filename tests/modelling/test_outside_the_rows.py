"""Whatever limits a model outside its rows is kept, as its own tool keeps it, or is refused."""

from types import SimpleNamespace

import highspy
import numpy as np
import pytest
from tool_models import solved_from_its_file

import obverse as ov
from obverse.core.budget import Budget


def best(model, feature):
    """Return the feature's best value in the model's own sense, or None if there is none."""
    plan = ov.problem_of(model, {"f": feature}).solve(np.ones(1), Budget()).plan
    return None if plan is None else pytest.approx(plan.features[0], abs=1e-6)


def refused(pattern, model, feature, decision=None):
    with pytest.raises(ov.InputError, match=pattern):
        ov.observe(model, {"f": feature}, decision)


def has_values(model, feature):
    return isinstance(ov.observe(model, {"f": feature}), ov.Observation)


@pytest.mark.parametrize("domain", [[-4, 0], [-9, -8, -3, 0], [-20, -7]])
def test_cpsat_keeps_the_domain_of_its_objective(domain):
    cp_model = pytest.importorskip("ortools.sat.python.cp_model")
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    x = model.new_int_var(0, 10, "x")
    model.maximize(x + 100)
    model.proto.objective.domain.extend(domain)
    before = str(model.proto)
    solver.parameters.num_workers = 1
    solver.solve(model)
    assert best(model, x) == solver.value(x)
    refused("the objective's domain", model, x, [(x, 5)])
    assert str(model.proto) == before


def test_cvxpy_keeps_the_domain_of_its_objective():
    cp = pytest.importorskip("cvxpy")
    x, y = cp.Variable(bounds=[-5, 4]), cp.Variable()
    for term, least in [
        (cp.transforms.indicator([x >= 1]), 1),
        (-cp.log(x - 2), 2),
        (cp.maximum(cp.inv_pos(x + 3), 1), -3),
        (cp.power(x, 3), 0),
        (cp.sum_squares(x) + cp.power(cp.abs(x), 1.5), -5),
    ]:
        assert best(cp.Problem(cp.Minimize(x + term)), x) == least
    inner = cp.Problem(cp.Minimize(y), [y >= x, x >= 2])
    for term, pattern in [
        (cp.transforms.indicator([cp.square(x) <= 1]), "indicator in the objective.*not linear"),
        (cp.transforms.partial_optimize.partial_optimize(inner, [y]), "PartialProblem"),
        (-cp.log_det(cp.diag(cp.hstack([x, x]))), "log_det in the objective.*PSD"),
    ]:
        refused(pattern, cp.Problem(cp.Minimize(term)), x)


def test_pyomo_refuses_what_only_a_solver_or_a_transformation_would_add():
    pyo, dae = pytest.importorskip("pyomo.environ"), pytest.importorskip("pyomo.dae")
    from pyomo.contrib.piecewise import PiecewiseLinearFunction

    m = pyo.ConcreteModel()
    m.x, m.part = pyo.Var(bounds=(2, 9)), pyo.Block()
    m.part.sosno = pyo.Suffix(direction=pyo.Suffix.EXPORT)
    assert best(m, m.x) == 2
    m.part.sosno[m.x] = -1
    refused("'part.sosno'.*SOS", m, m.x)
    m.part.deactivate()
    refused("'part' is deactivated", m.part, m.x)

    m.time = dae.ContinuousSet(bounds=(0, 1))
    m.level = pyo.Var(m.time, bounds=(0, 1))
    m.rate = dae.DerivativeVar(m.level)
    refused("'rate'.*Discretise", m, m.x)
    pyo.TransformationFactory("dae.finite_difference").apply_to(m, nfe=1)
    assert best(m, m.rate[1]) == -1

    m = pyo.ConcreteModel()
    m.x = pyo.Var(bounds=(2, 9))
    m.tariff = PiecewiseLinearFunction(tabular_data={3: 1, 5: 2, 8: 6})
    m.cost = pyo.Objective(expr=m.tariff(m.x))
    refused("'tariff'.*piecewise", m, m.x)
    pyo.TransformationFactory("contrib.piecewise.convex_combination").apply_to(m)
    assert best(m, m.x) == 3


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize("kind", ["shift", "zero"])
def test_linopy_rows_with_no_terms_count_as_they_do_in_its_solve(kind, freeze):
    linopy, pd = pytest.importorskip("linopy"), pytest.importorskip("pandas")
    model, hours = linopy.Model(), pd.RangeIndex(3, name="hour")
    x = model.add_variables(0, 5, coords=[hours], name="x")
    left = x.shift(hour=1) if kind == "shift" else x * pd.Series([0, 1, 2], hours)
    model.add_constraints(left == 3, name="cap", freeze=freeze)
    model.add_objective(x.sum())
    before = best(model, x.sum())
    status, _ = model.solve("highs", io_api="direct", output_flag=False)
    assert before == (model.objective.value if status == "ok" else None)
    if status == "ok":
        assert ov.problem_of(model, {"f": x.sum()}).row_names == ("cap[1]", "cap[2]")


def test_mathopt():
    mathopt = pytest.importorskip("ortools.math_opt.python.mathopt")
    model = mathopt.Model()
    x = model.add_variable(lb=0, ub=9)
    dropped = model.add_linear_constraint(x <= 1)
    model.add_linear_constraint(lb=1, ub=6, expr=2 * x + 1)
    model.delete_linear_constraint(dropped)
    model.maximize(x)
    result = mathopt.solve(model, mathopt.SolverType.GLOP)
    assert best(model, x) == result.objective_value() == 2.5
    on = model.add_binary_variable()
    refused("values for 1 variables, and the model has 2", model, x, result)
    refused("not linear", model, x * x)
    disc = model.add_quadratic_constraint(x * x <= 1, name="disc")
    refused("'disc' is of the kind quadratic", model, x)
    model.delete_quadratic_constraint(disc)
    model.add_indicator_constraint(indicator=on, implied_constraint=x <= 1, name="idle")
    refused("'idle' is of the kind indicator", model, x)


def test_highspy():
    model, kinds = highspy.Highs(), highspy.HighsVarType
    model.silent()
    x = model.addVariable(0, 9, name="x")
    model.addConstr(2 * x <= 5)
    for kind in (kinds.kContinuous, kinds.kInteger, kinds.kImplicitInteger):
        model.changeColIntegrality(x.index, kind)
        model.maximize(x)
        assert best(model, x) == model.val(x)
    assert ov.observe(model, {"f": x + 1}, model.getSolution()).features[0] == 3
    model.addConstr(x >= 7)
    assert not has_values(model, x)
    model.changeColIntegrality(x.index, kinds.kContinuous)
    model.setOptionValue("presolve", "off")
    model.run()
    assert not has_values(model, x)
    refused("not a constraint", model, x <= 1)
    model.changeColIntegrality(x.index, kinds.kSemiContinuous)
    refused("'x' is semi-continuous", model, x)
    model.cbMipDefineLazyConstraints.subscribe(print)
    refused("lazy constraints", model, x)


def in_scip():
    scip = pytest.importorskip("pyscipopt")
    model = scip.Model()
    model.hideOutput()
    x, on = model.addVar("x", ub=9), model.addVar("on", "B")
    model.setObjective(x + on, "maximize")
    return SimpleNamespace(scip=scip, model=model, x=x, on=on)


def test_pyscipopt_reads_the_original_problem():
    s = in_scip()
    model, twin = s.model, s.model.addVar("x", "M", ub=9)
    model.addCoefLinear(model.addCons(s.x <= 5, initial=False), s.x, 1)
    model.addCons(2 * twin <= 7)
    model.addConsKnapsack([s.on], [3], 2)
    model.setObjective(total := s.x + twin + s.on, "maximize")
    model.optimize()
    assert best(model, total) == model.getObjVal() == 5.5
    assert ov.observe(model, {"f": total}).decision.tolist() == [2.5, 0, 3]
    refused("pairs", model, total, model.getBestSol())
    refused("not linear in 'x'", model, s.x * s.x)
    model.freeTransform()
    assert not has_values(model, total)
    model.free()
    refused("freed", model, 1)


@pytest.mark.parametrize(
    ("change", "pattern"),
    [
        (lambda s: s.model.addConsIndicator(s.x <= 1, s.on, name="idle"), "'idle'.*indicator"),
        (lambda s: s.model.addConsSOS1([s.x, s.on], name="pick"), "'pick'.*SOS1"),
        (lambda s: s.model.addCons(s.x * s.x <= 1, name="disc"), "'disc'.*nonlinear"),
        (lambda s: s.model.addCons(s.x <= 1, "open", modifiable=True), "'open' is modifiable"),
        (
            lambda s: s.model.includeConshdlr(s.scip.Conshdlr(), "tours", "", needscons=False),
            "constraint handler, 'tours'",
        ),
        (lambda s: s.model.includePricer(s.scip.Pricer(), "paths", ""), "pricer, 'paths'"),
        (lambda s: s.model.setObjlimit(3), "limit on its objective"),
        (lambda s: (s.model.enableReoptimization(), s.model.optimize()), "reoptimised"),
    ],
)
def test_pyscipopt_refusals(change, pattern):
    change(s := in_scip())
    refused(pattern, s.model, s.x)


def in_docplex():
    model = pytest.importorskip("docplex.mp.model").Model()
    x = model.continuous_var(0, 9, "x")
    model.maximize(x)
    return model, x


def test_docplex_keeps_ranges_and_lazy_rows():
    model, x = in_docplex()
    model.add_range(1, 2 * x + 1, 8)
    model.add(4 * x - 1 <= x + 8)
    assert best(model, model.add_kpi(2 * x, "twice")) == 2 * solved_from_its_file(model)[x] == 6
    model.add_lazy_constraint(x <= 1)
    assert best(model, x) == 1
    refused("not linear", model, model.abs(x))
    assert model.number_of_variables == 1
    refused("not LinearConstraint", model, x <= 1)
    refused("another model", model, x, in_docplex()[0].new_solution())
    model.end()
    refused("ended", model, x)


@pytest.mark.parametrize(
    ("change", "pattern"),
    [
        (lambda m, x: m.add_indicator(m.binary_var(), x <= 1, name="idle"), "'idle'.*Indicator"),
        (lambda m, x: m.add(m.integer_var() != 3), "Equivalence"),
        (lambda m, x: m.add(x * x <= 1), "Quadratic"),
        (lambda m, x: m.add_sos1([x, m.binary_var()], "pick"), "'pick'.*SOS"),
        (lambda m, x: m.add(m.piecewise(0, [(0, 0), (1, 1)], 2)(x) <= 3), "Pwl"),
        (lambda m, x: m.add_lazy_constraint(m.max(x, 2) <= 3), "Maximum|Indicator"),
        (lambda m, x: m.semiinteger_var(2, 3, "lot"), "'lot' is semi-integer"),
    ],
)
def test_docplex_refusals(change, pattern):
    model, x = in_docplex()
    change(model, x)
    refused(pattern, model, x)
