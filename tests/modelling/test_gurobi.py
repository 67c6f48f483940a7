import itertools
import pickle
from _thread import interrupt_main
from threading import Timer

import numpy as np
import pytest
from tool_models import gurobi_environment

import obverse as ov
from obverse.core.budget import Budget
from obverse.problems.milp import BaseMilp

gp = pytest.importorskip("gurobipy")


@pytest.fixture(scope="module")
def env():
    return gurobi_environment()


def mixed(env, sizes):
    """Return a model with one constraint of each kind, and the features of all its decisions."""
    model = gp.Model(env=env)
    x = model.addVars(3, ub=4, vtype="I", name="x")
    peak, on = model.addVar(name="peak"), model.addVar(vtype="B", name="on")
    model.addConstr(x.prod(dict(enumerate(sizes))) >= 9, "demand")
    model.addGenConstrMax(peak, x.values(), name="highest")
    model.addGenConstrIndicator(on, False, x[0] <= 1, name="idle")
    model.addSOS(gp.GRB.SOS_TYPE1, [x[1], x[2]])
    model.addConstr(x[0] * x[1] <= 6, "product")
    model.update()
    points = [
        (a + 2 * b + 3 * c + 1, max(a, b, c), is_on)
        for a, b, c, is_on in itertools.product(range(5), range(5), range(5), (0, 1))
        if np.dot(sizes, (a, b, c)) >= 9 and (is_on or a <= 1) and not b * c and a * b <= 6
    ]
    return model, {"cost": x[0] + 2 * x[1] + 3 * x[2] + 1, "peak": peak, "on": on}, np.array(points)


def test_general_constraints_are_fitted_exactly_and_silently(env, capfd):
    weights, observations, listed = [1, 1.37, 2.11], [], []
    for sizes in np.random.default_rng(0).integers(2, 8, (8, 3)).tolist():
        model, features, points = mixed(env, sizes)
        model.setObjective(sum(w * f for w, f in zip(weights, features.values(), strict=True)))
        model.optimize()
        observations.append(ov.observe(model, features))
        listed.append(points)
    fit = ov.fit(observations, workers=2)
    assert fit.verdict == "exact"
    assert fit.theta.tolist() == ov.fit(observations, workers=2).theta.tolist()
    for seen, points in zip(observations, listed, strict=True):
        assert points[(points @ fit.theta).argmin()] == pytest.approx(seen.features)
    assert not capfd.readouterr().out


@pytest.mark.parametrize("objective", ["quadratic", "piecewise", "several"])
def test_solves_match_enumeration_whatever_objective_the_model_had(env, objective):
    model, features, points = mixed(env, [2, 3, 4])
    peak = features["peak"]
    if objective == "quadratic":
        model.setObjective(100 * peak * peak + 7)
    elif objective == "piecewise":
        model.setPWLObj(peak, [0, 2, 4], [0, 100, 900])
    else:
        model.setObjectiveN(100 * peak, 0)
        model.setObjectiveN(features["cost"], 1)
    model.update()
    problem = pickle.loads(pickle.dumps(ov.observe(model, features)))
    for theta in np.random.default_rng(1).normal(size=(8, 3)):
        response = problem.solve(theta, Budget())
        assert response.status == "optimal"
        assert response.plan.features @ theta == pytest.approx((points @ theta).min())


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, 3, 0, 4, 0], "general constraint 'highest'"),
        ([3, 1, 0, 3, 0], "general constraint 'idle'"),
        ([0, 2, 2, 2, 0], "SOS constraint '#0'"),
        ([3, 3, 0, 3, 1], "quadratic constraint 'product'"),
        ([1, 0, 0, 1, 0], r"'demand' \(has 2, needs at least 9\)"),
    ],
)
def test_a_broken_constraint_is_named(env, values, message):
    model, features, _ = mixed(env, [2, 3, 4])
    with pytest.raises(ov.InputError, match=message):
        ov.observe(model, features, values)


