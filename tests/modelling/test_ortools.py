import itertools
import pickle
import subprocess
import sys
from _thread import interrupt_main
from fractions import Fraction
from threading import Timer

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import obverse as ov
from obverse.core.budget import Budget
from obverse.core.challenge import Query
from obverse.problems.milp import BaseMilp

cp_model = pytest.importorskip("ortools.sat.python.cp_model")
pywraplp = pytest.importorskip("ortools.linear_solver.pywraplp")


def machine(lengths):
    """One machine, whose features are the jobs' finishing times."""
    model = cp_model.CpModel()
    starts = [model.new_int_var(0, sum(lengths) - p, f"start{j}") for j, p in enumerate(lengths)]
    pairs = list(zip(starts, lengths, strict=True))
    jobs = [model.new_fixed_size_interval_var(start, p, "") for start, p in pairs]
    model.add_no_overlap(jobs).with_name("machine")
    return model, starts, {f"job{j}": start + p for j, (start, p) in enumerate(pairs)}


def smiths_rule(lengths, weights):
    order = np.argsort(np.divide(lengths, weights))
    ends = np.zeros(len(lengths))
    ends[order] = np.cumsum(np.take(lengths, order))
    return ends


def solved(model):
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.solve(model)
    return solver


def test_a_schedule_is_fitted_exactly_and_repeatably():
    weights, rng, observations = [1.0, 2.3, 0.7, 3.7], np.random.default_rng(0), []
    for lengths in rng.integers(1, 10, (6, 4)).tolist():
        model, _, features = machine(lengths)
        model.minimize(sum(w * f for w, f in zip(weights, features.values(), strict=True)))
        before = str(model.proto)
        observations.append(ov.observe(model, features, solved(model)))
        assert str(model.proto) == before
        assert observations[-1].features.tolist() == smiths_rule(lengths, weights).tolist()
    fit = ov.fit(observations, workers=2)
    assert fit.verdict == "exact"
    assert fit.theta.tolist() == ov.fit(observations, workers=2).theta.tolist()
    for observation in observations:
        assert fit.predict(observation.problem).features.tolist() == observation.features.tolist()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([1, 10**4, 10**9]), st.sampled_from([1e-12, 1e-8]))
def test_rounding_does_not_decide_a_near_tie(seed, width, nudge):
    """Wide domains leave the first rounding too few digits to see the nudge."""
    rng, model = np.random.default_rng(seed), cp_model.CpModel()
    x = [model.new_int_var(0, 4, "") for _ in range(4)]
    model.add_all_different(x)
    idle = model.new_int_var(0, width, "idle")
    switch = model.new_bool_var("")
    model.add(idle == width).only_enforce_if(switch)
    model.add(x[0] >= 1).only_enforce_if(~switch)
    theta = np.append(rng.uniform(0.5, 2) * (1 + nudge * rng.permutation(4)), rng.uniform(5, 9))
    problem = ov.observe(model, dict(zip("abcde", [*x, idle], strict=True)))
    points = [(*p, 0 if p[0] else width) for p in itertools.permutations(range(5), 4)]
    best = min(points, key=lambda p: sum(Fraction(w) * v for w, v in zip(theta, p, strict=True)))
    response = problem.solve(theta, Budget())
    assert (response.status, response.gap) == ("optimal", 0)
    assert response.plan.features.tolist() == list(best)


def test_domains_too_wide_for_the_weights_prove_nothing():
    model = cp_model.CpModel()
    x = [model.new_int_var(0, 10**17, "") for _ in range(2)]
    model.add_all_different(x)
    response = ov.observe(model, {"a": x[0], "b": x[1]}).solve(np.array([0.3, 0.7]), Budget())
    assert response.status == "unproved"
    assert response.gap >= response.plan.features @ [0.3, 0.7] - 0.3


