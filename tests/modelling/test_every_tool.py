"""What holds in every tool, checked against enumeration."""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from tool_models import BUILDERS, TRUE, Data

import obverse as ov

each_tool = pytest.mark.parametrize("tool", BUILDERS)
PAST, FUTURE = range(20), range(100, 104)


def by_variable(built, x, over):
    return [(built.x, x), (built.over, over)]


@cache
def fit_in(tool):
    cases = []
    for data in map(Data.drawn, PAST):
        built = BUILDERS[tool](data)
        decision = by_variable(built, *data.best(TRUE)[:2])
        cases.append(ov.observe(built.model, built.features, decision))
    return ov.fit(cases, workers=1)


@each_tool
def test_one_study_gives_the_same_predictions(tool):
    fit = fit_in(tool)
    assert fit.verdict == "exact"
    for data in map(Data.drawn, [*PAST[:2], *FUTURE]):
        built = BUILDERS[tool](data)
        prediction = fit.predict(ov.observe(built.model, built.features))
        x, over, features = data.best(fit_in("pulp").theta)
        np.testing.assert_allclose(prediction.features, features, atol=1e-6)
        np.testing.assert_allclose(prediction[built.x], x, atol=1e-6)
        np.testing.assert_allclose(prediction[built.over], over, atol=1e-6)
        assert len(prediction.values) == x.size + over.size


@each_tool
@pytest.mark.parametrize("source", ["features", "problem"])
def test_the_tool_solves_the_learned_objective_and_its_values_are_observed(tool, source):
    fit, data = fit_in(tool), Data.drawn(FUTURE[0])
    built = BUILDERS[tool](data)
    problem = ov.problem_of(built.model, built.features)
    solver = built.solve(fit.objective(problem if source == "problem" else built.features))
    seen = ov.observe(built.model, built.features, solver, name="today", weight=2)
    assert (seen.name, seen.weight) == ("today", 2)
    for features in (seen.features, fit.predict(seen).features, fit.predict(seen.problem).features):
        np.testing.assert_allclose(features, data.best(fit.theta)[2], atol=1e-6)


@each_tool
def test_a_model_with_no_values_is_not_fitted(tool):
    built = BUILDERS[tool](Data.drawn(0))
    problem = ov.observe(built.model, built.features, name="monday")
    with pytest.raises(ov.InputError, match="'monday': The model has no values yet"):
        ov.fit([problem])
    with pytest.raises(ov.InputError, match="no values yet"):
        ov.Observation(problem, None)


@each_tool
def test_another_models_variables_are_refused(tool):
    data = Data.drawn(0)
    built, other = BUILDERS[tool](data), BUILDERS[tool](data)
    # highspy's variables know their model, but its expressions do not.
    late = other.over[0] if tool == "highspy" else other.features["overtime"]
    with pytest.raises(ov.InputError, match=r"Feature 'late': Variable 'over.*not in this model"):
        ov.observe(built.model, {**built.features, "late": late})
    with pytest.raises(ov.InputError, match=r"Variable 'x.*not in this model"):
        ov.observe(built.model, built.features, by_variable(other, *data.best(TRUE)[:2]))
    with pytest.raises(ov.InputError, match="Feature 'words': It must be a linear expression"):
        ov.observe(built.model, {"words": "x + y"})


@each_tool
def test_decisions_are_checked_and_may_be_partial_or_rejected(tool):
    data = Data.drawn(1)
    built = BUILDERS[tool](data)
    (x, over, features), worse = data.best(TRUE), data.best(-TRUE)
    with pytest.raises(ov.InputError, match=r"Case 'idle'.*has 0, needs exactly 1"):
        ov.observe(built.model, built.features, by_variable(built, 0, 0), "idle")
    rejected = [by_variable(built, *worse[:2])]
    decision = by_variable(built, x, over)
    seen = ov.observe(built.model, built.features, decision, rejected=rejected, sense="max")
    np.testing.assert_allclose([seen.features, seen.rejected[0].features], [features, worse[2]])
    assert seen.problem.sense == "max"
    partial = ov.observe(built.model, built.features, ov.Partial([(built.x, x)]))
    np.testing.assert_allclose(partial.features[:2], features[:2])


def test_confidence_takes_what_observe_gives():
    built = BUILDERS["pulp"](Data.drawn(PAST[0]))
    assert fit_in("pulp").confidence(ov.observe(built.model, built.features)) == pytest.approx(1)


def test_an_objective_needs_a_weight_for_each_feature():
    with pytest.raises(ov.InputError, match="Did you mean 'cost'"):
        fit_in("pulp").objective({"costs": 1})


def test_what_is_no_model_is_refused_without_importing_a_tool():
    script = """
import sys, obverse as ov
try:
    ov.observe("model.lp", {"cost": 1})
except ov.InputError as error:
    print(error, {"pulp", "pyomo", "mip", "linopy", "cvxpy", "docplex"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith("not str. set()\n")
