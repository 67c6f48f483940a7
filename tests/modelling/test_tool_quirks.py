"""What is particular to each of PuLP, Pyomo, python-mip, linopy and CVXPY."""

import pickle
from io import StringIO

import numpy as np
import pytest
from tool_models import BUILDERS, Data

import obverse as ov


def most(model, feature):
    """Predict under a fit that has learned to maximise the one feature."""
    fit = ov.fit([ov.Observation(ov.Choice([[0], [1]], feature_names=["gain"]), 1)], workers=1)
    return fit.predict(ov.problem_of(model, {"gain": feature}, sense="max"))


def refused(pattern, model, feature):
    with pytest.raises(ov.InputError, match=pattern):
        ov.observe(model, {"gain": feature})


def test_pulp():
    pulp = pytest.importorskip("pulp")
    model = pulp.LpProblem("m", pulp.LpMaximize)
    x, twin = model.add_variable("x", 0, 9, "Integer"), model.add_variable("x", None, None)
    fixed, alone = model.add_variable("fixed", 2, 2), model.add_variable("alone", -1, 4)
    model += 2 * x + fixed <= 9
    model += -twin >= 3
    prediction = most(model, x + twin + alone + fixed + 10)
    assert prediction[{"x": x, "others": [twin, alone]}]["others"].tolist() == [-3, 4]
    assert (prediction[x], prediction["fixed"], prediction.features[0]) == (3, 2, 16)
    assert (len(model.variables()), model.objective, x.varValue) == (4, None, None)
    seen = ov.observe(model, {"gain": x + fixed}, {x: 1, twin: -4})
    assert (seen.problem.sense, seen.features[0]) == ("max", 3)
    # PuLP takes a category that it does not know for continuous.
    assert most(model, model.add_variable("loose", 0, 2.5, "integer")).features[0] == 2.5
    x.varValue = 1
    with pytest.raises(ov.InputError, match="no values yet for variable 'x#"):
        ov.fit([ov.observe(model, {"gain": x})])
    refused("Feature 'gain'.*not a constraint", model, x <= 1)
    model.add_sos_group(pulp._rustcore.SosKind.Sos1, "pick", {x: 1, twin: 2})
    refused(r"'pick'.*SOS", model, x)


def test_pyomo_reads_what_is_active_at_its_current_value():
    pyo = pytest.importorskip("pyomo.environ")
    m = pyo.ConcreteModel()
    m.limit = pyo.Param(initialize=5, mutable=True)
    m.x = pyo.Var(["a", "b"], domain=pyo.NonNegativeIntegers)
    m.rate, m.unused = pyo.Var(), pyo.Var(bounds=(3, 4))
    m.alone = pyo.Var(bounds=(0, m.limit))
    m.rate.fix(2)
    m.room = pyo.Constraint(expr=(1, m.rate * m.x["a"] + 3 * m.x["b"] + 1, m.limit))
    m.off = pyo.Constraint(expr=m.x["a"] ** 2 <= 0)
    m.off.deactivate()
    m.old = pyo.Objective(expr=m.x["a"] ** 2, sense=pyo.maximize)
    m.gain = pyo.Expression(expr=m.x["a"] + m.alone + m.rate)
    m.limit = 9
    m.pprint(before := StringIO())
    prediction = most(m, m.gain)
    m.pprint(after := StringIO())
    assert before.getvalue() == after.getvalue()
    assert (prediction[m.x], prediction[m.rate]) == ({"a": 4, "b": 0}, 2)
    assert prediction.features[0] == 15
    seen = ov.observe(m, {"gain": m.gain}, [(m.x, {"b": 1})])
    assert (seen.problem.sense, seen.features[0]) == ("max", 2)
    m.x.set_values({"a": 1, "b": 1})
    m.alone.value = 3
    assert ov.observe(m, {"gain": m.gain}).features[0] == 6
    refused(r"Feature 'gain': It is not linear in 'x\[a\]'", m, m.x["a"] * m.alone)
    refused("Sum over its index", m, m.x)
    m.off.activate()
    refused("Constraint 'off': It is not linear", m, m.gain)
    m.off.deactivate()
    m.pick = pyo.SOSConstraint(var=m.x, sos=1)
    refused("'pick'.*SOSConstraint", m, m.gain)


def test_pyomo_disjunctions_are_refused_until_they_are_transformed():
    pyo, gdp = pytest.importorskip("pyomo.environ"), pytest.importorskip("pyomo.gdp")
    m = pyo.ConcreteModel()
    m.x = pyo.Var(bounds=(0, 10))
    m.either = gdp.Disjunction(expr=[[m.x <= 2], [m.x == 6]])
    refused("'either'.*Disjunction", m, m.x)
    pyo.TransformationFactory("gdp.bigm").apply_to(m)
    assert most(m, m.x)[m.x] == pytest.approx(6)