def test_a_hard_solve_heeds_its_budget_and_a_challenge_stops_early():
    lengths = np.random.default_rng(0).integers(10, 99, 40).tolist()
    model, _, features = machine(lengths)
    theta = np.linspace(1, 2, 40)
    seen = ov.observe(model, features, np.cumsum(lengths) - lengths)
    assert seen.problem.solve(theta, Budget(solve_limit=0.2)).status == "unproved"
    with pytest.raises(KeyboardInterrupt):
        Timer(0.2, interrupt_main).start()
        seen.problem.solve(theta, Budget())
    challenger = seen.problem.challenger([seen.problem], [seen.plan])
    outcome = challenger.run(np.array([0]), Query(theta, 0), True, Budget())
    assert outcome.rivals.standing(theta).tolist() == [-1]
    assert not outcome.settled


def test_a_broken_constraint_is_named():
    model, starts, features = machine([2, 3, 4])
    model.add(starts[2] >= 1).with_name("release")
    model.add_cumulative([model.new_fixed_size_interval_var(starts[0], 3, "")] * 2, [1, 1], 1)
    for values, message in [
        ([0, 1, 5], "no_overlap constraint 'machine'"),
        ([0, 2, 5], "cumulative constraint '#6'"),
        ([4, 6, 0], r"'release' \(has 0, needs at least 1\)"),
        (ov.Partial([0, 1, None]), "no_overlap constraint 'machine'"),
        (ov.Partial([0.5, None, None]), "'start0' to 0.5, not a whole number"),
        (ov.Partial([99, None, None]), "'start0' to 99, outside its domain"),
    ]:
        with pytest.raises(ov.InputError, match=message):
            ov.observe(model, features, values)


def shifts(demand):
    """Choose shifts. Helpers that only enforced and other constraints define price the choice."""
    model = cp_model.CpModel()
    on = [model.new_bool_var(f"on{j}") for j in range(3)]
    short, peak = model.new_int_var(0, 10**9, "short"), model.new_int_var(0, 9, "peak")
    split = model.new_bool_var("split")
    model.add(short >= demand - 2 * on[0] - 3 * on[1] - 4 * on[2])
    model.add(split == 1).only_enforce_if([on[0], ~on[1], on[2]])
    model.add(short >= 1).only_enforce_if(~on[0])
    model.add_max_equality(peak, [2 * on[0], 3 * on[1], 4 * on[2]])
    features = {"staff": sum(on) + 1, "short": short, "split": split, "peak": peak}
    plans = {
        (a, b, c): [
            a + b + c + 1,
            max(demand - 2 * a - 3 * b - 4 * c, 1 - a),
            a * (1 - b) * c,
            max(2 * a, 3 * b, 4 * c),
        ]
        for a, b, c in itertools.product((0, 1), repeat=3)
    }
    return model, on, features, plans


@pytest.mark.parametrize("allowed", ["any", "nonnegative"])
def test_partial_decisions_keep_enforced_constraints(allowed):
    cases, listed = [], []
    for demand in (2, 5, 6, 9):
        model, on, features, plans = shifts(demand)
        chosen = min(plans, key=lambda plan: np.dot([1, 2.3, 0.4, 0.3], plans[plan]))
        cases.append(ov.observe(model, features, ov.Partial([(on, chosen)])))
        assert cases[-1].features.tolist() == plans[chosen]
        listed.append(np.array(list(plans.values())))
    fit = ov.fit(pickle.loads(pickle.dumps(cases)), allowed=allowed, workers=1)
    assert fit.verdict == "exact"
    for case, plans in zip(cases, listed, strict=True):
        assert plans[(plans @ fit.theta).argmin()].tolist() == case.features.tolist()


def test_a_completion_follows_the_weights_within_the_enforced_constraints():
    model = cp_model.CpModel()
    on, early = model.new_bool_var("on"), model.new_bool_var("early")
    load = model.new_int_var(0, 9, "load")
    model.add(load <= 4).only_enforce_if(on).with_name("cap")
    model.add(load <= 6).only_enforce_if(~on)
    model.add_implication(early, on)
    features = {"load": load, "early": early}
    seen = ov.observe(model, features, ov.Partial([(early, 1)]), sense="max")
    fit = ov.fit([seen], fixed={"load": 1}, workers=1)
    assert (fit.verdict, fit.observations[0].features.tolist()) == ("exact", [4, 1])
    assert fit.weights["early"] > 2
    assert ov.verify(fit, [seen]).passed
    with pytest.raises(ov.InputError, match="linear constraint 'cap'"):
        ov.observe(model, features, ov.Partial([(on, 1), (load, 5)]))