def test_the_model_is_left_as_it_was(env):
    model, features, _ = mixed(env, [2, 3, 4])
    peak = features["peak"]
    peak.Start = peak.VarHintVal = 3
    model.setObjective(features["cost"])
    model.optimize()

    def state():
        attributes = [model.getAttr(name) for name in ("X", "Obj", "Start", "VarHintVal", "UB")]
        return model.Status, model.Params.OutputFlag, model.Params.LogToConsole, attributes

    before = state()
    ov.fit([ov.observe(model, features)])
    peak.UB = 2
    with pytest.raises(ov.InputError, match="pending changes"):
        ov.observe(model, features)
    assert state() == before
    model.update()
    assert peak.UB == 2


def test_matrix_variables_ranges_and_refusals(env):
    model, other = gp.Model(env=env), gp.Model(env=env)
    x, stranger = model.addMVar((2, 2), ub=3, name="x"), other.addVar(name="z")
    model.addRange(x.sum().item(), 2, 7, "total")
    model.update()
    other.update()
    features = {"row": np.array([1, 2]) @ x[0] + 5, "corner": x[1, 1]}
    seen = ov.observe(model, features, [(x, [[1, 2], [0, 3]])])
    assert isinstance(seen.problem, BaseMilp)
    assert seen.features.tolist() == [10, 3]
    with pytest.raises(ov.InputError, match="'total'"):
        ov.observe(model, features, [(x, 2)])
    for feature, message in [
        (x[0] @ x[1], "not linear"),
        (gp.max_(stranger, 1), "not linear"),
        (2 * x, r"shape \(2, 2\)"),
        (stranger + 1, "'z' is not in this model"),
    ]:
        with pytest.raises(ov.InputError, match=f"Feature 'f'.*{message}"):
            ov.observe(model, {"f": feature})
    with pytest.raises(ov.InputError, match="no values yet"):
        ov.fit([ov.observe(model, features)])
    model.Params.LazyConstraints = 1
    with pytest.raises(ov.InputError, match="LazyConstraints"):
        ov.observe(model, features)


def test_semicontinuous_variables_and_unbounded_weights(env):
    observations = []
    for need, (made, bought) in [(1, (0, 1)), (3, (4, 0))]:
        model = gp.Model(env=env)
        make, buy = model.addVar(4, 9, vtype="S", name="make"), model.addVar(name="buy")
        model.addConstr(make + buy >= need)
        model.update()
        features = {"make": make, "buy": buy}
        observations.append(ov.observe(model, features, {make: made, buy: bought}))
    with pytest.raises(ov.InputError, match=r"'make' .*0 or at least 4"):
        ov.observe(model, features, {make: 3})
    assert observations[0].problem.solve(np.array([1.0, -1.0]), Budget()).status == "unbounded"
    fit = ov.fit(observations)
    assert fit.verdict == "exact"
    assert 4 / 3 < fit.weights["buy"] / fit.weights["make"] < 4


def test_a_curved_set_is_solved(env):
    model = gp.Model(env=env)
    x = model.addMVar(2, lb=-np.inf)
    model.addConstr(x @ x <= 1)
    model.setObjective(3 * x[0] + 4 * x[1], gp.GRB.MAXIMIZE)
    model.optimize()
    seen = ov.observe(model, {"a": x[0], "b": x[1]})
    response = seen.problem.solve(np.array([4.0, 3.0]), Budget())
    assert response.status == "optimal"
    assert response.plan.features == pytest.approx([0.8, 0.6], abs=1e-4)


def test_a_hard_solve_heeds_its_budget(env):
    model, rows = gp.Model(env=env), np.random.default_rng(0).integers(0, 100, (6, 50))
    x, miss, size = model.addMVar(50, vtype="B"), model.addMVar(6, lb=-np.inf), model.addVar()
    model.addConstr(rows @ x + miss == rows.sum(axis=1) // 2)
    model.addGenConstrNorm(size, miss, 1)
    model.update()
    problem = ov.observe(model, {"miss": size})
    assert problem.solve(np.ones(1), Budget(solve_limit=0.2)).status == "unproved"
    with pytest.raises(KeyboardInterrupt):
        Timer(0.2, interrupt_main).start()
        problem.solve(np.ones(1), Budget())