def test_mip():
    mip = pytest.importorskip("mip")
    from obverse.modelling.tools.mip import _rows, _rows_in_cbc

    model = mip.Model(solver_name="CBC")
    x, y = model.add_var("x", var_type=mip.INTEGER), model.add_var("x", lb=-mip.INF)
    model += 2 * x <= 7
    model += -y >= 3
    assert most(model, x + y + 1)[[x, y]].tolist() == [3, -3]
    (quick, *limits), (general, *same) = _rows_in_cbc(model), _rows(model)
    assert (quick.toarray().tolist(), limits) == (general.toarray().tolist(), same)
    model.add_lazy_constr(x <= 1)
    refused("lazy constraints", model, x)
    model.add_sos([(x, 1), (y, 2)], 1)
    refused("SOS", model, x)


@pytest.mark.filterwarnings("ignore:Variable .x. has absent slots")
def test_linopy():
    linopy, pd = pytest.importorskip("linopy"), pytest.importorskip("pandas")
    model, days = linopy.Model(), pd.Index(["mon", "tue", "wed"], name="day")
    mask = pd.Series([True, False, True], days)
    x = model.add_variables(0, pd.Series([1, 2, 3], days), name="x", mask=mask)
    y = model.add_variables(0, 9, name="y", scaling=10)
    model.add_constraints(y + x.sel(day="wed") <= 8, name="room")
    prediction = most(model, 2 * x.sum() + y)
    np.testing.assert_allclose(prediction[x].sel(day=["wed", "tue"]), [3, np.nan])
    assert prediction.values == pytest.approx({"x[mon]": 1, "x[wed]": 3, "y": 5})
    assert prediction[x.at["mon"]] == 1
    seen = ov.observe(model, {"gain": x.at["wed"]}, [(x, pd.Series({"wed": 2, "mon": 1}))])
    assert seen.features[0] == 2
    refused("Feature 'gain': It is not linear", model, y * y)
    refused("varies over day", model, 2 * x)
    model.add_sos_constraints(model.add_variables(0, 1, [pd.RangeIndex(2, name="k")], "z"), 1, "k")
    refused("'z'.*SOS", model, y)


def test_cvxpy():
    cp = pytest.importorskip("cvxpy")
    cap, price = cp.Parameter(name="cap"), cp.Parameter(value=2.0)
    x = cp.Variable((2, 3), "x", bounds=[0, np.arange(6).reshape(2, 3)])
    whole, alone = cp.Variable(name="x", integer=True), cp.Variable(bounds=[-1, price])
    rows = [cp.cumsum(x[1]) <= 7, 2 * whole <= cap * price]
    model = cp.Problem(cp.Maximize(0), rows)
    refused(r"constraints\[1\].*Parameter 'cap' has no value", model, whole)
    cap.value = 3.5
    gain = cp.sum(x @ np.array([3, 2, 1])) + whole + alone + price
    prediction = most(model, gain)
    assert prediction[x].tolist() == [[0, 1, 2], [3, 4, 0]]
    assert (prediction[x[1, 0]], prediction[whole], prediction[alone]) == (3, 3, 2)
    assert (prediction.features[0], x.value, model.status) == (28, None, None)
    refused("Feature 'gain': It is not linear", model, cp.abs(whole))
    refused("Use cp.sum", model, x)
    for row, pattern in [
        (cp.square(whole) <= 4, r"constraints\[0\]': It is not linear"),
        (cp.SOC(whole, x[0]), "SOC"),
        (cp.Variable((2, 2), "S", PSD=True) <= 1, "'S'.*PSD"),
    ]:
        refused(pattern, cp.Problem(cp.Minimize(whole), [row]), whole)


@pytest.mark.parametrize("axis", [0, 1, -1, None])
def test_cvxpy_features_have_the_values_that_cvxpy_gives_them(axis):
    cp = pytest.importorskip("cvxpy")
    rng = np.random.default_rng(0)
    x = cp.Variable((2, 3), value=rng.integers(9, size=(2, 3)))
    parts = [cp.cumsum(2 * x + 1, axis), x.T, cp.diff(x, axis=1), cp.hstack([x, x]), x[:, [2, 0]]]
    sums = [cp.multiply(rng.normal(size=part.shape), part).sum() for part in parts]
    seen = ov.observe(cp.Problem(cp.Minimize(0), [x >= 0]), dict(enumerate(sums)))
    np.testing.assert_allclose(seen.features, [total.value for total in sums])


def test_cvxpy_variables_may_be_integer_in_part():
    cp = pytest.importorskip("cvxpy")
    x = cp.Variable(3, integer=[(1,)])
    assert most(cp.Problem(cp.Minimize(0), [x <= 2.5]), x.sum())[x].tolist() == [2.5, 2, 2.5]


def test_a_case_goes_to_a_worker_without_its_model_in_mip():
    built = BUILDERS["mip"](Data.drawn(0))
    problem = ov.problem_of(built.model, built.features)
    assert pickle.loads(pickle.dumps(problem)).fingerprint() == problem.fingerprint()