def test_gaps_in_domains_and_assumptions_are_kept():
    model = cp_model.CpModel()
    x = model.new_int_var_from_domain(cp_model.Domain.from_values([0, 3]), "x")
    on = model.new_bool_var("on")
    model.add_assumption(on)
    with pytest.raises(ov.InputError, match="'x' to 1, a gap"):
        ov.observe(model, {"x": x}, [(x, 1), (on, 1)])
    with pytest.raises(ov.InputError, match="assumption on 'on'"):
        ov.observe(model, {"x": x}, [(x, 3)])
    problem = pickle.loads(pickle.dumps(ov.observe(model, {"on": on})))
    assert problem.solve(np.ones(1), Budget()).plan.features.tolist() == [1]


@pytest.mark.parametrize(
    "rule", ["add_bool_or", "add_bool_and", "add_at_most_one", "add_exactly_one"]
)
def test_boolean_rules_become_rows(rule):
    model = cp_model.CpModel()
    a, b, c = (model.new_bool_var(name) for name in "abc")
    getattr(model, rule)([a, ~b, ~c])
    problem = ov.observe(model, {"f": 2 * ~a + 0.5 * b})
    assert isinstance(problem, BaseMilp)
    counts = {"add_bool_or": (1, 2, 3), "add_bool_and": (3,), "add_at_most_one": (0, 1)}
    for p, q, r in itertools.product((0, 1), repeat=3):
        if p + 2 - q - r in counts.get(rule, (1,)):
            assert problem.admit([p, q, r]).features.tolist() == [2 - 2 * p + 0.5 * q]
        else:
            assert problem.violations([p, q, r])


def test_cpsat_refusals():
    model, _, features = machine([2, 3])
    other, strangers, _ = machine([2, 3, 4])
    for given_features, decision, message in [
        ({"f": strangers[0] + 1}, None, "Feature 'f': Variable 'start0' is not in this model"),
        (features, cp_model.CpSolver(), "no values yet"),
        (features, solved(other), "another model"),
    ]:
        with pytest.raises(ov.InputError, match=message):
            ov.observe(model, given_features, decision)
    with pytest.raises(ov.InputError, match="no values yet"):
        ov.fit([ov.observe(model, features)])


@pytest.mark.parametrize("back_end", ["GLOP", "SCIP"])
def test_pywraplp_values_count_only_while_they_are_current(back_end):
    solver, other = (pywraplp.Solver.CreateSolver(back_end) for _ in range(2))
    x, y = solver.NumVar(0, 4, "x"), solver.NumVar(0, 4, "y")
    solver.Add(x + y <= 5, "room")
    features = {"x": x, "rest": 2 * y + 1}
    assert isinstance(ov.observe(solver, features), BaseMilp)
    solver.Minimize(x + y)
    solver.Solve()
    assert ov.observe(solver, features).features.tolist() == [0, 1]
    solver.Maximize(2 * x + y)
    solver.Solve()
    seen = ov.observe(solver, features)
    assert (seen.features.tolist(), seen.problem.sense, x.solution_value()) == ([4, 3], "max", 4)
    solver.Add(x <= 3)
    assert isinstance(ov.observe(solver, features), BaseMilp)
    with pytest.raises(ov.InputError, match="'z' is not in this model"):
        ov.observe(solver, {"f": x + other.NumVar(0, 1, "z")})


@pytest.mark.parametrize("order", [1, -1])
def test_ortools_and_highspy_share_a_process(order):
    imports = [
        "import highspy",
        "from ortools.linear_solver import pywraplp; from ortools.sat.python import cp_model",
    ]
    script = """
h = highspy.Highs(); h.silent(); h.maximize(h.addIntegral(ub=2.5))
assert h.getObjectiveValue() == 2
s = pywraplp.Solver.CreateSolver("SCIP"); s.Maximize(s.IntVar(0, 2, "")); assert s.Solve() == 0
m = cp_model.CpModel(); m.maximize(m.new_int_var(0, 2, ""))
assert cp_model.CpSolver().solve(m) == cp_model.OPTIMAL
"""
    subprocess.run([sys.executable, "-c", "\n".join([*imports[::order], script])], check=True)
